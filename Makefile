PYTHON ?= python3
# Inside the conda environment, which has everything already: make book BIN="$CONDA_PREFIX/bin"
BIN ?= .venv/bin
INSTALLED = $(if $(filter .venv/bin,$(BIN)),.venv/installed)

.PHONY: book test audit notebooks lint benchmark delivery

book: $(INSTALLED)
	$(BIN)/jupyter-book build . --warningiserror --keep-going --all

test: $(INSTALLED)
	$(BIN)/pytest --nbval

# The slow tests, among them a short run of every shipped method.
audit: $(INSTALLED)
	$(BIN)/pytest -m slow tests

# All of them, or some: make notebooks ONLY="pakdd hmeq"
notebooks: $(INSTALLED)
	$(BIN)/python tests/refresh_notebooks.py $(ONLY)

# What a reader receives: the built site in a browser, the wheel outside the checkout, a
# chapter in a bare environment, and today's package under the released notebooks.
delivery: $(INSTALLED)
	$(BIN)/pytest -rs tests/delivery/built_site.py tests/delivery/installed_wheel.py tests/delivery/bare_environment.py tests/released/notebooks.py

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: $(INSTALLED)
	$(BIN)/python tests/benchmarks/speed.py $(ONLY)

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed")'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[book,test]"
	touch $@
