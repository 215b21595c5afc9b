"""The repository's address: what it turns on, and that nothing stands in for it when it is unset.

The address here is only ever text. Nothing is fetched from it.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml

from edcpaper import homework, repository
from edcpaper.cli import main

ROOT = Path(__file__).parents[1]
ADDRESS = "https://github.com/OWNER/NAME"
CHAPTERS = {path.stem: path.read_text("utf-8") for path in (ROOT / "notebooks").glob("*.ipynb")}
TEACHING = sorted({"playground", *(name for name in CHAPTERS if homework.sheet(CHAPTERS[name]))})


def install_cells(text):
    cells = nbformat.reads(text, 4).cells
    return [cell.source for cell in cells if "find_spec" in cell.source]


@pytest.mark.parametrize("name", TEACHING)
def test_every_teaching_chapter_has_the_same_install_cell(name):
    [cell] = install_cells(CHAPTERS[name])
    assert [cell] == install_cells(CHAPTERS["bayes_decisions"])
    assert repository.EMPTY_ADDRESS in CHAPTERS[name]


@pytest.mark.parametrize("given", [ADDRESS, f"{ADDRESS}/", f"{ADDRESS}.git", f" {ADDRESS}\n"])
def test_the_address_may_be_pasted_in_its_usual_forms(given, monkeypatch):
    monkeypatch.setenv(repository.VARIABLE, given)
    assert repository.address() == ADDRESS


@pytest.mark.parametrize("given", ["OWNER/NAME", f"{ADDRESS}/tree/main", f'{ADDRESS}"', "/"])
def test_anything_else_is_refused_before_a_file_is_written(given, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv(repository.VARIABLE, given)
    assert main(["notebooks", str(tmp_path), "--exercises"]) == 1
    assert "must read https://github.com/OWNER/NAME" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("address", ["", ADDRESS])
def test_a_sheet_has_the_address_that_is_set(address, monkeypatch, tmp_path):
    monkeypatch.setenv(repository.VARIABLE, address)
    assert main(["notebooks", str(tmp_path), "--exercises"]) == 0
    [cell] = install_cells((tmp_path / "parzen_risk_exercises.ipynb").read_text("utf-8"))
    assert f'repository = "{address}"' in cell


def test_the_workflow_publishes_filled_in_notebooks_with_nothing_installed(tmp_path):
    workflow = yaml.safe_load((ROOT / ".github/workflows/pages.yml").read_text())
    assert "github.repository" in workflow["env"][repository.VARIABLE]
    script = workflow["jobs"]["colab"]["steps"][-1]["run"]
    script = script.replace("python3", f'"{sys.executable}" -E -S')  # without any package

    checkout = tmp_path / "checkout"
    for folder in ("edcpaper", "notebooks"):
        skipped = shutil.ignore_patterns("results", "__pycache__")
        shutil.copytree(ROOT / folder, checkout / folder, ignore=skipped)
    prepare = """
        git init --bare ../origin && git init && git remote add origin ../origin && git add .
        git -c user.name=test -c user.email=test@example.invalid commit --message first
    """
    settings = os.environ | {repository.VARIABLE: ADDRESS, "RUNNER_TEMP": str(tmp_path)}
    subprocess.run(["bash", "-ec", prepare + script], cwd=checkout, env=settings, check=True)

    show = ["git", "show", "built-for-colab:notebooks/bayes_decisions.ipynb"]
    [cell] = install_cells(subprocess.check_output(show, cwd=tmp_path / "origin").decode())
    assert f'repository = "{ADDRESS}"' in cell


def build(book, address):
    """Each page of a small book, and its buttons' links to other sites."""
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "--all", "--quiet", book]
    subprocess.run(command, env=os.environ | {repository.VARIABLE: address}, check=True)
    pages = {p.stem: p.read_text("utf-8") for p in (book / "_build/html").rglob("*.html")}
    button = r'<a href="(https?://[^"]*)" target="_blank"\s+class="btn'
    return pages, {name: set(re.findall(button, page)) for name, page in pages.items()}


@pytest.mark.slow
def test_the_address_turns_the_buttons_on_and_off(tmp_path):
    names = ["book/course", "notebooks/bayes_decisions", "notebooks/pakdd"]
    shutil.copytree(ROOT / "book", tmp_path / "book")
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    shutil.copy(ROOT / "_config.yml", tmp_path)
    toc = {"format": "jb-book", "root": names[0], "chapters": [{"file": n} for n in names[1:]]}
    (tmp_path / "_toc.yml").write_text(yaml.safe_dump(toc))
    download = tmp_path / "_build/html/_sources/notebooks/bayes_decisions.ipynb"

    pages, links = build(tmp_path, ADDRESS)
    chapter = "notebooks/bayes_decisions.ipynb"
    assert links["bayes_decisions"] == {
        ADDRESS,
        f"{ADDRESS}/blob/main/{chapter}?plain=1",
        f"https://mybinder.org/v2/gh/OWNER/NAME/main?urlpath=lab/tree/{chapter}",
        f"https://colab.research.google.com/github/OWNER/NAME/blob/built-for-colab/{chapter}",
    }
    assert len(links["pakdd"]) == 3 and not any("colab" in link for link in links["pakdd"])
    assert links["course"] == {ADDRESS, f"{ADDRESS}/blob/main/book/course.md?plain=1"}
    assert f"git+{ADDRESS}" in pages["course"]
    assert ADDRESS in download.read_text("utf-8")
    assert ADDRESS in download.with_suffix(".ipynb.js").read_text("utf-8")

    pages, links = build(tmp_path, "")  # over the first build, of which nothing may remain
    assert not set().union(*links.values())
    assert "git+" not in pages["course"] and "in a copy of the repository" in pages["course"]
    assert ADDRESS not in download.read_text("utf-8")
