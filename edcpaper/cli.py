"""The `edcpaper` command. It parses and calls, and each verb imports what it needs when it runs."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from edcpaper import homework, repository
from edcpaper.flags import COSTS, add_flags, count, given
from edcpaper.policy import verbs as policy_verbs
from edcpaper.reading.advice import as_flags
from edcpaper.report import verbs as report_verbs
from edcpaper.report.defaults import with_defaults
from edcpaper.report.verbs import chapters


def _reproduce(arguments: argparse.Namespace) -> int:
    from dataclasses import replace

    from edcpaper import reproduction
    from edcpaper.data.files import DataUnavailableError
    from edcpaper.experiments import store
    from edcpaper.experiments.runner import run

    where = {name: getattr(arguments, name) for name in ("workers", "scheduler", "device")}
    changes = given(arguments, (*COSTS, "seed"))
    skipped = 0
    for name, plan in reproduction.select(arguments.experiments, arguments.reading).items():
        for experiment, planned in plan:
            experiment = replace(experiment, **changes)
            realizations = arguments.realizations or (1 if arguments.check else planned)
            try:
                if arguments.check:
                    table = reproduction.check(experiment, realizations, **where)
                else:
                    rows = run(experiment, realizations, shipped=not arguments.fresh, **where)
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


def _notebooks(arguments: argparse.Namespace) -> int:
    folder = arguments.folder
    copies = {}
    for chapter in sorted(chapters().glob("*.ipynb")):
        content = chapter.read_bytes()
        if chapter.stem == "your_data":  # a checkout's copy may hold its reader's parameters
            content = with_defaults(content)
        text = content.decode()
        if not arguments.exercises:
            copies[folder / chapter.name] = text
        elif sheet := homework.sheet(text):
            copies[folder / f"{chapter.stem}_exercises.ipynb"] = sheet
    _write_new({path: repository.filled_in(text).encode() for path, text in copies.items()})
    if arguments.exercises:
        print(f"Wrote {len(copies)} sheets of exercises to {folder}.")
    else:
        print(f"Copied {len(copies)} notebooks to {folder}.")
    return 0


def _write_new(files: Mapping[Path, bytes]) -> None:
    """Write all the files, or none if that would replace someone's work."""
    present = [path for path in files if path.exists()]
    changed = [path for path in present if path.read_bytes() != files[path]]
    if changed:
        names = ", ".join(path.name for path in changed)
        raise FileExistsError(
            f"{changed[0].parent} holds other versions of {names}, so nothing was written. "
            "Name another folder."
        )
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if path not in present:
            path.write_bytes(content)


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
    add("--realizations", type=count, help="default: the book's number, or 1 with --check")
    add(
        "--reading",
        choices=("written", "closest"),
        default="written",
        help="the papers as written (the default), or the reading fitted to their numbers",
    )
    add("--fresh", action="store_true", help="ignore shipped results; still resumable")
    add("--workers", type=count, help="default: one for each core")
    add("--scheduler", metavar="tcp://HOST:PORT", help="send the work to a Dask cluster")
    add("--device", default="cpu", help="where networks train, such as cuda")
    add("--seed", type=int, help="other splits and weights than the book's")
    add_flags(verb.add_argument_group("costs, in place of the data set's own"), COSTS)
    either = verb.add_mutually_exclusive_group().add_argument
    either("--check", action="store_true", help="retrain sampled realizations, and compare")
    either("--ship", action="store_true", help="write the results into the package")

    verb = verbs.add_parser("scorecard", help="print every published number beside ours")
    verb.set_defaults(act=_scorecard)
    verb.add_argument("--csv", action="store_true", help="print it as CSV")

    verb = verbs.add_parser("notebooks", help="copy the notebooks out of the package")
    verb.set_defaults(act=_notebooks)
    verb.add_argument("folder", type=Path, metavar="DIR")
    verb.add_argument(
        "--exercises", action="store_true", help="write only the exercises, without solutions"
    )

    report_verbs.add_to(verbs)
    policy_verbs.add_to(verbs)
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


if __name__ == "__main__":
    sys.exit(main())
