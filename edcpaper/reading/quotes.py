"""Quoted cells that span lines. Some are meant, and some are rows that a stray quote swallowed."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from edcpaper.reading.advice import name_lines

BREAK = "\r\n|\r|\n"


def line_numbers(grid: pd.DataFrame, content: bytes, sep: str, notes: list[str]) -> pd.Index:
    """The line of `content` on which each row of `grid` starts."""
    breaks = content.count(b"\n") + content.count(b"\r") - content.count(b"\r\n")
    if breaks + (not content.endswith((b"\n", b"\r"))) <= len(grid):
        return grid.index + 1
    extra = np.zeros(len(grid), dtype=int)
    for _, cells in grid.items():
        extra += cells.fillna("").str.count(BREAK).to_numpy()
    starts = np.arange(1, len(grid) + 1) + np.r_[0, np.cumsum(extra)[:-1]]
    lines, width = content.splitlines(), grid.shape[1]
    cell, bar = rf' *"(?:[^"]|"")*+" *|(?! *")[^{re.escape(sep)}\n]*+', re.escape(sep)
    for start, count in zip(starts[extra > 0], extra[extra > 0], strict=True):
        own = [line.decode() for line in lines[start - 1 : start + count]]
        closed = re.fullmatch(f"(?:{cell})(?:{bar}(?:{cell}))*+", "\n".join(own))
        rows = [line.count(sep) + 1 == width > 2 for line in own[1:-1] if line]
        if not closed or (len(rows) > 1 and all(rows)):
            raise ValueError(
                f"A quote on line {start} is not closed until line {start + count}, so the rows "
                'between would be lost. Delete it, or write it twice inside quotes: "27"" screen".'
            )
    notes.append(
        f"A quoted cell runs over several lines, from {name_lines(starts[extra > 0])}. If those "
        "lines are rows of their own, delete the stray quotes."
    )
    return pd.Index(starts)
