"""The command's flags for reading an ambiguous file: the options of `load_table`."""

from __future__ import annotations

import argparse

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
