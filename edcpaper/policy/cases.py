"""A later file, read as its policy needs it."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from edcpaper.benchmark.screening.columns import require
from edcpaper.data.formulas import Formula
from edcpaper.policy.drift import drift
from edcpaper.policy.policies import Policy
from edcpaper.reading.advice import Message
from edcpaper.reading.tables import read_table

NEEDED = "which the model needs; if new cases cannot have it, train again with it in exclude"
HABITS = {"decimal", "dayfirst", "encoding", "sep"}  # a sheet or a header line is one file's own


@dataclass(frozen=True)
class Cases:
    table: pd.DataFrame
    identifiers: pd.Series  # as they are written, or else the rows' numbers from 1
    notes: list[str]
    drift: list[str]


def read_cases(
    policy: Policy,
    path: Path,
    options: dict[str, Any],
    formulas: Iterable[Formula] = (),
    target: str | None = None,
) -> Cases:
    """Only the features and the columns of `formulas` are typed. Any other stays
    text, so that a flaw in it cannot stop the run."""
    names = [column.name for column in policy.columns]
    categories = {column.name: column for column in policy.columns if column.kind == "category"}
    priced = {name for f in formulas for name in f.columns}

    def is_text(name: str) -> bool:
        if name == target or name in categories:
            return True
        return policy.named and not (name in names or unicodedata.normalize("NFKC", name) in priced)

    table, written = _read(path, options, policy.reading, is_text)
    notes = ["Note: " + note for note in table.attrs["notes"]]
    if policy.named:
        require(table, NEEDED, names)
    elif len(names) == len(found := table.columns.drop([target], errors="ignore")):
        table = (
            table[found].set_axis(names, axis=1).join(table.drop(columns=names, errors="ignore"))
        )
    else:
        raise ValueError(f"The model takes {len(names)} unnamed columns, not {len(found)}.")
    for name, column in categories.items():
        table[name] = column.respelt(table[name])
    policy.model.encoder_.check(table[names], first=1)
    ids = pd.Series(np.arange(1, len(table) + 1), name="row")
    if policy.identifier in table:
        ids = written[policy.identifier].rename(policy.identifier)
    elif policy.identifier is not None and target is None:
        notes.append(f"Warning: {policy.identifier}: not in this file, so rows are numbered.")
    moved = [f"{c.name}: {way}." for c in policy.columns for way in drift(c, table[c.name])]
    return Cases(table, ids, notes, moved)


def _read(
    path: Path, given: dict[str, Any], saved: dict[str, Any], text: Callable[[str], bool]
) -> Any:
    """An option that the report was given is used again only where the reader asks for it."""
    options: dict[str, Any] = given | {
        "na_values": [*saved["na_values"], *given.get("na_values", ())]
    }

    def asked(said: Iterable[Any]) -> dict[str, Any]:
        wanted = {
            o.name for message in said if isinstance(message, Message) for o in message.options
        }
        return {n: saved[n] for n in sorted(wanted & HABITS - options.keys()) if n in saved}

    while True:
        try:
            table, written = read_table(path, text=text, **options)
        except ValueError as error:
            if not (more := asked(error.args)):
                raise
        else:
            if not (more := asked(table.attrs["notes"])):
                for name in sorted(options.keys() & HABITS - given.keys()):
                    table.attrs["notes"].append(f"Read with the report's {name}, {saved[name]!r}.")
                return table, written
        options |= more
