"""Finding the table in a grid of cells: its header, and the titles and gaps around it."""

from __future__ import annotations

import numpy as np
import pandas as pd

from edcpaper.reading.advice import Message, Option
from edcpaper.reading.cells import NUMBER
from edcpaper.reading.summary_rows import Body


def named_columns(grid: pd.DataFrame, header: int | None, notes: list[str]) -> dict[str, pd.Series]:
    """The cells under each column name. `grid` holds text, and is indexed by line number."""
    filled = pd.DataFrame({n: cells.fillna("").str.strip() != "" for n, cells in grid.items()})
    counts = filled.sum(axis=1)
    if not counts.any():
        return {}
    if header is None:
        header = _header_line(grid, counts)
    elif not counts.get(header):
        fact = f"The header cannot be line {header}, which is empty or past the end of the file."
        raise ValueError(Message(fact, Option("header", when="with another line")))
    if titles := int((counts.loc[: header - 1] > 0).sum()):
        notes.append(f"The header is line {header}; {titles} line(s) of text above it skipped.")

    body = counts.loc[header + 1 :]
    lines = body.index[body > 0]
    if gaps := int((body.loc[: lines.max()] == 0).sum()) if len(lines) else 0:
        notes.append(f"{gaps} empty line(s) skipped.")
    named = filled.columns[filled.loc[header]]
    again = np.logical_and.reduce([grid[n].loc[lines] == grid.at[header, n] for n in named[:3]])
    if again.any():
        notes.append(f"{again.sum()} repeat(s) of the header skipped.")
        lines = lines[~again]
    if len(lines) > 1:
        lines = Body(grid, filled, lines, header).cases(notes)

    columns: dict[str, pd.Series] = {}
    for number in list(grid):
        cells, used = grid.pop(number), filled[number].loc[lines]
        name = " ".join(cells[header].replace("\ufeff", "").split()) if number in named else ""
        if not name and not used.any():
            continue
        if not name and columns:
            fact = (
                f"Column {number + 1} has a value on line {used.idxmax()}, but no name on line "
                f"{header}. Name it, or quote a cell that holds the separator."
            )
            raise ValueError(Message(fact, Option("header", when="if the names are elsewhere")))
        if not name:
            notes.append(f"The first column has no name, and is called {(name := 'row')!r}.")
        if name in columns:
            raise ValueError(f"Two columns on line {header} are named {name!r}. Rename one.")
        columns[name] = cells.loc[lines]
    return columns


def _header_line(grid: pd.DataFrame, counts: pd.Series) -> int:
    """The first line that fills most of the table's width, and is not a comment."""
    start = counts[counts > 0].iloc[:200]
    wide = start[start > start.max() / 2]
    comment = grid.loc[wide.index].iloc[:, 0].fillna("").str.match(r"# \w|sep=")
    line = int(wide.index[comment.to_numpy().argmin()])
    names = grid.loc[line].dropna().str.strip()
    if names.str.fullmatch("|".join(NUMBER.values())).sum() * 2 >= counts[line]:
        fact = f"Line {line} should name the columns, but holds numbers. Add a line of names."
        raise ValueError(Message(fact, Option("header", line, "if those are the names")))
    return line
