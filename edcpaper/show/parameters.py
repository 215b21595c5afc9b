"""papermill only warns of a misspelt parameter, and then runs with the default. This stops it."""

from __future__ import annotations

import ast
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

INJECTED = "# Parameters\n"  # how papermill begins the cell that it adds


def check_parameters(namespace: dict[str, Any]) -> None:
    """Call this with `globals()`, in a cell after the notebook's parameters."""
    cells = namespace.get("In", [])  # the source of each cell that has run
    for declared, injected in pairwise(cells):
        if injected.startswith(INJECTED) and not declared.startswith(INJECTED):
            _refuse_unknown(_assigned(injected), _assigned(declared))


def _refuse_unknown(given: list[str], known: list[str]) -> None:
    unknown = [name for name in given if name not in known]
    if not unknown:
        return
    close = get_close_matches(unknown[0], known, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    raise ValueError(
        f"Unknown parameter {', '.join(unknown)}.{hint} "
        f"This notebook takes: {', '.join(known) or 'none'}."
    )


def _assigned(source: str) -> list[str]:
    names = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]
