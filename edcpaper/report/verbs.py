"""`edcpaper report` and `edcpaper page`. Each imports what it needs when it runs."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from edcpaper.flags import COSTS, add_flags, given
from edcpaper.reading.advice import as_flags
from edcpaper.reading.flags import READING

COLUMN = {"metavar": "COLUMN"}
COLUMNS = {"metavar": "A,B", "action": "append"}
PROBLEM: dict[str, dict] = {  # the other parameters of `your_data`
    "target": COLUMN | {"help": "the outcome, which has two labels"},
    "pos_label": {"metavar": "LABEL", "help": "the outcome to act on; needed unless it is 1"},
    "review_cost": {"metavar": "FORMULA", "help": "adds a review, which finds the right decision"},
    "known_afterwards": COLUMNS | {"help": "costs known only after the outcome, or none"},
    "exclude": COLUMNS | {"help": "columns not to learn from"},
    "include": COLUMNS | {"help": "columns to learn from, though they look like identifiers"},
    "identifier": COLUMN | {"help": "names the rows; default: it is found"},
    "split_by": COLUMN | {"help": "a customer to keep together, or a date to test on the latest"},
    "current_decision": COLUMN | {"help": "today's decisions, to compare with"},
    "group_by": COLUMN | {"help": "shows each group's decisions, errors and cost"},
    "capacity": {"type": float, "metavar": "SHARE", "help": "the most that you can act on, to 1"},
    "read_options": {"metavar": "JSON", "help": "the reading options below, all in one"},
    "seed": {"type": int, "help": "another random split"},
}


def chapters() -> Path:
    package = Path(__file__).parents[1]  # a wheel has the notebooks inside it, a checkout beside it
    return next(p for p in (package / "notebooks", package.parent / "notebooks") if p.is_dir())


def _report(arguments: argparse.Namespace) -> int:
    from edcpaper.report.command import report

    parameters = given(arguments, ("data", "model", *COSTS, *PROBLEM))
    reading = given(arguments, (*READING, "text"))
    study = report(chapters() / "your_data.ipynb", arguments.output_dir, parameters, reading)
    for kind, said in (("Note: ", study.problem.notes), ("Warning: ", study.problem.warnings)):
        for sentence in said:
            print(as_flags(kind + sentence), file=sys.stderr)
    return 0


def _page(arguments: argparse.Namespace) -> int:
    from edcpaper.report.page import write_page

    output = arguments.output or arguments.notebook.with_suffix(".html")
    write_page(arguments.notebook, output)
    print(f"Wrote {output}.")
    return 0


def _add_report_arguments(verb: argparse.ArgumentParser) -> None:
    add = verb.add_argument
    add("data", metavar="FILE", help="past cases: a CSV, TSV, xlsx or Parquet file")
    add("--output-dir", type=Path, default=Path("results"), metavar="DIR", help="default: results")
    add("--model", default="blend", help="the one to save: blend (the default) or network")
    add_flags(verb, COSTS | PROBLEM)
    text = {"nargs": "+", "metavar": "COLUMN", "help": "columns to keep as they are written"}
    add_flags(verb.add_argument_group("reading an ambiguous file"), READING | {"text": text})


def add_to(verbs: Any) -> None:
    verb = verbs.add_parser("report", help="train on a file, and write a model and a page to send")
    verb.set_defaults(act=_report)
    _add_report_arguments(verb)

    verb = verbs.add_parser("page", help="write an executed notebook as one HTML file")
    verb.set_defaults(act=_page)
    verb.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    verb.add_argument("--output", type=Path, help="default: the notebook's name, with .html")
