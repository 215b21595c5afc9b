"""A table whose columns are found and named, but not yet typed. Every source becomes one."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import pandas as pd

from edcpaper.reading.cells import CellReader
from edcpaper.reading.forms import Form


@dataclass
class RawTable:
    """Each column is text, indexed by line number, as a CSV file gives it. Other kinds of source
    have subclasses."""

    columns: dict[str, pd.Series]
    notes: list[str] = field(default_factory=list)
    usual_decimal: str | None = None  # what the kind of source implies, where no cell says
    repeated: Collection[str] = ()  # names that several columns have

    def reader(
        self,
        expected: Mapping[str, Form],
        decimal: str | None,
        dayfirst: bool | None,
        na_values: Collection[str],
    ) -> CellReader:
        if decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', but is {decimal!r}.")
        return CellReader(decimal, dayfirst, na_values, expected, self.usual_decimal, self.notes)

    def typed(self, names: Collection[str], reader: CellReader) -> dict[str, pd.Series]:
        """These columns, each with its type, and with its rows numbered from 0."""
        return reader.read({name: self.columns[name] for name in names})

    def written(self, name: str) -> pd.Series:
        """A column as it is written, which is what an identifier needs."""
        return stripped(self.columns[name])

    def form(self, name: str, kind: str | None, reader: CellReader) -> Form:
        return reader.form_read(name, kind)


def stripped(cells: pd.Series) -> pd.Series:
    cells = cells.str.strip().reset_index(drop=True)
    return cells.mask(cells == "")
