"""Recognising the rows that a model learned from, without keeping them.

Each row is hashed to 64 bits, and only the lowest `KEPT` hashes are saved. They are a random sample
of the rows, and the hashes of a later file that fall in the same range are a like sample of that.
"""

from __future__ import annotations

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc

from edcpaper.data.encoding import Column
from edcpaper.data.levels import as_levels

KEPT = 10_000
NOTABLE = 0.05  # a share of a file's rows, beyond those that repeat a learned one by chance


def _hashes(columns: Sequence[Column], cases: pd.DataFrame) -> NDArray[np.uint64]:
    """Numbers count in single precision, so that a file's format cannot change a hash."""
    cells: dict[str, Any] = {}
    for column in columns:
        if column.kind == "category":
            cells[column.name] = as_levels(cases[column.name]).fillna("").to_numpy()
        else:
            numbers = np.nan_to_num(column.numbers(cases[column.name]), nan=np.inf)
            with np.errstate(over="ignore"):
                cells[column.name] = numbers.astype(np.float32) + 0.0  # -0.0 becomes 0.0
    return pd.util.hash_pandas_object(pd.DataFrame(cells), index=False).to_numpy()


def fingerprints(columns: Sequence[Column], training: pd.DataFrame) -> dict[str, Any]:
    """`repeats` is the share of rows that have a twin: the chance that a new row has one too."""
    hashes, counts = np.unique(_hashes(columns, training), return_counts=True)
    return {
        "hashes": base64.b64encode(hashes[:KEPT].astype("<u8").tobytes()).decode(),
        "repeats": float(counts[counts > 1].sum() / len(training)),
    }


def learned_share(columns: Sequence[Column], cases: pd.DataFrame, saved: dict[str, Any]) -> float:
    """The share of `cases` that the model learned from, or 0 if chance explains their twins."""
    known = np.frombuffer(base64.b64decode(saved["hashes"]), "<u8")
    hashes = _hashes(columns, cases)
    if len(known) == KEPT:
        hashes = hashes[hashes <= known[-1]]
    found = int(np.isin(hashes, known).sum())
    if found <= (saved["repeats"] + NOTABLE) * len(hashes):
        return 0.0
    by_chance = bdtrc(found - 1, len(hashes), saved["repeats"])
    return found / len(hashes) if by_chance < 0.001 else 0.0
