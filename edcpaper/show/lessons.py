"""The figures that draw an idea: Paper A's bumps, Paper B's strip and band, and lines of cost."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from edcpaper import rejection
from edcpaper.costs import Floats, Mask
from edcpaper.show.sliders import Slider, slider
from edcpaper.show.style import COLOURS, DASHES, picture


def _cases(axes: Axes, x: Any, y: Any, label: int, name: str = "", size: float = 70) -> None:
    """Dots for class 0 and stars for class 1, which need more room to look as large."""
    look: dict[str, Any] = {"marker": "*", "s": 2.5 * size} if label else {"marker": "o", "s": size}
    axes.scatter(
        x, y, color=COLOURS[label], linewidths=0, label=name, zorder=3, clip_on=False, **look
    )


def _bump(axes: Axes, heights: pd.Series, label: int, base: float = 0) -> None:
    """A density over the outputs z, shaded where z is on the wrong side for the class `label`."""
    z = heights.index.to_numpy()
    top = base + heights.to_numpy()
    axes.plot(z, top, color=COLOURS[label], linestyle="-")
    wrong = z <= 0 if label else z >= 0
    axes.fill_between(z[wrong], base, top[wrong], color=COLOURS[label], alpha=0.4, linewidth=0)


def _threshold(axes: Axes, title: str) -> None:
    axes.axvline(0, color="black", linewidth=1, linestyle="-")
    axes.set(title=title, yticks=[])
    axes.margins(x=0)
    axes.spines["left"].set_visible(False)
    axes.grid(False)


@picture
def parzen_windows(cases: pd.DataFrame, bumps: pd.DataFrame, alt: str) -> tuple[Figure, str]:
    """Eqs. (10)-(12). `cases` has each case's `z` and class `y`; `bumps` has a column for each."""
    figure = Figure(figsize=(6.4, 5.6))
    line, *panels = figure.subplots(3, sharex=True, height_ratios=(1, 2, 2))
    _threshold(line, "(a) the outputs on a line")
    line.set_ylim(0, 1)
    line.text(-0.05, 0.65, "← decide 0", ha="right")
    line.text(0.05, 0.65, "decide 1 →")
    titles = (
        "(b) class 0: the shaded area is Eq. (10)",
        "(c) class 1: the shaded area is Eq. (11)",
    )
    for label, axes in enumerate(panels):
        own = cases[cases["y"] == label]
        floor = np.zeros(len(own))
        _cases(line, own["z"], floor, label, f"class {label}")
        _cases(axes, own["z"], floor, label)
        axes.plot(bumps[own.index] / len(own), color=COLOURS[label], linewidth=1, linestyle=":")
        _bump(axes, bumps[own.index].mean(axis=1), label)
        _threshold(axes, titles[label])
        axes.set_ylim(bottom=0)
    panels[-1].set_xlabel("output z")
    figure.legend(loc="outside lower center", ncols=2)
    return figure, alt


@picture
def priced_bumps(cases: pd.DataFrame, bumps: pd.DataFrame, alt: str) -> tuple[Figure, str]:
    """Eq. (17), a row for each case. `cases` also has its `cost`, and its bump's `wrong` share."""
    figure = Figure(figsize=(6.4, 5.2))
    axes = figure.subplots()
    priced = bumps * cases["cost"]
    heights = priced.max()
    gap = 0.3 * heights.mean()
    bases = -(heights + gap).cumsum()  # each row stands below the last
    for name, case in cases.iterrows():
        _bump(axes, priced[name], int(case["y"]), bases[name])
        _cases(axes, case["z"], bases[name], int(case["y"]))
    _threshold(axes, "each bump, times its case's cost")
    terms = zip(cases["cost"], cases["wrong"], strict=True)
    axes.set_yticks(bases, [f"{c:g} × {share:.2f}" for c, share in terms])
    axes.tick_params(axis="y", left=False, labelleft=False, labelright=True)
    axes.annotate("cost × share\non wrong side", (1.02, 1), xycoords="axes fraction", va="center")
    axes.set_xlabel("output z")
    return figure, alt


@picture
def svm_strip(points: Floats, positive: Mask, w: Floats, b: float, alt: str) -> tuple[Figure, str]:
    """Paper B's (2) in two features: the boundary w x + b = 0, its strip, and each case's slack."""
    figure = Figure(figsize=(6.4, 5))
    axes = figure.subplots()
    _cases(axes, points[~positive, 0], points[~positive, 1], 0, "negative case", 36)
    _cases(axes, points[positive, 0], points[positive, 1], 1, "positive case", 36)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim(), xlabel="x₁", ylabel="x₂", aspect="equal")

    across = w / (w @ w)  # the step that raises a point's score by 1
    along = np.outer([-99, 99], [-w[1], w[0]]) / np.hypot(*w)  # two ends, far outside the figure
    low, middle, high = ((level - b) * across + along for level in (-1, 0, 1))
    corners = np.vstack([low, high[::-1]])
    axes.fill(*corners.T, color=COLOURS[-1], alpha=0.15, lw=0, label="the strip")
    axes.plot(*middle.T, color="black", linestyle="-", label="the boundary")

    score = points @ w + b
    edge = np.where(positive, 1, -1)  # the score at the edge of each case's own side
    for n, row in enumerate(np.flatnonzero(edge * score < 0.99)):
        on_edge = points[row] + (edge[row] - score[row]) * across
        slack = np.array([points[row], on_edge])
        axes.plot(*slack.T, color=COLOURS[2], linestyle="-", lw=1.5, label="" if n else "a slack")
    axes.grid(False)
    figure.legend(loc="outside lower center", ncols=3)
    return figure, alt


@picture
def cost_lines(costs: pd.DataFrame, x: str, alt: str) -> tuple[Figure, str]:
    """Each action's expected cost against the index, shaded where the last one is the cheapest."""
    figure = Figure(figsize=(6.4, 4.2))
    axes = figure.subplots()
    last = costs.columns[-1]
    for (name, cost), colour, dash in zip(costs.items(), COLOURS, DASHES, strict=False):
        axes.plot(cost, color=colour, linestyle=dash, label=name)
    axes.plot(costs.min(axis=1), color="black", linestyle="-", lw=8, alpha=0.2, label="the lowest")
    band = costs.index[costs.idxmin(axis=1) == last]
    if len(band):
        axes.axvspan(band.min(), band.max(), color=COLOURS[2], alpha=0.15, linewidth=0)
        axes.set_title(f"{last} from {band.min():.2f} to {band.max():.2f}", loc="center")
    axes.set(xlabel=x, ylabel="expected cost")
    axes.margins(0)
    figure.legend(loc="outside lower center", ncols=2)
    return figure, alt


def cost_slider(
    points: pd.DataFrame,
    positive: Mask,
    grid: pd.DataFrame,
    scores: Mapping[str, Floats],
    frames: Mapping[float, tuple[str, Floats]],
) -> Slider:
    """`boundaries` of two `scores`. The first moves: `frames` has its sentence and its values for
    each multiple of the cost of a miss."""
    moving, still = scores
    side = round(len(grid) ** 0.5)
    x1, x2 = grid.to_numpy().T.reshape(2, side, side)

    def boundary(score: Floats) -> Any:
        pieces: Any = contour_generator(x1, x2, np.reshape(score, (side, side))).lines(0)
        longest = max(pieces, key=len, default=np.empty((0, 2)))
        return longest[::5]  # every fifth point is enough, and keeps the page small

    multiples = list(frames)
    return slider(
        "cost-slider",
        {"Cost of a miss, times": (multiples, multiples.index(1))},
        [(sentence, {moving: boundary(score)}) for sentence, score in frames.values()],
        axes={"x₁": (x1.min(), x1.max()), "x₂": (x2.min(), x2.max())},
        dots={"class 0": points[~positive], "class 1": points[positive]},
        lines={still: boundary(scores[still])},
    )


def _cheapest_band(
    distance: Floats, positive: Mask, costs: rejection.RejectCosts, limit: float
) -> tuple[str, float, float]:
    """A sentence on the band, and how far it reaches to the left and right, up to `limit`."""
    reliability = rejection.reliability(distance)
    predicted = distance > 0
    wrong = predicted != positive
    thresholds = rejection.best_thresholds(reliability, predicted, wrong, costs)
    rejected = rejection.is_rejected(reliability, predicted, thresholds)
    in_view = thresholds.clip(max=rejection.reliability(limit))
    left, right = -np.log1p(-in_view)  # undoes (11)
    sentence = (
        f"The threshold is at a distance of {right:.2f} on the positive side, and {left:.2f} on"
        f" the negative side. That rejects {100 * rejected.mean():.0f} % of the cases, for an"
        f" average cost of {costs.paid(wrong, rejected).mean():.3f}. With no rejection it is"
        f" {wrong.mean():.3f}."
    )
    return sentence, left, right


def reject_slider(distance: Floats, positive: Mask) -> Slider:
    """The cheapest band for these cases, by predicted label, under each pair of reject costs."""
    limit = np.ceil(np.abs(distance).max())
    edges = np.linspace(-limit, limit, 17)
    middles = (edges[:-1] + edges[1:]) / 2
    negatives, _ = np.histogram(distance[~positive], edges)
    positives, _ = np.histogram(distance[positive], edges)
    top = 1.1 * max(negatives.max(), positives.max())

    steps = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
    frames = []
    for reject_costs in product(steps, steps):
        costs = rejection.RejectCosts.of(positive, 1, 1, *reject_costs)
        sentence, left, right = _cheapest_band(distance, positive, costs, limit)
        corners = [(-left, 0), (-left, top), (right, top), (right, 0)]
        frames.append((sentence, {"rejected": corners}))
    return slider(
        "reject-slider",
        {
            "Cost of rejecting a positive": (steps, steps.index(0.4)),
            "Cost of rejecting a negative": (steps, steps.index(0.3)),
        },
        frames,
        axes={"distance from the boundary": (-limit, limit), "cases": (0, top)},
        lines={
            "negative cases": np.column_stack([middles, negatives]),
            "positive cases": np.column_stack([middles, positives]),
        },
        band="rejected",
    )
