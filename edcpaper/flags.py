"""What the verbs of the command share: the flags of the four costs, and how flags are read."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from typing import Any

COSTS: dict[str, dict] = {
    "fp_cost": {"metavar": "FORMULA", "help": "the cost of acting on a negative case"},
    "fn_cost": {"metavar": "FORMULA", "help": "the cost of not acting on a positive case"},
    "tp_cost": {"metavar": "FORMULA", "help": "the cost of acting on a positive case"},
    "tn_cost": {"metavar": "FORMULA", "help": "the cost of not acting on a negative case"},
}


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def add_flags(group: Any, flags: dict[str, dict]) -> None:
    for name, options in flags.items():
        group.add_argument(f"--{name.replace('_', '-')}", **options)


def given(arguments: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}
