"""The `edcpaper` command. It parses and calls, and each verb imports what it needs when it runs."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from edcpaper.reading.advice import as_flags

COSTS: dict[str, dict] = {
    "fp_cost": {"metavar": "FORMULA", "help": "the cost of acting on a negative case"},
    "fn_cost": {"metavar": "FORMULA", "help": "the cost of not acting on a positive case"},
    "tp_cost": {"metavar": "FORMULA", "help": "the cost of acting on a positive case"},
    "tn_cost": {"metavar": "FORMULA", "help": "the cost of not acting on a negative case"},
}


def _reproduce(arguments: argparse.Namespace) -> int:
    from dataclasses import replace

    from edcpaper import reproduction
    from edcpaper.data.files import DataUnavailableError
    from edcpaper.experiments import store
    from edcpaper.experiments.runner import run

    where = {name: getattr(arguments, name) for name in ("workers", "scheduler", "device")}
    changes = _given(arguments, (*COSTS, "seed"))
    skipped = 0
    for name, plan in reproduction.select(arguments.experiments, arguments.reading).items():
        for experiment, planned in plan:
            experiment = replace(experiment, **changes)
            count = arguments.realizations or (1 if arguments.check else planned)
            try:
                if arguments.check:
                    table = reproduction.check(experiment, count, **where)
                else:
                    rows = run(experiment, count, shipped=not arguments.fresh, **where)
                    table = reproduction.summary(experiment, rows)
                    if arguments.ship:
                        store.ship(experiment, rows)
            except DataUnavailableError as error:
                print(f"edcpaper: skipped {name}. {error}", file=sys.stderr)
                skipped = 1
                continue
            print(f"\n{name} ({experiment.data})\n{table.round(4).to_string()}", flush=True)
    return skipped


def _scorecard(arguments: argparse.Namespace) -> int:
    from edcpaper.experiments.scorecard import scorecard

    card = scorecard().round(4)
    print(card.to_csv(index=False).rstrip() if arguments.csv else card.to_string(index=False))
    return 0


def _chapters() -> Path:
    package = Path(__file__).parent  # a wheel has the notebooks inside it, a checkout beside it
    return next(p for p in (package / "notebooks", package.parent / "notebooks") if p.is_dir())


def _notebooks(arguments: argparse.Namespace) -> int:
    sources = sorted(_chapters().glob("*.ipynb"))
    copies = {arguments.folder / source.name: source.read_bytes() for source in sources}
    if changed := [p.name for p, new in copies.items() if p.exists() and p.read_bytes() != new]:
        raise FileExistsError(f"{arguments.folder} holds other versions of {', '.join(changed)}.")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for path, content in copies.items():
        path.write_bytes(content)
    print(f"Copied {len(copies)} notebooks to {arguments.folder}.")
    return 0


def _given(arguments: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def _report(arguments: argparse.Namespace) -> int:
    from edcpaper.report.command import report

    given = _given(arguments, ("data", "model", *COSTS, *PROBLEM))
    reading = _given(arguments, (*READING, "text"))
    study = report(_chapters() / "your_data.ipynb", arguments.output_dir, given, reading)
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


def _decide(arguments: argparse.Namespace) -> int:
    from edcpaper.policy.decide import decide

    files, costs = (arguments.model, arguments.file, arguments.output), _given(arguments, COSTS)
    decisions, notes = decide(*files, costs=costs, **_given(arguments, (*LIMITS, *READING)))
    for note in notes:
        print(as_flags(note), file=sys.stderr)
    print(f"Wrote {len(decisions):,} decisions to {arguments.output}.")
    return 0


def _evaluate(arguments: argparse.Namespace) -> int:
    from dataclasses import replace

    from edcpaper.policy.evaluation import evaluate

    given = _given(arguments, ("target", *LIMITS, *READING))
    found = evaluate(arguments.model, arguments.file, costs=_given(arguments, COSTS), **given)
    found = replace(found, notes=[as_flags(note) for note in found.notes])
    print(json.dumps(found.summary(), indent=1) if arguments.json else found)
    return 0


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
LIMITS = ("capacity", "count")
READING: dict[str, dict] = {
    "sep": {"help": "the character between cells"},
    "decimal": {"help": "the decimal mark"},
    "encoding": {"help": "such as cp1250"},
    "header": {"type": int, "help": "the line of the column names"},
    "sheet": {"help": "the sheet of a workbook"},
    "dayfirst": {
        "action": argparse.BooleanOptionalAction,
        "help": "01/02 is the first of February",
    },
    "na_values": {"nargs": "+", "metavar": "WORD", "help": "more words that mean missing"},
}


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def _add_flags(group: Any, flags: dict[str, dict]) -> None:
    for name, options in flags.items():
        group.add_argument(f"--{name.replace('_', '-')}", **options)


def _add_policy_arguments(verb: argparse.ArgumentParser) -> None:
    verb.add_argument("model", type=Path, metavar="MODEL", help="such as results/model.npz")
    verb.add_argument("file", type=Path, metavar="FILE", help="a CSV, TSV, xlsx or Parquet file")
    _add_flags(verb.add_argument_group("costs, in place of the report's"), COSTS)
    limits = verb.add_argument_group("a limit on acting, or on a review model's reviews")
    either = limits.add_mutually_exclusive_group().add_argument
    either("--capacity", type=float, metavar="SHARE", help="at most this; default: the report's")
    either("--count", type=_count, metavar="N", help="the best N cases")
    _add_flags(verb.add_argument_group("reading an ambiguous file"), READING)


def _add_report_arguments(verb: argparse.ArgumentParser) -> None:
    add = verb.add_argument
    add("data", metavar="FILE", help="past cases: a CSV, TSV, xlsx or Parquet file")
    add("--output-dir", type=Path, default=Path("results"), metavar="DIR", help="default: results")
    add("--model", default="blend", help="the one to save: blend (the default) or network")
    _add_flags(verb, COSTS | PROBLEM)
    text = {"nargs": "+", "metavar": "COLUMN", "help": "columns to keep as they are written"}
    _add_flags(verb.add_argument_group("reading an ambiguous file"), READING | {"text": text})


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:  # without the usage, which fills a screen
        self.exit(2, f"{self.prog}: error: {message}. See {self.prog} --help.\n")


def _parser(words: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(prog="edcpaper", description="The edcpaper book's tools.")
    verbs = parser.add_subparsers(required=True, metavar="VERB")

    verb = verbs.add_parser("reproduce", help="run or resume the long experiments")
    verb.set_defaults(act=_reproduce)
    add = verb.add_argument
    named = add("experiments", nargs="*", metavar="EXPERIMENT")
    if "reproduce" in words[:1]:  # listing the experiments loads torch
        from edcpaper.reproduction import plans

        named.help = f"default: all of {', '.join(plans())}"
    add("--realizations", type=_count, help="default: the book's number, or 1 with --check")
    add(
        "--reading",
        choices=("written", "closest"),
        default="written",
        help="the papers as written (the default), or the reading fitted to their numbers",
    )
    add("--fresh", action="store_true", help="ignore shipped results; still resumable")
    add("--workers", type=_count, help="default: one for each core")
    add("--scheduler", metavar="tcp://HOST:PORT", help="send the work to a Dask cluster")
    add("--device", default="cpu", help="where networks train, such as cuda")
    add("--seed", type=int, help="other splits and weights than the book's")
    _add_flags(verb.add_argument_group("costs, in place of the data set's own"), COSTS)
    either = verb.add_mutually_exclusive_group().add_argument
    either("--check", action="store_true", help="retrain sampled realizations, and compare")
    either("--ship", action="store_true", help="write the results into the package")

    verb = verbs.add_parser("scorecard", help="print every published number beside ours")
    verb.set_defaults(act=_scorecard)
    verb.add_argument("--csv", action="store_true", help="print it as CSV")

    verb = verbs.add_parser("notebooks", help="copy the notebooks out of the package")
    verb.set_defaults(act=_notebooks)
    verb.add_argument("folder", type=Path, metavar="DIR")

    verb = verbs.add_parser("report", help="train on a file, and write a model and a page to send")
    verb.set_defaults(act=_report)
    _add_report_arguments(verb)

    verb = verbs.add_parser("page", help="write an executed notebook as one HTML file")
    verb.set_defaults(act=_page)
    verb.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    verb.add_argument("--output", type=Path, help="default: the notebook's name, with .html")

    verb = verbs.add_parser("decide", help="apply a saved model to a file")
    verb.set_defaults(act=_decide)
    about = "a CSV file, which is replaced; default: decisions.csv"
    verb.add_argument("--output", type=Path, default=Path("decisions.csv"), help=about)
    _add_policy_arguments(verb)

    verb = verbs.add_parser("evaluate", help="what a saved model cost on a file with outcomes")
    verb.set_defaults(act=_evaluate)
    verb.add_argument("--target", metavar="COLUMN", help="the outcome; default: the report's")
    verb.add_argument("--json", action="store_true", help="print it as JSON")
    _add_policy_arguments(verb)
    return parser


def _joined(words: Iterable[str]) -> list[str]:
    """argparse would take the formula in `--tn-cost -0.1*LOAN` for a flag."""
    joined: list[str] = []
    for word in words:
        if joined and re.fullmatch(r"--\w+-cost", joined[-1]) and not word.startswith("--"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def main(argv: Sequence[str] | None = None) -> int:
    words = _joined(sys.argv[1:] if argv is None else argv)
    arguments = _parser(words).parse_args(words)
    try:
        return arguments.act(arguments)
    except BrokenPipeError:  # as in `edcpaper scorecard | head`
        sys.stderr.close()
        return 0
    except (ImportError, OSError, ValueError) as error:
        print(f"edcpaper: {as_flags(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("edcpaper: stopped. Finished work is kept.", file=sys.stderr)
        return 130
