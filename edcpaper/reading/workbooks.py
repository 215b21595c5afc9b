"""A sheet of an xlsx workbook, with the cells whose values a spreadsheet spoilt or never stored."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import zip_longest
from typing import Any

import openpyxl
import pandas as pd
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from edcpaper.reading.advice import Message, Option, name_lines
from edcpaper.reading.cells import TEXT, CellReader
from edcpaper.reading.forms import Form
from edcpaper.reading.layout import named_columns
from edcpaper.reading.raw import RawTable, stripped

RESAVE = "open the workbook in a spreadsheet program and save it."
UNSTORED = f"a formula with no stored value, on {{}}, read as missing. To compute it, {RESAVE}"
ZEROS = f"all of the sheet's formulas give 0, as on {{}}. If they were never computed, {RESAVE}"
ROUNDED = "a spreadsheet keeps 15 digits of a number, so the last ones on {} may be wrong."
DAMAGE = (LookupError, OSError, SyntaxError, TypeError, ValueError, zipfile.BadZipFile, zlib.error)
FOR_OPENPYXL = {
    # Strict Open XML differs in the names of its vocabularies.
    b"purl.oclc.org/ooxml/spreadsheetml/": b"schemas.openxmlformats.org/spreadsheetml/2006/",
    b"purl.oclc.org/ooxml/officeDocument/": b"schemas.openxmlformats.org/officeDocument/2006/",
    # An escaped underscore. openpyxl would drop its capital form, and so make an escape of text.
    b"_x005F_": b"_x005f_",
}


@dataclass
class ColumnFacts:
    """What the grid's text does not tell of a column. Rows go by their numbers."""

    shown: dict[int, str] = field(default_factory=dict)  # where the sheet shows another text
    fractions: list[int] = field(default_factory=list)  # true numbers with a decimal point
    flaws: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # by sentence
    merged: list[tuple[int, int]] = field(default_factory=list)  # first and last rows


class Sheet:
    """`grid` holds the cells as text, by row number."""

    def __init__(
        self, content: bytes, name: str, title: str | None, check: Callable[..., None]
    ) -> None:
        self.facts: dict[int, ColumnFacts] = defaultdict(ColumnFacts)  # by column number
        self.hidden: list[int] = []
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles
                content = _for_openpyxl(content)
                book = _open(content, data_only=True)
                filled = [page for page in book.worksheets if any(_rows(page))]
                titles = [page.title for page in filled]
                self.title = _only_table(filled) if title is None else str(title)
                rows = self._read(content, book[self.title]) if self.title in titles else {}
        except DAMAGE as error:
            raise ValueError(
                f"{name} is not a readable xlsx workbook: {error}. If a spreadsheet program opens "
                "it, save it from there as an Excel workbook or as CSV."
            ) from None
        if not titles:
            raise ValueError(f"{name} is empty.")
        if not rows:
            raise ValueError(Message(f"{name} has data on the sheets {titles}.", Option("sheet")))
        self.others = [other for other in titles if other != self.title]
        width = max(map(len, rows.values()))
        check(max(rows) * width, width)
        grid = pd.DataFrame(dict(enumerate(zip_longest(*rows.values()))), list(rows), dtype=TEXT)
        self.grid = grid.reindex(range(1, max(rows) + 1))
        self.filled = set(rows)

    def _read(self, content: bytes, page: Any) -> dict[int, list[str]]:
        rows = {line: [self._text(cell) for cell in cells] for line, cells in _rows(page)}
        with page._get_source() as source:  # a read-only sheet has no other way to what follows
            xml = source.read()
        for area in re.findall(rb'mergeCell ref="([A-Z0-9:]+)"', xml):
            column, first, _, last = range_boundaries(area.decode())
            if last > first:
                self.facts[column - 1].merged.append((first, last))
        for row in re.findall(rb'row [^>]*hidden="(?:1|true)"[^>]*', xml):
            self.hidden += map(int, re.findall(rb' r="([0-9]+)"', row))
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
                self.facts[result.column - 1].flaws[ZEROS if zeros else UNSTORED].append(result.row)

    def _text(self, cell: Any) -> str:
        value = cell.value
        if value is None:
            return ""
        facts = self.facts[cell.column - 1]
        text = shown = str(value)
        if cell.data_type == "e":
            facts.flaws[f"{text!r} on {{}} read as missing."].append(cell.row)
            text = ""
        elif isinstance(value, str):
            return _unescaped(value)
        elif isinstance(value, datetime):
            shown = text.removesuffix(" 00:00:00")
        elif cell.data_type == "n":
            digits = str(int(value)) if value % 1 == 0 else text
            shown = _as_formatted(value, cell.number_format) or digits
            # A fourth decimal keeps a true number, such as 1.234, from looking like thousands.
            text = re.sub(r"(\.[0-9]{3})$", r"\g<1>0", digits)
            if "." in text:
                facts.fractions.append(cell.row)
            if abs(value) >= 1e15:
                facts.flaws[ROUNDED].append(cell.row)
        if shown != text:
            facts.shown[cell.row] = shown
        return text


@dataclass(kw_only=True)
class SheetTable(RawTable):
    """Each of `columns` is a part of the sheet's grid, and has the column's number as its name."""

    sheet: Sheet

    def typed(self, names: Collection[str], reader: CellReader) -> dict[str, pd.Series]:
        cells = {}
        for name in names:
            self._note_flaws(name)
            form = reader.form(name)
            if form.kind == "text":
                cells[name] = self._shown(name)
                continue
            column = self.columns[name]
            if form.kind in (None, "number") and (reader.decimal or form.decimal) == ",":
                true_numbers = column.index.isin(self._facts(name).fractions)
                column = column.mask(true_numbers, column.str.replace(".", ","))
            cells[name] = self._unmerged(name, column)
        return reader.read(cells)

    def written(self, name: str) -> pd.Series:
        return stripped(self._shown(name))

    def form(self, name: str, kind: str | None, reader: CellReader) -> Form:
        """A true number has no decimal mark, so only text can show that the mark is a point."""
        form = reader.form_read(name, kind)
        if form.decimal != "." or reader.decimal:
            return form
        texts = self.columns[name].drop(self._facts(name).fractions, errors="ignore")
        marked = kind == "number" and texts.str.contains("[.,]").any()
        return form if marked else replace(form, decimal=None)

    def _facts(self, name: str) -> ColumnFacts:
        return self.sheet.facts[self.columns[name].name]

    def _note_flaws(self, name: str) -> None:
        lines, facts = self.columns[name].index, self._facts(name)
        for sentence, rows in facts.flaws.items():
            if found := [row for row in rows if row in lines or row not in self.sheet.filled]:
                self.notes.append(f"{name}: {sentence.format(name_lines(found))}")
        if any(first in lines for first, _ in facts.merged):
            self.notes.append(f"{name}: a merged cell's value is given to each of its rows.")

    def _shown(self, name: str) -> pd.Series:
        column = self.columns[name]
        shown = pd.Series(self._facts(name).shown, dtype=TEXT).reindex(column.index)
        return self._unmerged(name, column.mask(shown.notna() & (column != ""), shown))

    def _unmerged(self, name: str, column: pd.Series) -> pd.Series:
        """With a merged cell's value in each of its rows."""
        source = column.index.to_series()
        for first, last in self._facts(name).merged:
            if first in source.index:
                source.loc[first:last] = first
        return column.loc[source].set_axis(column.index)


def open_workbook(
    content: bytes, name: str, title: str | None, header: int | None, check: Callable[..., None]
) -> SheetTable:
    """The table on the sheet `title`, or on the only one. `check` refuses a size or width."""
    sheet = Sheet(content, name, title, check)
    notes: list[str] = []
    if title is None and sheet.others:
        fact = f"Read the sheet {sheet.title!r}, and not {sheet.others}."
        notes.append(Message(fact, Option("sheet", when="for another")))
    columns = named_columns(sheet.grid, header, notes)
    if columns:
        lines = next(iter(columns.values())).index
        hidden = lines.intersection(sheet.hidden)
        if len(hidden):
            notes.append(f"Hidden or filtered rows are read like the others: {name_lines(hidden)}.")
    return SheetTable(columns, notes, sheet=sheet)


def _for_openpyxl(content: bytes) -> bytes:
    unpacked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(unpacked, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            for before, after in FOR_OPENPYXL.items():
                part = part.replace(before, after)
            new.writestr(name, part)
    return unpacked.getvalue()


def _open(content: bytes, data_only: bool) -> Any:
    return openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, data_only=data_only, keep_links=False
    )


def _only_table(pages: list[Any]) -> str | None:
    """The title of the one sheet that can be meant. One of a single column is taken for notes."""
    wide = [page for page in pages if any(len(cells) > 1 for _, cells in _rows(page))]
    tables = wide or pages
    visible = [page for page in tables if page.sheet_state == "visible"]
    candidates = visible or tables
    return candidates[0].title if len(candidates) == 1 else None


def _rows(page: Any) -> Iterator[tuple[int, list[Any]]]:
    """The rows that hold something, each with its number, and up to its last value."""
    page.reset_dimensions()  # programs often state them wrongly
    for line, row in enumerate(page.iter_rows(), 1):
        cells = list(row)
        while cells and cells[-1].value in (None, ""):
            cells.pop()
        if cells:
            yield line, cells


def _unescaped(text: str) -> str:
    """With a carriage return for _x000D_, and so on. An emoji is escaped as two halves."""
    if "_x" not in text:
        return text
    return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _as_formatted(value: float, number_format: str) -> str | None:
    """The number under a format of zeros, as in 007 or 7.10, unless that would hide digits."""
    zeros = re.fullmatch(r"0+\.?(0*)", number_format)
    if not zeros:
        return None
    width, decimals = len(zeros[0]), len(zeros[1])
    padded = f"{value:0{width}.{decimals}f}"
    return padded if float(padded) == value else None
