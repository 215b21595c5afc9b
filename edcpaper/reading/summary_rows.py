"""Rows that are no cases: totals, averages, units and remarks. A word alone does not prove one."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from edcpaper.costs import Floats
from edcpaper.data.levels import MISSING
from edcpaper.reading.advice import name_lines
from edcpaper.reading.cells import TEXT, loose_numbers

TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totale|totaal)\b", re.IGNORECASE)
SUM = r"(?i)\b(?:(?:sub)?tota+l[es]?|sum|\w*summe|\w*gesamt\w*|^all$)\b|[合总總小][计計]|Итого"
STATISTICS = {  # pandas' name for each, and the words that announce it
    "sum": SUM,
    "mean": r"(?i)\b(?:averages?|avg|mean|mittelwert|durchschnitt|moyenne|promedio)\b|平均",
    "count": r"(?i)\b(?:count|anzahl)\b",
    "std": r"(?i)\b(?:std|stdev|standard deviation)\b",
    "median": r"(?i)\bmedian\b",
    "min": r"(?i)\bmin(?:imum)?\b",
    "max": r"(?i)\bmax(?:imum)?\b",
}
FOOTER = 12  # the most lines below a table


class Body:
    """The `lines` of a grid of text that lie under its header. `filled` marks the grid's cells."""

    def __init__(self, grid: pd.DataFrame, filled: pd.DataFrame, lines: pd.Index, header: int):
        self.grid, self.lines, self.named = grid, lines, filled.loc[header].sum()
        self.filled, self.used = filled.loc[lines], filled.any(axis=1).loc[header + 1 :]
        self.first = self.filled.idxmax(axis=1)
        firsts = [grid[n].loc[rows.index] for n, rows in self.first.groupby(self.first)]
        self.labels = pd.concat(firsts).str.strip().loc[lines]  # each line's first filled cell
        self.parsed: dict[int, pd.DataFrame] = {}

    def cases(self, notes: list[str]) -> pd.Index:
        """The lines that are left when summaries and footers are skipped."""
        marked = self.lines[self.labels.str.contains(SUM)]
        if len(subtotals := self._subtotals(marked)):
            notes.append(f"The totals on {name_lines(subtotals)} skipped.")
        lines = self.lines.difference(subtotals)
        ends = lines[:1].union(lines[-FOOTER:])
        worded = [line for line in ends if self._statistics(line)]
        for line in lines[:0:-1][:FOOTER]:
            others = lines.difference([*worded, line])
            if not (self._is_remark(line) or self._is_summary(line, others, line in worded)):
                break
            notes.append(f"Line {line}, {self.labels[line]!r}, skipped as a footer.")
            lines = lines[:-1]
        if (top := lines[0]) in worded and self._is_summary(top, lines.difference(worded), True):
            notes.append(f"Line {top}, {self.labels[top]!r}, skipped as a summary.")
            lines = lines[1:]
        elif len(lines) > 1 and self._holds_units(top, lines[1:20]):
            notes.append(f"Line {top}, {self.labels[top]!r}, skipped as a row of units.")
            lines = lines[1:]
        if len(doubtful := lines.intersection(marked.union(lines[-1:].intersection(worded)))):
            notes.append(
                f"{self.labels[doubtful[0]]!r} is read as a case. If it sums up other rows, delete "
                f"{name_lines(doubtful)}."
            )
        return lines

    def _numbers(self, column: Any) -> pd.DataFrame:
        """The column's numbers, by line and by decimal mark."""
        if column not in self.parsed:
            numbers = loose_numbers(self.grid[column].loc[self.lines])
            self.parsed[column] = pd.DataFrame(numbers.T, self.lines)
        return self.parsed[column]

    def _row(self, lines: pd.Index) -> Floats:
        """The numbers on a few lines, of shape (marks, lines, columns)."""
        cells = pd.Series(self.grid.loc[lines].to_numpy().ravel(), dtype=TEXT)
        return loose_numbers(cells).reshape(2, len(lines), self.grid.shape[1])

    def _statistics(self, line: int) -> list[str]:
        """What the line's label announces. A label that other lines have too is a category."""
        found = [name for name, words in STATISTICS.items() if re.search(words, self.labels[line])]
        return found if found and (self.labels == self.labels[line]).sum() == 1 else []

    def _holds_units(self, line: int, below: pd.Index) -> bool:
        """Whether the line holds only words or dashes, and those only above numbers."""
        cells, numbers = self.grid.loc[line].fillna("").str.strip().str.lower(), self._row(below)
        units = (cells != "") & ~cells.isin(MISSING - {"-"}) & ~cells.str.match(r"\W*[0-9]")
        numeric = (~np.isnan(numbers).all(axis=0)).mean(axis=0) > 0.5
        return units.sum() > 1 and ((units & numeric) == self.filled.loc[line]).all()

    def _is_remark(self, line: int) -> bool:
        alone = self.filled.loc[line].sum() == 1 and self.first[line] == 0 and self.named > 2
        return alone and (self._apart(line) or not re.fullmatch(r"\w\S*", self.labels[line]))

    def _apart(self, line: int) -> bool:
        return not self.used.loc[line - 5 : line].all()

    def _is_summary(self, line: int, others: pd.Index, worded: bool) -> bool:
        gaps = len(others) > 1 and (self.filled.loc[others].all() & ~self.filled.loc[line]).any()
        last = line > self.lines[0]
        if worded and last and (TOTAL.fullmatch(self.labels[line].rstrip(": ")) or gaps):
            return True
        row = self._row(pd.Index([line]))[:, 0]
        numeric = ~np.isnan(row).all(axis=0)
        if not worded:  # a sum in any language, or with no label: far above the first values
            largest = np.nan_to_num(np.abs(self._row(others[:20]))).max(axis=1, initial=0)
            words = self.filled.loc[line].sum() - numeric.sum()
            numeric &= (np.abs(row) > largest).any(axis=0) & (words < 2)
        for statistic in self._statistics(line) or ["sum"]:
            hits = [self._equals(statistic, n, line, others) for n in np.flatnonzero(numeric)]
            # A case can be the least or the greatest in a column, but hardly in all of them.
            needed = max(len(hits), 1) if statistic in ("median", "min", "max") else 1
            if sum(hits) >= (needed if worded or gaps else 2):
                return True
        return False

    def _equals(self, statistic: str, column: Any, line: int, others: pd.Index) -> bool:
        value, numbers = self._numbers(column).loc[line], self._numbers(column).loc[others]
        close = (numbers.agg(statistic) - value).abs() <= numbers.std() / 50 + value.abs() / 1e9
        if statistic == "sum":  # 0, 1, 2, 3 ends in a sum by chance
            close &= (numbers.abs() > 0).sum() > (1 if self._statistics(line) else 2)
        return bool((close & (statistic != "mean" or numbers.std() > 0)).any())

    def _subtotals(self, marked: pd.Index) -> pd.Index:
        """Those `marked` lines that end a run of cases, if they all hold the sums of their runs."""
        is_marked = self.lines.isin(marked)
        ends = self.lines[is_marked & ~np.r_[True, is_marked[:-1]]]
        run = ends.searchsorted(self.lines[~is_marked])
        if len(ends) > 1 and np.bincount(run).max() > 1:
            for column in np.flatnonzero(~np.isnan(self._row(ends[:1])).all(axis=(0, 1))):
                numbers = self._numbers(column)
                sums = numbers[~is_marked].groupby(run).sum()[: len(ends)]
                same = np.isclose(sums, numbers.loc[ends], rtol=1e-3).all(axis=0)
                if (same & sums.any()).any():
                    return ends
        return ends[:0]
