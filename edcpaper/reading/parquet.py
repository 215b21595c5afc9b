"""A Parquet file. Its columns keep their types, unless pandas would lose digits by that."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from edcpaper.data.levels import as_levels
from edcpaper.reading.cells import TEXT, CellReader


def read_parquet(content: bytes, name: str, check: Callable[..., None]) -> pd.DataFrame:
    """The columns with their exact values, and lists as text. `check` refuses a size or width."""
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        facts = file.metadata
        size = sum(facts.row_group(n).total_byte_size for n in range(facts.num_row_groups))
        check(max(size, facts.num_rows * facts.num_columns), facts.num_columns)
        stored = file.read()
        table = stored.to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{name} is not a whole Parquet file: {error}") from None
    table = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
    for field in stored.schema:
        if pa.types.is_nested(field.type) and table.dtypes.get(field.name) == "object":
            cells = pd.Series(stored[field.name].to_pylist(), dtype=object)
            table[field.name] = cells.map(str, na_action="ignore").astype(TEXT)
    return table


def parquet_column(name: str, values: pd.Series, reader: CellReader) -> pd.Series:
    """A column of `read_parquet` as `load_table` gives it."""
    found = pd.api.types.infer_dtype(values)
    if found in ("decimal", "integer") and values.dtype == object:
        if values.astype(float).abs().max() < 2**53 or (values.dropna().map(_fraction)).any():
            values = values.astype(float)
        else:
            reader.notes.append(f"{name}: kept as text, since a number would lose digits.")
            values = values.map(lambda value: str(int(value)), na_action="ignore").astype(TEXT)
    elif found == "string" and name not in reader.text and _is_quantity(values, reader):
        reader.notes.append(f"{name}: the file stores it as text, so it is a category.")
    elif isinstance(values.dtype, pd.DatetimeTZDtype) and str(zone := values.dt.tz) != "UTC":
        reader.notes.append(f"{name}: times in {zone} count in UTC, where the day can be another.")
    if reader.na_values:
        values = values.mask(as_levels(values).isin(reader.na_values).to_numpy())
    return as_levels(values).astype(TEXT) if name in reader.text else values


def _fraction(value: float) -> bool:
    return value != int(value)


def _is_quantity(values: pd.Series, reader: CellReader) -> bool:
    """Whether a CSV file with the first of these cells would give numbers or times."""
    try:
        typed = replace(reader, notes=[]).read({"": values[:1000].astype(TEXT)})[""]
    except ValueError:
        return True
    return typed.dtype.kind in "ifmM" and typed.nunique() > 2
