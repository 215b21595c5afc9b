"""The figures of the analyst's report. They are small, so that they read on a phone."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from edcpaper.show.style import COLOURS, picture


def _panel(height: float = 3.7) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(5.6, height))
    return figure, figure.subplots()


def _in_thousands(axis: Axis, ticks: int = 5) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5]))
    axis.set_major_formatter("{x:z,.12g}")


@picture
def money_by_count(curves: pd.DataFrame, chosen: int, against: str, alt: str) -> tuple[Figure, str]:
    """A line for each ranking, and a dot where the first one stops."""
    figure, axes = _panel(4)
    axes.axhline(0, color="black", linewidth=1, linestyle="-")
    for name, saved in curves.items():
        axes.plot(curves.index, saved, label=name)
    best = curves.iloc[:, 0]
    axes.scatter(chosen, best[chosen], color="black", zorder=3, label="where the model stops")
    if (top := curves.max().max()) > 0 and (low := min(best[chosen], -top)) > curves.min().min():
        axes.set_ylim(1.1 * low, 1.2 * top)  # acting on everyone can dwarf the gains
        gaining = curves.index[curves.max(axis=1) > low]
        axes.set_xlim(0, min(1.2 * max(gaining.max(), chosen, 5), curves.index[-1]))
    axes.set(xlabel="cases acted on, best first", ylabel=f"money saved, compared with\n{against}")
    _in_thousands(axes.xaxis)
    _in_thousands(axes.yaxis, 7)
    figure.legend(loc="outside lower center", ncols=2)
    return figure, alt


@picture
def calibration(bands: pd.DataFrame, alt: str) -> tuple[Figure, str]:
    figure, axes = _panel(4)
    predicted, observed, low, high = 100 * bands[["predicted", "observed", "low", "high"]].T.values
    top = max(predicted.max(), high.max())
    axes.plot([0, top], [0, top], color="black", linewidth=1, label="as predicted")
    axes.vlines(predicted, low, high, color=COLOURS[0], linestyle="-", linewidth=1.5)
    axes.scatter(predicted, observed, color=COLOURS[0], zorder=3, label="a band of cases")
    axes.set(xlabel="predicted chance (%)", ylabel="share that happened (%)")
    axes.legend(loc="lower right")
    return figure, alt


@picture
def sensitivity(saved: pd.DataFrame, alt: str) -> tuple[Figure, str]:
    figure, axes = _panel()
    axes.axhline(0, color="black", linewidth=1, linestyle="-")
    for (name, values), marker in zip(saved.items(), "os", strict=True):
        axes.plot(saved.index, values, marker=marker, label=name)
    axes.set_xlabel("true cost, as a multiple of the stated one")
    axes.set_ylabel("money saved, compared with\ntreating all cases alike")
    axes.set_xscale("log")
    axes.set_xticks(saved.index, [f"{factor:g}" for factor in saved.index])
    axes.xaxis.set_minor_locator(NullLocator())
    _in_thousands(axes.yaxis)
    figure.legend(loc="outside lower center", ncols=2)
    return figure, alt


@picture
def importance(losses: pd.DataFrame, alt: str) -> tuple[Figure, str]:
    """A bar for each column: pale where chance could explain it."""
    figure, axes = _panel(1 + 0.3 * len(losses))
    places = np.arange(len(losses))
    axes.barh(places, losses["difference"], color=np.where(losses["clear"], COLOURS[0], "#c3d3dd"))
    axes.axvline(0, color="black", linewidth=1, linestyle="-")
    names = [" ".join(str(name).split()) for name in losses.index]
    axes.set_yticks(places, [n if len(n) < 27 else f"{n[:15]}…{n[-10:]}" for n in names])
    axes.set(ylim=(len(losses) - 0.5, -0.5), xlabel="money lost when shuffled")
    axes.grid(False, axis="y")
    _in_thousands(axes.xaxis, 4)
    return figure, alt
