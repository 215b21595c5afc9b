"""What the analyst should know of a problem before any model is fitted."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from edcpaper.benchmark.screening import checks
from edcpaper.benchmark.screening.split import FEWEST_GROUPS, Split
from edcpaper.costs import Mask
from edcpaper.policy.uncertainty import rough
from edcpaper.report.roles import Roles

UNUSED_ID = "left out: an identifier"


@dataclass(frozen=True)
class Remarks:
    notes: list[str]
    warnings: list[str]
    leaks: list[str]  # the warnings that a model may see what it could not in use


def screen(
    table: pd.DataFrame,
    roles: Roles,
    positive: Mask,
    parts: Split,
    families: np.ndarray | None,
    included: Collection[str],
) -> Remarks:
    """`table` has neither the target nor the columns that are known only afterwards."""
    features = roles.features
    used = parts.learned | parts.held_out
    ids = [roles.identifier, *roles.ids]
    shared, memorised = checks.both_sides(table[used], ids, positive[used], parts.held_out[used])
    leaks = [
        *(memorised or _relatives_on_both_sides(families, parts)),
        *checks.leaks(features.drop(columns=included, errors="ignore"), positive),
    ]
    clocks = list(checks.clocks(features, parts.times))
    unused = [name for name, fate in roles.left_out.items() if fate == UNUSED_ID]
    notes = [
        *parts.notes,
        *_families(families),
        *(clocks if parts.times is None else ()),
        *checks.dropped_measurements(table[unused], positive),
        *shared,
        *_too_few(positive[parts.held_out], parts.groups[parts.held_out]),
    ]
    warnings = leaks if parts.times is None else leaks + clocks
    return Remarks(notes, warnings, leaks)


def _families(families: np.ndarray | None) -> Iterator[str]:
    if families is not None:
        share = (np.bincount(families)[families] > 1).mean()
        yield (
            f"{100 * share:.0f} % of the rows have copies or near-copies that tend to share their "
            "outcome. Each such family counts as one case in the fit and in the intervals."
        )


def _relatives_on_both_sides(families: np.ndarray | None, parts: Split) -> Iterator[str]:
    if families is None:
        return
    share = np.isin(families[parts.held_out], families[parts.learned]).mean()
    if share > 0:
        yield (
            f"{100 * share:.0f} % of the held-out rows have a near-copy among the training rows, "
            "too many to keep apart. The savings hold only for cases that return, not for new ones."
        )


def _too_few(positive: Mask, groups: np.ndarray) -> Iterator[str]:
    count = len(np.unique(groups))
    if count < FEWEST_GROUPS:
        yield f"An interval needs {FEWEST_GROUPS} held-out groups, and there are only {count}."
    else:
        yield from rough(positive, groups)
