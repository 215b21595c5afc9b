"""The reader's notes and errors. Their advice is data, so that it can be worded for any caller."""

from __future__ import annotations

import shlex
from typing import Any, NamedTuple, Self

DATA_ROW = "data row"  # the name of an index that counts rows, where there are no lines to count


class Option(NamedTuple):
    """An argument of `load_table` that may help, with a value to try and the case that it suits."""

    name: str
    value: Any = None
    when: str = ""

    def argument(self) -> str:
        return f"{self.name}={'' if self.value is None else repr(self.value)}"

    def flag(self) -> str:
        name = self.name.replace("_", "-")
        if self.value is None or isinstance(self.value, bool):
            return f"--no-{name}" if self.value is False else f"--{name}"
        values = self.value if isinstance(self.value, list) else [self.value]
        return f"--{name} {shlex.join(map(str, values))}"


class Message(str):
    """A `fact`, followed by the `options` that may help, worded as Python arguments."""

    fact: str
    options: tuple[Option, ...]

    def __new__(cls, fact: str, *options: Option) -> Self:
        message = super().__new__(cls, _worded(fact, [(o.argument(), o.when) for o in options]))
        message.fact, message.options = fact, options
        return message

    def __radd__(self, prefix: str) -> Message:
        return Message(prefix + self.fact, *self.options)


def as_flags(said: str | Exception) -> str:
    """A note or an error, with its advice as flags. The commands choose `text` by themselves.

    >>> as_flags(Message("It holds 'a=b'.", Option("na_values", ["a=b"]), Option("text", ["c"])))
    "It holds 'a=b'. Pass --na-values a=b."
    """
    message = said.args[0] if isinstance(said, Exception) and said.args else said
    if not isinstance(message, Message):
        return str(said)
    return _worded(message.fact, [(o.flag(), o.when) for o in message.options if o.name != "text"])


def name_lines(lines: Any) -> str:
    """The first few of a file's line numbers, for a message."""
    more = f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
    return f"line{'s' if len(lines) > 1 else ''} {', '.join(map(str, lines[:5]))}{more}"


def first_of(values: Any) -> str:
    """The first of some cells, and its place. They are indexed by line, or else by `DATA_ROW`."""
    place = "in data row" if values.index.name == DATA_ROW else "on line"
    return f"{values.iloc[0]!r} {place} {values.index[0]}"


def _worded(fact: str, ways: list[tuple[str, str]]) -> str:
    advice = ", or ".join(f"{way} {when}".rstrip() for way, when in ways)
    return f"{fact} Pass {advice}." if advice else fact
