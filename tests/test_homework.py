"""The sheets of exercises: solutions pass their checks, and stubs and wrong answers do not."""

import ast
import json
import re
from pathlib import Path

import nbformat
import pytest

from edcpaper import homework
from edcpaper.cli import main

ROOT = Path(__file__).parents[1]
CHAPTERS = {path.stem: path.read_text("utf-8") for path in (ROOT / "notebooks").glob("*.ipynb")}
NAMES = sorted(name for name, text in CHAPTERS.items() if homework.HEADING in text)
each_sheet = pytest.mark.parametrize("name", NAMES)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homework")
    assert main(["notebooks", str(folder), "--exercises"]) == 0
    return folder


def read_sheet(folder, name):
    return nbformat.read(folder / f"{name}_exercises.ipynb", 4)


def section(name):
    return homework.exercises(nbformat.reads(CHAPTERS[name], 4).cells)


def code(cells):
    return [cell for cell in cells if cell.cell_type == "code"]


def kind(cell):
    tags = cell.metadata.get("tags", [])
    if "check" in tags:
        return "check"
    return "solution" if "hide-cell" in tags else "given"


def functions(source):
    return [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]


def work_through(folder, name, names):
    """Runs the sheet as a student would, in `names`. At each stub it yields that, the solution's
    functions and the sheet's check. Whatever else the solution's cell holds is never run."""
    in_chapter = code(section(name))
    on_sheet = [cell.source for cell in code(read_sheet(folder, name).cells)]
    on_sheet = on_sheet[-len(in_chapter) :]  # without the install cell
    for place, cell in enumerate(in_chapter):
        if kind(cell) == "given":
            exec(on_sheet[place], names)
        elif kind(cell) == "solution":
            assert kind(in_chapter[place + 1]) == "check", "A check must follow each solution."
            solution = "\n".join(map(ast.unparse, functions(cell.source)))
            yield on_sheet[place], solution, on_sheet[place + 1]


@each_sheet
def test_each_stub_fails_its_check_and_each_solution_passes(folder, name, capsys):
    names, solved = {}, 0
    for stub, solution, check in work_through(folder, name, names):
        exec(stub, names)
        with pytest.raises(NotImplementedError, match="Replace this line"):
            exec(check, names)
        assert "Correct" not in capsys.readouterr().out
        exec(solution, names)
        exec(check, names)
        assert capsys.readouterr().out.splitlines()[-1].startswith("Correct")
        solved += 1
    assert solved


@each_sheet
def test_each_check_tells_a_wrong_answer_what_is_wrong(folder, name):
    untried = functions((ROOT / f"tests/wrong_answers/{name}.py").read_text("utf-8"))
    names = {}
    for stub, solution, check in work_through(folder, name, names):
        asked = [function.name for function in functions(stub)]
        answers = [answer for answer in untried if answer.name in asked]
        assert answers, f"Give a wrong answer for {asked}."
        for answer in answers:
            exec(solution, names)
            exec(ast.unparse(answer), names)
            with pytest.raises(AssertionError, match=re.escape(ast.get_docstring(answer))):
                exec(check, names)
            untried.remove(answer)
        exec(solution, names)
        exec(check, names)
    assert not untried


@each_sheet
def test_a_sheet_holds_no_solution_and_no_link_into_the_book(folder, name):
    sheet = read_sheet(folder, name)
    nbformat.validate(sheet)
    assert not any(cell.outputs for cell in code(sheet.cells))
    text = "\n".join(cell.source for cell in sheet.cells)
    assert not re.search(r"</?details|Show the|\.(ipynb|md)[#)]", text)

    hidden = []
    for cell in section(name):
        for written in cell.source.split("</summary>")[1:]:
            hidden += written.split("</details>")[0].strip().split("\n\n")
        if kind(cell) == "solution":
            steps = [step for function in functions(cell.source) for step in function.body[1:]]
            hidden += [ast.get_source_segment(cell.source, step) for step in steps]
    assert hidden and not [part for part in hidden if len(part) > 50 and part in text]


@each_sheet
def test_no_statement_is_lost_with_the_heading_or_the_next_section(folder, name):
    number = r"^\*\*(\d+)\."
    script = (ROOT / f"notebooks/{name}.py").read_text("utf-8").replace("\n# ", "\n")
    asked = script.split(homework.HEADING)[1].split("\n## ")[0]
    text = "\n".join(cell.source for cell in read_sheet(folder, name).cells)
    numbers = re.findall(number, text, re.MULTILINE)
    assert numbers == re.findall(number, asked, re.MULTILINE)
    assert numbers == [str(n + 1) for n in range(len(numbers))] and numbers


@each_sheet
def test_a_signature_in_a_statement_is_that_of_its_stub(folder, name):
    cells = read_sheet(folder, name).cells
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    solutions = [cell.source for cell in section(name) if kind(cell) == "solution"]
    for function in functions("\n".join(solutions)):
        assert f"`{function.name}" in text
        stated = re.findall(rf"Write\s`{function.name}\((.*?)\)`", text)
        assert set(stated) <= {ast.unparse(function.args)}


def test_the_lecturers_page_lists_every_sheet():
    page = (ROOT / "book/course.md").read_text("utf-8")
    assert sorted(re.findall(r"(\w+)\.ipynb#exercises", page)) == NAMES


def test_a_students_work_is_never_overwritten(tmp_path, capsys):
    command = ["notebooks", str(tmp_path), "--exercises"]
    assert main(["notebooks", str(tmp_path)]) == 0  # the chapters may lie beside the sheets
    assert main(command) == 0
    assert main(command) == 0
    mine = tmp_path / "bayes_decisions_exercises.ipynb"
    mine.write_text("mine")
    assert main(command) == 1
    assert mine.read_text() == "mine"
    assert f"other versions of {mine.name}, so nothing was written" in capsys.readouterr().err


def test_a_sheet_follows_its_chapter():
    edited = CHAPTERS["bayes_decisions"].replace("A phone company", "A gym")
    edited = edited.replace("call_costs(bill)", "call_costs(fee)")
    text = "".join("".join(cell["source"]) for cell in json.loads(homework.sheet(edited))["cells"])
    assert "A gym" in text and "def call_costs(fee):" in text


def test_a_stub_keeps_a_long_signature_and_drops_the_comments_of_the_body():
    head = 'def add(\n    a,\n    b=1,\n):\n    """The sum.\n\n    Of both.\n    """\n'
    stub = homework.stub(f"# a hint\nc = 2\n{head}    # another\n    return a + b\nprint(add(c))")
    assert stub.startswith(head) and stub.removeprefix(head).lstrip().startswith("raise")
    assert "print" not in stub
    with pytest.raises(ValueError, match="add needs a docstring"):
        homework.stub("def add(a, b):\n    return a + b")
