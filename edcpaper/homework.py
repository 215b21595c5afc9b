"""A chapter's exercises as a sheet: a notebook with their statements, stubs and checks.

The sheet is the chapter's "Exercises" section without its solutions. book/course.md has the format.
"""

from __future__ import annotations

import ast
import json
import re
from typing import Any

Cell = dict[str, Any]

HEADING = "## Exercises"
WRITTEN_SOLUTION = re.compile(r'<details class="edc-solution">.*?</details>', re.DOTALL)
LINK_INTO_THE_BOOK = re.compile(r"\[([^\[\]]+)\]\((?:[\w./]+\.(?:ipynb|md))?(?:#[\w-]+)?\)")
INSTRUCTIONS = (
    "Run the cells in order. Where a function is left for you to write, the cell after it checks "
    "your work: it stops with a hint, or prints that you are correct."
)


def sheet(chapter: str) -> str | None:
    """The sheet of a chapter, or None if it has no exercises. Both are the text of an .ipynb."""
    notebook = json.loads(chapter)
    section = exercises(notebook["cells"])
    if not section:
        return None
    title = _source(notebook["cells"][0]).splitlines()[0].removeprefix("# ")
    cells = [_markdown(f"# Exercises: {title}\n\n{INSTRUCTIONS}")]
    cells += [_code(_source(cell)) for cell in notebook["cells"] if "install" in _tags(cell)]
    for cell in section:
        cells += _without_solutions(cell)
    for number, cell in enumerate(cells):
        cell["id"] = f"cell-{number}"
    return json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False) + "\n"


def exercises(cells: list[Cell]) -> list[Cell]:
    """The cells between the one that holds the heading and the next section."""
    section: list[Cell] = []
    inside = False
    for cell in cells:
        if cell["cell_type"] == "markdown" and re.search("^## ", _source(cell), re.MULTILINE):
            inside = HEADING in _source(cell).splitlines()
        elif inside:
            section.append(cell)
    return section


def stub(solution: str) -> str:
    '''Each function of a solution, with its signature and docstring but not its body.

    >>> print(stub('def half(x):\\n    """Half of x."""\\n    return x / 2\\nprint(half(3))'))
    def half(x):
        """Half of x."""
        raise NotImplementedError("Replace this line with your code for half.")
    '''
    lines = solution.splitlines()
    stubs = []
    for function in ast.parse(solution).body:
        if not isinstance(function, ast.FunctionDef):
            continue
        if not ast.get_docstring(function):
            raise ValueError(f"The solution {function.name} needs a docstring, for its stub.")
        docstring = function.body[0]
        head = lines[function.lineno - 1 : docstring.end_lineno]
        message = f"Replace this line with your code for {function.name}."
        stubs.append("\n".join([*head, f'    raise NotImplementedError("{message}")']))
    return "\n\n\n".join(stubs)


def _without_solutions(cell: Cell) -> list[Cell]:
    source = _source(cell)
    if cell["cell_type"] == "markdown":
        return _statements(source)
    if "check" in _tags(cell):
        return [_code(f"# This checks your work. Run it as it is.\n{source}")]
    if "hide-cell" in _tags(cell):
        return [_code(stub(source) or "# Your code")]
    return [_code(source)]


def _statements(source: str) -> list[Cell]:
    """The text around the written solutions, with a cell for the student in place of each."""
    cells = []
    for number, text in enumerate(WRITTEN_SOLUTION.split(source)):
        if number > 0:
            cells.append(_markdown("*Your answer:*"))
        if text.strip():
            cells.append(_markdown(LINK_INTO_THE_BOOK.sub(r"\1", text.strip())))
    return cells


def _source(cell: Cell) -> str:
    return "".join(cell["source"])


def _tags(cell: Cell) -> list[str]:
    return cell["metadata"].get("tags", [])


def _markdown(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(keepends=True)}


def _code(source: str) -> Cell:
    return _markdown(source) | {"cell_type": "code", "execution_count": None, "outputs": []}
