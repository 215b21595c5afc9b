"""A published table beside several readings of it."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd

from edcpaper.show.tables import Table, compared
from edcpaper.show.text import counted


def readings(cards: Mapping[str, pd.DataFrame], title: str) -> Table:
    """Scorecards of the same cells, by title: their results and gaps to the published."""
    table, counts = pd.DataFrame(), []
    for name, card in cards.items():
        cells = compared(card, title).cells
        table["published"], table[name] = cells["published"], cells["ours"]
        if (card["verdict"] != "not comparable").all():
            gaps = [f"{gap:+z.2f}" for gap in card["mean"] - card["published_mean"]]
            table.insert(len(table.columns), "gap", gaps, allow_duplicates=True)
        counts.append(f"{counted(card['realizations'].min())} ({name})")
    gap = "A gap is ours less the published mean."
    note = gap if "gap" in table else "The published numbers are for other costs."
    caption = f"{title} Mean ± sd, over {', '.join(counts)} and 100 (published). {note}"
    return Table(table, caption)
