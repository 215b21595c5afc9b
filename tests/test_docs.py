"""The examples in docstrings and guides run, and the index to the papers is complete."""

import ast
import doctest
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import edcpaper
from edcpaper import show

ROOT = Path(__file__).parents[1]
ROMAN = ["I", "II", "III", "IV", "V"]


def with_examples(*paths):
    found = [path for path in sorted(paths) if ">>> " in path.read_text("utf-8")]
    return pytest.mark.parametrize("path", found, ids=lambda path: path.name)


@with_examples(*(ROOT / "edcpaper").rglob("*.py"))
def test_a_docstrings_examples_run(path):
    module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    failed, tried = doctest.testmod(module)
    assert tried and not failed


@pytest.mark.parametrize("name", edcpaper.__all__)
def test_a_public_example_imports_what_it_uses(name):
    """A reader copies it from the API page, and has none of its module's names."""
    code = doctest.script_from_examples(getattr(edcpaper, name).__doc__ or "")
    lint = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", "-"]
    found = subprocess.run(lint, input=code, capture_output=True, encoding="utf-8")
    assert found.returncode == 0, found.stdout


@with_examples(*(ROOT / "book").glob("*.md"))
def test_a_guides_examples_run(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.NORMALIZE_WHITESPACE
    failed, tried = doctest.testfile(str(path), False, optionflags=flags, encoding="utf-8")
    assert tried and not failed


def names_used_by(source):
    """What a chapter imports from the package, and what it takes from the modules among that."""
    nodes = list(ast.walk(ast.parse(source)))
    imports = {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("edcpaper")
        for alias in node.names
    }
    modules = {n for n, path in imports.items() if inspect.ismodule(pkgutil.resolve_name(path))}
    return {path for name, path in imports.items() if name not in modules} | {
        f"{imports[node.value.id]}.{node.attr}"
        for node in nodes
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in modules
    }


def names_on(page, row):
    """The dotted names in a page's table. `row` matches a line's module, and its names."""
    lines = re.findall(row, (ROOT / "book" / page).read_text("utf-8"), re.MULTILINE)
    return {f"edcpaper.{m}.{n}" for m, names in lines for n in names.replace("`", "").split()}


def equations():
    return names_on("api.md", r"^\| `([\w.]+)` \| (`[^|]*`) \|")


def test_the_api_page_leads_with_every_top_level_name_and_real_equations():
    lead = (ROOT / "book/api.md").read_text("utf-8").split("\n## ")[0]
    assert set(re.findall(r"~edcpaper\.(\w+)", lead)) == set(edcpaper.__all__)
    assert len([pkgutil.resolve_name(name) for name in equations()]) > 10


def test_the_helpers_page_lists_exactly_what_else_the_chapters_use():
    public = {f"{m.__name__}.{name}" for m in (edcpaper, show) for name in m.__all__}
    chapters = (path.read_text("utf-8") for path in (ROOT / "notebooks").glob("*.py"))
    used = set().union(*map(names_used_by, chapters))
    listed = names_on("helpers.md", r"^\| `([\w.]+)` \|.*\| (`.*`) \|$")
    assert used - public - equations() == listed


def test_the_readmes_example_runs():
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    exec(code, names := {})
    assert 0 < names["saved"] < 1


@pytest.mark.parametrize("paper, equations, figures, tables", [("A", 27, 4, 5), ("B", 12, 2, 1)])
def test_the_index_leads_to_every_equation_figure_and_table(paper, equations, figures, tables):
    index = (ROOT / "book/paper_index.md").read_text("utf-8").split(f"## Paper {paper}")[1]
    found = set()
    for items, chapter in re.findall(
        r"\| (.*?) \|.*notebooks/(\w+)\.ipynb#", index.split("## ")[0]
    ):
        text = (ROOT / f"notebooks/{chapter}.py").read_text("utf-8")
        for kind, first, last in re.findall(r"(Eq|Fig)s?\.? (\d+)(?:-(\d+))?", items):
            for number in range(int(first), int(last or first) + 1):
                assert (rf"\tag{{{number}}}" if kind == "Eq" else f"Fig. {number}") in text
                found.add((kind, number))
        for numeral in re.findall(r"Table (\w+)", items):
            assert re.search(rf"## Table {numeral}\b", text)
            found.add(("Table", ROMAN.index(numeral) + 1))
    counts = {"Eq": equations, "Fig": figures, "Table": tables}
    assert found == {(kind, n + 1) for kind, count in counts.items() for n in range(count)}
