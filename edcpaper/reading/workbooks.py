"""A sheet of an xlsx workbook, with the cells whose values a spreadsheet spoilt or never stored."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import zip_longest
from typing import Any

import openpyxl
import pandas as pd
from openpyxl.utils import range_boundaries

from edcpaper.reading.advice import Message, Option, name_lines
from edcpaper.reading.cells import TEXT

RESAVE = "open the workbook in a spreadsheet program and save it."
UNSTORED = f"a formula with no stored value, on {{}}, read as missing. To compute it, {RESAVE}"
ZEROS = f"all of the sheet's formulas give 0, as on {{}}. If they were never computed, {RESAVE}"
ROUNDED = "a spreadsheet keeps 15 digits of a number, so the last ones on {} may be wrong."
DAMAGE = (LookupError, OSError, SyntaxError, TypeError, ValueError, zipfile.BadZipFile, zlib.error)


class Sheet:
    """`grid` holds the cells as text, by row number. Numbers have the decimal `mark`."""

    def __init__(
        self, content: bytes, name: str, sheet: str | None, mark: str, check: Callable[..., None]
    ) -> None:
        # Each of these is by column number.
        self.shown: dict[int, dict[int, str]] = defaultdict(dict)  # rows that differ from `grid`
        self.flaws: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self.merged: dict[int, list[tuple[int, int]]] = defaultdict(list)  # first and last rows
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles
                book = _open(content, data_only=True)
                filled = [page.title for page in book.worksheets if any(_rows(page))]
                wide = [n for n in filled if any(len(row) > 1 for _, row in _rows(book[n]))]
                only = wide or filled  # a sheet of one column is taken for notes
                self.title = sheet = only[0] if sheet is None and len(only) == 1 else str(sheet)
                self.others = [title for title in filled if title != sheet]
                rows = self._read(content, book[sheet], mark) if sheet in filled else {}
        except DAMAGE as error:
            raise ValueError(f"{name} is not a readable xlsx workbook: {error}") from None
        if not rows:
            raise ValueError(Message(f"{name} has data on the sheets {filled}.", Option("sheet")))
        check(max(rows) * (width := max(map(len, rows.values()))), width)
        grid = pd.DataFrame(dict(enumerate(zip_longest(*rows.values()))), list(rows), dtype=TEXT)
        self.grid, self.filled = grid.reindex(range(1, max(rows) + 1)), set(rows)

    def _read(self, content: bytes, page: Any, mark: str) -> dict[int, list[str]]:
        rows = {line: [self._text(cell, mark) for cell in cells] for line, cells in _rows(page)}
        with page._get_source() as source:  # a read-only sheet has no other way to its merges
            xml = source.read()
        for area in re.findall(rb'mergeCell ref="([A-Z0-9:]+)"', xml):
            column, first, _, last = range_boundaries(area.decode())
            self.merged[column - 1] += [(first, last)] * (last > first)
        if re.search(rb"[<:]f[ >]", xml):
            self._check_formulas(page, _open(content, data_only=False)[page.title])
        return rows

    def _check_formulas(self, values: Any, formulas: Any) -> None:
        formulas.reset_dimensions()
        results = [
            result
            for rows in zip(values.iter_rows(), formulas.iter_rows(), strict=True)
            for result, cell in zip(*rows, strict=True)
            if cell.data_type == "f"
        ]
        zeros = all(result.value == 0 for result in results)  # as some programs write them
        for result in results:
            if zeros or (result.value is None and result.data_type != "str"):  # "" is a result
                self.flaws[result.column - 1][ZEROS if zeros else UNSTORED].append(result.row)

    def _text(self, cell: Any, mark: str) -> str:
        if (value := cell.value) is None:
            return ""
        text = shown = str(value)
        if cell.data_type == "e":
            self.flaws[cell.column - 1][f"{text!r} on {{}} read as missing."].append(cell.row)
            text = ""
        elif isinstance(value, datetime):
            shown = text.removesuffix(" 00:00:00")
        elif cell.data_type == "n":
            shown = str(int(value)) if value % 1 == 0 else text
            # A fourth decimal keeps a true number, such as 1.234, from looking like thousands.
            text = re.sub(r"(\.[0-9]{3})$", r"\g<1>0", shown).replace(".", mark)
            if abs(value) >= 1e15:
                self.flaws[cell.column - 1][ROUNDED].append(cell.row)
            if form := re.fullmatch(r"0+\.?(0*)", cell.number_format):  # as in 007 or 7.10
                padded = f"{value:0{len(form[0])}.{len(form[1])}f}"
                shown = padded if float(padded) == value else shown
        if shown != text:
            self.shown[cell.column - 1][cell.row] = shown
        return text

    def column(self, name: str, cells: pd.Series, notes: list[str]) -> tuple[pd.Series, pd.Series]:
        """A column of `grid` with its merged cells filled, and the same as the sheet shows it."""
        number, lines = cells.name, cells.index
        for sentence, rows in self.flaws[number].items():
            if found := [row for row in rows if row in lines or row not in self.filled]:
                notes.append(f"{name}: {sentence.format(name_lines(found))}")
        merged = [(first, last) for first, last in self.merged[number] if first in lines]
        tops = {line: a for a, b in merged for line in lines[lines.slice_indexer(a, b)]}
        if tops:
            notes.append(f"{name}: a merged cell's value is given to each of its rows.")
        source = [tops.get(line, line) for line in lines]
        shown = pd.Series(self.shown[number], dtype=TEXT).reindex(source).set_axis(lines)
        cells = cells.loc[source].set_axis(lines)
        return cells, cells.mask(shown.notna() & (cells != ""), shown)


def _open(content: bytes, data_only: bool) -> Any:
    return openpyxl.load_workbook(io.BytesIO(content), True, data_only=data_only, keep_links=False)


def _rows(page: Any) -> Iterator[tuple[int, list[Any]]]:
    """The rows that hold something, each with its number, and up to its last value."""
    page.reset_dimensions()  # programs often state them wrongly
    for line, row in enumerate(page.iter_rows(), 1):
        cells = list(row)
        while cells and cells[-1].value in (None, ""):
            cells.pop()
        if cells:
            yield line, cells
