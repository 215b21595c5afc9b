"""`load_table`: a CSV, TSV, xlsx or Parquet file, as people really save them."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path

import chardet
import numpy as np
import pandas as pd

from edcpaper.reading.advice import Message, Option, name_lines
from edcpaper.reading.cells import TEXT, CellReader
from edcpaper.reading.compression import ZIP, unpacked
from edcpaper.reading.layout import named_columns
from edcpaper.reading.parquet import parquet_column, read_parquet
from edcpaper.reading.quotes import line_numbers
from edcpaper.reading.workbooks import Sheet

MAX_BYTES = 2 * 2**30  # of a file, packed and unpacked
MAX_COLUMNS = 5000
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
CONTROLS = bytes(range(32)).translate(None, b"\t\n\r")  # they would make chardet say "binary"
SEPARATORS = ",;\t|"
LOOK_AHEAD = 200  # the lines in which to find the separator and the header


def load_table(
    path: str | PathLike[str],
    *,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    dayfirst: bool | None = None,
    text: Collection[str] | Callable[[str], bool] = (),
    na_values: Collection[str] = (),
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx or Parquet file into columns of numbers, dates, durations and text.

    The arguments are needed only where a file is ambiguous, and then the error names the one that
    settles it. What was interpreted or skipped is listed in the result's `attrs["notes"]`.

    Parameters
    ----------
    path : str or path
        A file of at most 2 GiB (unpacked) and 5,000 columns. It may be compressed with gzip,
        bzip2, xz or Zstandard, or be the one file of a zip or tar archive.
    sep : str, optional
        The character between cells. Found among comma, semicolon, tab and bar.
    decimal : {".", ","}, optional
        The decimal mark. The other one may then group thousands.
    encoding : str, optional
        UTF-8 and UTF-16 are recognised; anything else is read as Windows-1252, with a note.
    header : int, optional
        The line of the column names, counted from 1.
    sheet : str, optional
        The sheet of a workbook that has several.
    dayfirst : bool, optional
        Whether 01/02/2024 is the first of February.
    text : list of str, or callable
        Columns to keep as text, exactly as they are written, or a test of a column's name.
    na_values : list of str
        More words that mean "missing", beside an empty cell, n/a, NA, NaN, null, -, ? and
        a spreadsheet's errors, such as #DIV/0!.
    """
    return read_table(path, sep, decimal, encoding, header, sheet, dayfirst, text, na_values)[0]


def read_table(
    path: str | PathLike[str],
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    dayfirst: bool | None = None,
    text: Collection[str] | Callable[[str], bool] = (),
    na_values: Collection[str] = (),
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What `load_table` returns, and the same cells as they are written, for identifiers."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {str(path)!r} (looked from {Path.cwd()}).")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', but is {decimal!r}.")
    if sep is not None and len(sep := sep.replace("\\t", "\t")) != 1:
        raise ValueError(f"sep must be one character, but is {sep!r}.")
    if header is not None and not (isinstance(header, int) and header >= 1):
        raise ValueError(f"header is a line number, counted from 1, but is {header!r}.")
    na_values = _words(na_values)
    reader = CellReader(decimal, dayfirst, () if callable(text) else _words(text), na_values)
    check = partial(_check_size, path)
    content = unpacked(path, check)
    if content.startswith((b"\xd0\xcf\x11\xe0", b"%PDF", b"7z\xbc\xaf", b"Rar!\x1a")):
        raise ValueError(
            f"{path.name} is .xls, PDF, 7z or RAR, or has a password. Save it as xlsx or CSV."
        )
    if content.startswith(b"PAR1"):
        if any(option is not None for option in (sep, decimal, encoding, header, sheet, dayfirst)):
            raise ValueError("A Parquet file has its own types: only text and na_values apply.")
        written = read_parquet(content, path.name, check)
        reader.text = list(filter(text, written)) if callable(text) else reader.text
        columns = {str(n): parquet_column(str(n), v, reader) for n, v in written.items()}
    else:
        if content.startswith(ZIP):
            book = Sheet(content, path.name, sheet, decimal or ".", check)
            if sheet is None and book.others:
                fact = f"Read the sheet {book.title!r}, and not {book.others}."
                reader.notes.append(Message(fact, Option("sheet", when="for another")))
            cells = named_columns(book.grid, header, reader.notes)
            both = {name: book.column(name, c, reader.notes) for name, c in cells.items()}
        else:
            content = _utf8(content, path.name, encoding, reader.notes)
            cells = named_columns(_delimited(content, path, sep, reader), header, reader.notes)
            both = {name: (column, column) for name, column in cells.items()}
        del content
        reader.text = list(filter(text, cells)) if callable(text) else reader.text
        columns = reader.read(
            {name: shown if name in reader.text else plain for name, (plain, shown) in both.items()}
        )
        written = pd.DataFrame({n: _written(both[n][1]) for n in columns}, copy=False)
    table = pd.DataFrame(columns, copy=False)
    if table.empty:
        raise ValueError(f"{path.name} has no rows of data.")
    if unknown := [name for name in reader.text if name not in table]:
        raise ValueError(f"{path.name} lacks {unknown}. Its columns are: {', '.join(table)}.")
    table.attrs["notes"] = reader.notes
    return table, written


def _words(words: Collection[str]) -> list[str]:
    return [str(word) for word in ([words] if np.isscalar(words) else words)]


def _check_size(path: Path, size: int, columns: int = 0) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{path.name} holds over {size >> 20:,} MiB; the limit is 2 GiB.")
    if columns > MAX_COLUMNS:
        raise ValueError(f"{path.name} has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def _written(cells: pd.Series) -> pd.Series:
    cells = cells.str.strip().reset_index(drop=True)
    return cells.mask(cells == "")


def _utf8(raw: bytes, name: str, encoding: str | None, notes: list[str]) -> bytes:
    if encoding is None:
        text = raw if 0 in raw else raw.translate(None, CONTROLS)  # UTF-16 needs all its bytes
        found = chardet.detect(text, include_encodings=ENCODINGS, max_bytes=len(raw) or 1)
        encoding = found["encoding"] or "utf-8"
        if encoding == "Windows-1252":
            notes.append(
                Message("Read as Windows-1252.", Option("encoding", when="if letters look wrong"))
            )
    try:
        raw = raw.decode(encoding).encode()
    except (UnicodeError, LookupError) as error:
        fact = f"{name} is not {encoding} text ({error})."
        raise ValueError(Message(fact, Option("encoding"))) from None
    if b"\0" in raw:
        fact = f"{name} holds NUL bytes: it is not text, xlsx or Parquet."
        raise ValueError(Message(fact, Option("encoding", when="if it is text after all")))
    return raw.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")


def _widths(content: bytes, sep: str, lines: int | None = LOOK_AHEAD) -> list[int]:
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8", errors="ignore", newline="")
    rows = csv.reader(text, delimiter=sep, skipinitialspace=True)
    widths: list[int] = []
    with suppress(csv.Error):  # a cell so long that a quote was probably left open
        widths.extend(map(len, islice(rows, lines)))
    return widths


def _separator(head: bytes) -> str:
    """The candidate that splits the most lines alike. A decimal comma leaves the header whole."""
    if declared := re.match(r'"?sep=(.)', head[:9].decode(errors="ignore")):
        return declared[1]

    def support(sep: str) -> tuple[int, bool, int]:
        counts = Counter(width for width in _widths(head, sep) if width > 1)
        width, lines = counts.most_common(1)[0] if counts else (0, 0)
        return lines, sep != ",", width

    best = max(SEPARATORS, key=support)
    return best if support(best)[0] else ","


def _delimited(content: bytes, path: Path, sep: str | None, reader: CellReader) -> pd.DataFrame:
    """A text file's cells, indexed by line number."""
    if not content.strip():
        raise ValueError(f"{path.name} is empty.")
    head = content[: 2**22]
    sep = sep or _separator(head)
    reader.usual_decimal = "." if sep == "," else None
    _check_size(path, 0, width := max(_widths(head, sep), default=1))
    try:
        options = {"keep_default_na": False, "skip_blank_lines": False, "skipinitialspace": True}
        with pd.read_csv(
            io.BytesIO(content),
            sep=sep,
            names=range(width),
            dtype=TEXT,
            chunksize=50_000,
            **options,
        ) as chunks:
            parts = list(chunks)
    except pd.errors.ParserError as error:
        cause = str(error).split("C error:")[-1].strip()
        if row := re.fullmatch("EOF inside string starting at row ([0-9]+)", cause):
            cause = f"a quote on line {int(row[1]) + 1} is never closed"
        fact = f"{path.name}: {cause}. Check the quotes there."
        raise ValueError(Message(fact, Option("sep", when="if they are right"))) from None
    grid = pd.concat(parts)
    if not isinstance(grid.index, pd.RangeIndex):
        raise ValueError(Message(f"{path.name} does not split evenly at {sep!r}.", Option("sep")))
    grid.index = line_numbers(grid, content, sep, reader.notes)
    if (grid.iloc[:, -1].fillna("") == "").any():  # pandas fills a short line without a word
        widths = np.array(_widths(content, sep, None))
        short = (widths < np.median(widths[widths > 0] if widths.any() else 0)) & (widths > 1)
        if short.any():
            lines = name_lines(grid.index[: len(short)][short])
            reader.notes.append(f"Cells are lacking at the end of {lines}: read as missing.")
    return grid
