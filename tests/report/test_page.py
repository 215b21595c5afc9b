import json
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from edcpaper.cli import main

FOLDER = Path(__file__).parents[2] / "notebooks"


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_every_chapter_makes_a_page_that_stands_alone(path, tmp_path):
    assert main(["page", str(path), "--output", str(tmp_path / "out.html")]) == 0
    page = BeautifulSoup((tmp_path / "out.html").read_text("utf-8"), "html.parser")
    cells = json.loads(path.read_bytes())["cells"]
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", ())]
    assert len(page.select("img")) == sum("image/png" in output for output in outputs)
    assert all(tag["src"].startswith("data:") for tag in page.select("[src]"))
    assert all(tag["href"].startswith("http") for tag in page.select("a[href]"))
    assert page.title.text == page.h1.text and "check_parameters" not in str(page)
    assert not [formula.text for formula in page.select("math") if "\\" in formula.text]
    for tag in page.select("script, style, pre"):
        tag.decompose()
    assert "$" not in page.text and "\\" not in page.text


def edited(folder, change):
    notebook = json.loads((FOLDER / "your_data.ipynb").read_bytes())
    change(notebook, next(cell for cell in notebook["cells"] if cell.get("outputs")))
    (folder / "out.ipynb").write_text(json.dumps(notebook))
    return str(folder / "out.ipynb")


def test_a_rerun_says_what_it_was_given(tmp_path):
    given = {"papermill": {"parameters": {"fn_cost": "1 if a<b else 2", "data": "/home/me/x.csv"}}}
    assert main(["page", edited(tmp_path, lambda whole, _: whole["metadata"].update(given))]) == 0
    text = (tmp_path / "out.html").read_text("utf-8")
    assert "fn_cost = 1 if a&lt;b else 2; data = x.csv." in text


@pytest.mark.parametrize(
    "change, message",
    [
        ({"execution_count": None}, "were not run"),
        ({"outputs": [{"output_type": "error", "evalue": "no\ncolumn"}]}, "an error: no column"),
        ({"outputs": 1}, "not a notebook"),
    ],
)
def test_an_unfinished_notebook_makes_no_page(tmp_path, capsys, change, message):
    assert main(["page", edited(tmp_path, lambda _, cell: cell.update(change))]) == 1
    assert message in capsys.readouterr().err and not (tmp_path / "out.html").exists()


def test_the_notebook_is_never_overwritten(tmp_path):
    copy = str(shutil.copy(FOLDER / "your_data.ipynb", tmp_path))
    assert main(["page", copy, "--output", copy]) == 1
    assert Path(copy).read_bytes() == (FOLDER / "your_data.ipynb").read_bytes()
