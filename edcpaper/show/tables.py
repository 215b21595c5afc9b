"""Tables. Every cell is escaped, so text from a user's file stays text."""

from __future__ import annotations

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from edcpaper.show.text import counted


@dataclass(repr=False)
class Table:
    cells: pd.DataFrame
    caption: str

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            body = self.cells.to_html(border=0, index_names=False, justify="right")
        body = re.sub(r"<td>(?=[^<]{32})", '<td class="edc-words">', body)  # a sentence may wrap
        caption = f'<p class="edc-caption">{html.escape(self.caption)}</p>' if self.caption else ""
        return f'<div class="edc-table tex2jax_ignore mathjax_ignore">{caption}{body}</div>'

    def __repr__(self) -> str:
        return f"{self.caption}\n{self.cells.to_string()}".strip()


def table(frame: pd.DataFrame, caption: str = "", digits: int = 2) -> Table:
    """The frame with its floats rounded, and a dash for a missing value."""

    def written(value: object) -> str:
        if pd.isna(value):
            return "–"
        return f"{value:z,.{digits}f}" if isinstance(value, float) else str(value)

    return Table(frame.astype(object).map(written), caption)


def _spread(card: pd.DataFrame, prefix: str, digits: int) -> list[str]:
    pairs = zip(card[f"{prefix}mean"], card[f"{prefix}sd"], strict=True)
    return [f"{m:z.{digits}f}" + ("" if pd.isna(s) else f" ± {s:.{digits}f}") for m, s in pairs]


def _caption(card: pd.DataFrame, title: str) -> str:
    count = card["realizations"].min()
    ours = counted(count)
    if card["realizations"].max() > count:
        ours += " or more"
    caption = f"{title} Mean ± sd, over {ours} of ours and 100 of the paper's."
    if (card["verdict"] == "not comparable").all():
        caption += " The published numbers are for other costs."
    return caption


def compared(
    card: pd.DataFrame, title: str, extra: Mapping[str, pd.Series] | None = None, digits: int = 2
) -> Table:
    """Rows of a scorecard: ours, the published value and the verdict. `extra` is by method."""
    shown = pd.DataFrame(
        {"ours": _spread(card, "", digits), "published": _spread(card, "published_", digits)},
        index=pd.MultiIndex.from_frame(card[["method", "column"]]),
    ).assign(verdict=card["verdict"].to_numpy())
    for name, values in (extra or {}).items():
        shown[name] = [
            f"{values[m]:.0f}" if pd.notna(values.get(m)) else "" for m in card["method"]
        ]
    one_column = card["column"].nunique() == 1
    return Table(shown.droplevel("column") if one_column else shown, _caption(card, title))


def benchmarks(card: pd.DataFrame, title: str) -> Table:
    """The benchmark rows of Tables I-IV in the paper's layout, each with its published twin."""
    both = card.assign(ours=_spread(card, "", 1), published=_spread(card, "published_", 1))
    wide = both.set_index(["method", "column"])[["ours", "published"]].stack().unstack("column")
    order = pd.MultiIndex.from_product([card["method"].unique(), ["ours", "published"]])
    wide = wide.loc[order, ["train", "OS", "RS"]]
    wide.columns = ["training set", "over-sampled", "rejection-sampled"]
    return Table(wide, _caption(card, title))
