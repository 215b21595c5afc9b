"""Figures, tables and sentences for the notebooks. They show what they are given."""

from edcpaper.moved import old_names
from edcpaper.show.figures import (
    boundaries,
    curves,
    intervals,
    published_against_ours,
    reject_panels,
)
from edcpaper.show.lessons import (
    cost_lines,
    cost_slider,
    parzen_windows,
    priced_bumps,
    reject_slider,
    svm_strip,
)
from edcpaper.show.panels import rejecting_panel, training_panel
from edcpaper.show.parameters import check_parameters
from edcpaper.show.side_by_side import readings
from edcpaper.show.sliders import slider
from edcpaper.show.tables import benchmarks, compared, table
from edcpaper.show.text import counted, difference, gain, listed, plain, say, span

__getattr__ = old_names(__name__)
__all__ = [
    "Report",
    "benchmarks",
    "boundaries",
    "check_parameters",
    "compared",
    "cost_lines",
    "cost_slider",
    "counted",
    "curves",
    "difference",
    "gain",
    "intervals",
    "leads",
    "listed",
    "parzen_windows",
    "plain",
    "priced_bumps",
    "published_against_ours",
    "ranks",
    "readings",
    "regions",
    "reject_panels",
    "reject_slider",
    "rejecting_panel",
    "savings_against_time",
    "say",
    "slider",
    "span",
    "svm_strip",
    "table",
    "training_panel",
]
