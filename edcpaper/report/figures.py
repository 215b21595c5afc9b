"""The figures of the analyst's report. They are small, so that they read on a phone."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from edcpaper.show.style import COLOURS, picture


def _panel(height: float = 3.2) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(5.6, height))
    return figure, figure.subplots()


def _in_thousands(axis: Axis, ticks: int = 5) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5]))
    axis.set_major_formatter("{x:z,.12g}")


def _short(name: object, most: int = 26) -> str:
    text = " ".join(str(name).split())
    return text if len(text) <= most else f"{text[: most - 11]}…{text[-10:]}"


@picture
def by_period(periods: pd.DataFrame, saved: str, alt: str) -> tuple[Figure, str]:
    """A bar for each period, with its 95 % interval. `saved` labels the axis of money."""
    figure, axes = _panel(2.6)
    places = np.arange(len(periods))
    axes.bar(places, periods["saved"], color=np.where(periods["saved"] < 0, COLOURS[1], COLOURS[0]))
    known = periods["low"].notna().to_numpy()
    ends = periods["low"][known], periods["high"][known]
    axes.vlines(places[known], *ends, color="black", linewidth=1, linestyle="-")
    axes.axhline(0, color="black", linewidth=1, linestyle="-")
    names = [_short(name) for name in periods.index]
    if len(periods) > 6:
        axes.set_xticks(places, names, rotation=45, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(places, names)
    axes.tick_params(axis="x", labelsize="small")
    axes.set_ylabel(saved)
    axes.grid(False, axis="x")
    _in_thousands(axes.yaxis)
    return figure, alt


@picture
def money_by_count(
    curves: pd.DataFrame,
    chosen: int,
    saved: str,
    alt: str,
    limit: int | None = None,
    today: tuple[int, float] | None = None,
) -> tuple[Figure, str]:
    """A line for each ranking, where the first one stops, the capacity, and today's policy."""
    figure, axes = _panel(3.7)
    axes.axhline(0, color="black", linewidth=1, linestyle="-")
    for name, values in curves.items():
        axes.plot(curves.index, values, label=name)
    points = [(chosen, curves.iloc[:, 0][chosen])]
    axes.scatter(*points[0], color="black", zorder=3, label="where the model stops")
    if today is not None:
        points.append(today)
        axes.scatter(*today, color=COLOURS[3], marker="D", zorder=3, label="today's policy")
    if limit is not None:
        points.append((limit, 0))
        axes.axvline(limit, color=COLOURS[6], linewidth=1.2, linestyle=":", label="the capacity")
    counts, sums = zip(*points, strict=True)
    top = max(curves.max().max(), *sums)
    bottom = min(-top, *sums)
    if top > 0 and bottom > curves.min().min():  # acting on everyone can dwarf the gains
        axes.set_ylim(1.1 * bottom, 1.2 * top)
        last_shown = curves.index[curves.max(axis=1) > bottom].max()
        axes.set_xlim(0, min(1.2 * max(last_shown, *counts, 5), curves.index[-1]))
    axes.set(xlabel="number of cases, best first", ylabel=saved)
    _in_thousands(axes.xaxis)
    _in_thousands(axes.yaxis, 7)
    figure.legend(loc="outside lower center", ncols=2)
    return figure, alt


@picture
def calibration(bands: pd.DataFrame, alt: str) -> tuple[Figure, str]:
    figure, axes = _panel(3)
    predicted, observed, low, high = 100 * bands[["predicted", "observed", "low", "high"]].T.values
    top = max(predicted.max(), high.max())
    axes.plot([0, top], [0, top], color="black", linewidth=1, label="as predicted")
    axes.vlines(predicted, low, high, color=COLOURS[0], linestyle="-", linewidth=1.5)
    axes.scatter(predicted, observed, color=COLOURS[0], zorder=3, label="a band of cases")
    axes.set(xlabel="predicted chance (%)", ylabel="share that happened (%)")
    axes.legend(loc="upper left")
    return figure, alt


@picture
def sensitivity(saved: pd.DataFrame, label: str, alt: str) -> tuple[Figure, str]:
    figure, axes = _panel()
    axes.axhline(0, color="black", linewidth=1, linestyle="-")
    for (name, values), marker in zip(saved.items(), "os", strict=True):
        axes.plot(saved.index, values, marker=marker, label=name)
    axes.set_xlabel("true harm of the error, as a multiple of the stated one")
    axes.set_ylabel(label)
    axes.set_xscale("log")
    axes.set_xticks(saved.index, [f"{factor:g}" for factor in saved.index])
    axes.xaxis.set_minor_locator(NullLocator())
    _in_thousands(axes.yaxis)
    figure.legend(loc="outside lower center", ncols=2)
    return figure, alt


@picture
def importance(losses: pd.DataFrame, unit: str, alt: str) -> tuple[Figure, str]:
    """A bar for each column: pale where chance could explain it."""
    figure, axes = _panel(0.8 + 0.24 * len(losses))
    places = np.arange(len(losses))
    axes.barh(places, losses["difference"], color=np.where(losses["clear"], COLOURS[0], "#c3d3dd"))
    axes.axvline(0, color="black", linewidth=1, linestyle="-")
    axes.set_yticks(places, [_short(name) for name in losses.index])
    axes.set(ylim=(len(losses) - 0.5, -0.5), xlabel=f"{unit} lost when shuffled")
    axes.grid(False, axis="y")
    _in_thousands(axes.xaxis, 4)
    return figure, alt
