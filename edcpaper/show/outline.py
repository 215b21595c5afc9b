"""A figure's plotted data as a few lines of text, for nbval, which cannot compare pictures.

The lines must not depend on the processor. So they hold a few summaries of each mark, rounded to
about a hundredth of its axis, and nothing that follows from fonts or layout.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection, PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.ticker import FixedLocator
from numpy.typing import ArrayLike

from edcpaper.costs import Floats

FEW = 4  # up to this many points are listed, not summarised


def steady(values: ArrayLike, digits: int) -> Floats:
    """Rounded so that a tie such as 0.125 falls the same way whatever its last bits are."""
    return np.round(np.round(np.asarray(values, float), digits + 6), digits) + 0.0


def _digits(span: float) -> int:
    """The decimals that cut a span into 30 to 300 steps."""
    return int(np.ceil(np.log10(31.4 / (abs(span) or 1))))


def _written(values: ArrayLike, digits: int) -> str:
    return " ".join(f"{value:.10g}" for value in steady(values, digits))


def _corners(path: Path) -> Floats:
    """A path's vertices, without the dummy one that closes a polygon."""
    vertices = np.asarray(path.vertices)
    if path.codes is None:
        return vertices
    return vertices[path.codes != Path.CLOSEPOLY]


def _points(mark: Artist, axes: Axes) -> Floats:
    """Where a mark is, in the units of its axes (their logarithms, on a logarithmic axis)."""
    if isinstance(mark, PathCollection):
        drawn = mark.get_offset_transform().transform(mark.get_offsets())
    else:
        assert isinstance(mark, Collection | Line2D | Patch)
        paths = mark.get_paths() if isinstance(mark, Collection) else [mark.get_path()]
        corners = [_corners(path) for path in paths]
        drawn = mark.get_transform().transform(np.vstack([np.empty((0, 2)), *corners]))
    points = (axes.transLimits + axes.transAxes).inverted().transform(drawn)
    return points[np.isfinite(points).all(axis=1)]


def _summary(points: Floats, axes: Axes) -> str:
    spans = np.ptp(axes.transLimits.inverted().transform([(0, 0), (1, 1)]), axis=0)
    # A contour through a grid point repeats that point, more or less often as rounding falls.
    _, distinct = np.unique(steady(points / spans, 7), axis=0, return_index=True)
    points = points[distinct]
    columns = zip("xy", points.T, map(_digits, spans), strict=True)
    if len(points) <= FEW:
        return ", ".join(f"{name} {_written(values, digits)}" for name, values, digits in columns)
    parts = [
        f"{name} {_written([values.min(), values.mean(), values.max()], digits)}"
        for name, values, digits in columns
    ]
    tilt = np.cov((points / spans).T)[0, 1]  # tells a rising line from its mirror image
    return ", ".join([*parts, f"tilt {_written([100 * tilt], 1)}"])


def _lines(axes: Axes) -> Iterator[str]:
    words = [axes.get_title("left"), axes.get_title(), axes.get_xlabel(), axes.get_ylabel()]
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(axis.get_major_locator(), FixedLocator):
            words += [label.get_text() for label in axis.get_ticklabels()]
    words += sorted({text.get_text() for text in axes.texts})
    yield "Panel: " + " | ".join(word.replace("\n", " ") for word in words if word)

    groups: dict[str, list[Artist]] = {"shapes": list(axes.patches)}  # all the bars as one
    for n, mark in enumerate([*axes.lines, *axes.collections], 1):
        label = str(mark.get_label())
        groups[f"{n}" if label.startswith("_") else f"{n} {label}"] = [mark]
    for name, marks in groups.items():
        points = np.vstack([np.empty((0, 2)), *(_points(mark, axes) for mark in marks)])
        if len(points):
            yield f"  {name}: {_summary(points, axes)}"
    for coloured in [*axes.images, *axes.collections]:
        array = coloured.get_array()
        if array is not None and np.ma.count(array):
            values = np.ma.masked_invalid(array).compressed()
            summary = [values.min(), values.mean(), values.max()]
            yield f"  values: {_written(summary, _digits(np.abs(values).max()))}"


def outline(figure: Figure) -> str:
    """Each panel's words, then for each mark the least, mean and greatest of x and of y."""
    return "\n".join(line for axes in figure.axes for line in _lines(axes))
