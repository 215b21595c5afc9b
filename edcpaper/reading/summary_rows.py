"""Rows that are no cases: totals, averages, units and remarks.

A row is skipped only where it cannot well be a case. A word does not prove that, since a customer
may be called Max. Nor does one small number, since 3 children may follow 1, 1 and 1.
"""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from edcpaper.costs import Mask
from edcpaper.data.levels import MISSING
from edcpaper.data.times import ANY_UNIT
from edcpaper.reading.advice import name_lines
from edcpaper.reading.cells import TEXT
from edcpaper.reading.numbers import CURRENCY, numbers_by_mark

SUM = (
    r"(?i)\b(?:(?:grand |sub)?tota+l[es]?|sum+a?|\w*summe|\w*gesamt\w*|^all$|razem|celkem|toplam)\b"
    r"|[合总總小][计計]|Итого|Yhteensä"
)
STATISTICS = {  # pandas' name for each, and the words that announce it
    "sum": SUM,
    "mean": r"(?i)\b(?:averages?|avg|mean|mittelwert|durchschnitt|moyenne|promedio)\b|平均",
    "std": r"(?i)\b(?:std|stdev|standard deviation)\b",
    "count": r"(?i)\b(?:count|anzahl)\b",
    "median": r"(?i)\bmedian\b",
    "min": r"(?i)\bmin(?:imum)?\b",
    "max": r"(?i)\bmax(?:imum)?\b",
}
UNIT = rf"(?i)^[\[(].*[\])]$|%|\b(?:{ANY_UNIT}|[kcm]?[gm]|lbs?|pcs)\b|{CURRENCY}"
REMARK = r"(?i)^[^\w\s]|: |\b(?:rows?|records?|page|report|source|exported|generated)\b"
CODE = r"\S*[0-9]\S*"  # as an identifier is written
FOOTER = 12  # the most lines below a table
FIRST_LINES = 20  # those that show where the numbers are, and how large
SAMPLE = 200  # the lines that show what a column holds
SMALL_COUNT = 20  # a whole number below this equals a sum by chance too often
MANY_TERMS = 10  # no case equals the sum of so many others


class Body:
    """The `lines` of a grid of text that lie under its header. `filled` marks the grid's cells.

    A line's *label* is its first filled cell.
    """

    def __init__(self, grid: pd.DataFrame, filled: pd.DataFrame, lines: pd.Index, header: int):
        self.grid = grid
        self.lines = lines
        self.named = filled.columns[filled.loc[header]]
        self.filled = filled.loc[lines]
        self.used = filled.loc[header + 1 :].any(axis=1)
        self.label_columns = pd.Series(self.filled.to_numpy().argmax(axis=1), lines)
        by_column = self.label_columns.groupby(self.label_columns)
        labels = pd.concat(grid[column].loc[rows.index] for column, rows in by_column)
        self.labels = labels.str.strip().loc[lines]
        self.parsed_columns: dict[int, pd.DataFrame] = {}
        # What is asked of single lines is asked of those at the ends, so they are parsed at once.
        self.ends = self._parsed_lines(lines[:FIRST_LINES].union(lines[-FOOTER:]))

    def cases(self, notes: list[str]) -> pd.Index:
        """The lines that are left when summaries and footers are skipped."""
        called_sums = self.lines[self.labels.str.contains(SUM)]
        subtotals = self._subtotals(called_sums)
        if len(subtotals):
            notes.append(f"The totals on {name_lines(subtotals)} skipped.")
        lines = self.lines.difference(subtotals)
        ends = lines[:1].union(lines[-FOOTER:])
        announced = [line for line in ends if self._statistics(line)]
        for line in self._footers(lines, announced):
            notes.append(f"Line {line}, {self.labels[line]!r}, skipped as a footer.")
            lines = lines.drop(line)
        top = lines[0]
        if top in announced and self._is_summary(top, lines.difference(announced)):
            notes.append(f"Line {top}, {self.labels[top]!r}, skipped as a summary.")
            lines = lines[1:]
        elif len(lines) > 1 and self._holds_units(top, lines[1:FIRST_LINES]):
            notes.append(f"Line {top}, {self.labels[top]!r}, skipped as a row of units.")
            lines = lines[1:]
        doubtful = lines.intersection(called_sums)
        if len(lines) > 1 and self._is_doubtful(lines[-1], lines[:-1]):
            doubtful = doubtful.union(lines[-1:])
        if len(doubtful):
            notes.append(
                f"{self.labels[doubtful[0]]!r} is read as a case. If it is a total or a remark, "
                f"delete {name_lines(doubtful)}."
            )
        return lines

    def _footers(self, lines: pd.Index, announced: list[int]) -> list[int]:
        """The lines at the end that are no cases, from the last one up."""
        candidates = lines[1:][-FOOTER:]
        alone = [line for line in candidates if self._is_alone(line)]
        cases = lines.difference([*announced, *alone])
        proven = [line for line in announced if self._is_summary(line, cases)]
        footers = []
        for line in reversed(candidates):
            if line in alone:
                is_footer = self._is_remark(line, cases)
            elif line in announced:
                in_a_block = any(0 < line - other < len(STATISTICS) for other in proven)
                is_footer = line in proven or (in_a_block and self._all_agree(line, cases))
            else:
                is_footer = self._is_unannounced_sum(line, cases.drop(line))
            if not is_footer:
                break
            footers.append(line)
        return footers

    def _is_doubtful(self, last: int, cases: pd.Index) -> bool:
        if self._statistics(last) or self._is_alone(last):
            return True
        return bool(self._sums_up(last, cases, least_terms=3)) and self._has_gaps(last, cases)

    # What a line looks like

    def _statistics(self, line: int) -> list[str]:
        """What the line's label announces. A label that other lines have too is a category."""
        found = [name for name, words in STATISTICS.items() if re.search(words, self.labels[line])]
        return found if found and (self.labels == self.labels[line]).sum() == 1 else []

    def _is_only_the_word(self, line: int) -> bool:
        """Whether the label is "Total:" or "Max", and not "Total Wine" or "Max Weber"."""
        label = self.labels[line].rstrip(":. ")
        return any(re.fullmatch(words, label) for words in STATISTICS.values())

    def _is_alone(self, line: int) -> bool:
        """Whether only the first of several columns is filled."""
        in_first = self.label_columns[line] <= self.named[0]
        return len(self.named) > 2 and in_first and self.filled.loc[line].sum() == 1

    def _is_set_apart(self, line: int) -> bool:
        """Whether an empty line is just above it, in a table that has none further up."""
        return not self.used.loc[line - 5 : line].all() and self.used.loc[: line - 6].all()

    def _has_gaps(self, line: int, cases: pd.Index) -> bool:
        """Whether it leaves a column empty that all the cases fill."""
        return len(cases) > 1 and (self.filled.loc[cases].all() & ~self.filled.loc[line]).any()

    def _is_word_among_numbers(self, line: int, cases: pd.Index) -> bool:
        cells = self.grid[self.label_columns[line]].loc[[line, *cases[:SAMPLE]]]
        own, *others = _are_numbers(cells)
        return not own and len(others) > 2 and all(others)

    def _is_no_identifier(self, line: int, cases: pd.Index) -> bool:
        """Whether the label is "Total" among codes, or "Total of all" among one-word names."""
        usual = self.labels.loc[cases[:SAMPLE]]
        if len(usual) < 3 or not usual.is_unique or usual.str.contains(" ").any():
            return False
        if self._is_only_the_word(line):
            return usual.str.fullmatch(CODE).all()
        return self.labels[line].partition(" ")[2].islower()

    def _is_remark(self, line: int, cases: pd.Index) -> bool:
        """Whether a label that stands alone is unlike those of the cases."""
        label, usual = self.labels[line], self.labels.loc[cases[:SAMPLE]]
        if label.lower() in MISSING or _are_numbers(self.labels.loc[[line]]).any():
            return False
        if self._is_only_the_word(line) and self._statistics(line) == ["sum"]:
            return True
        if _shape(label) in map(_shape, usual):
            return False
        among_codes = usual.str.fullmatch(CODE).all() and not re.fullmatch(r"\w\S*", label)
        worded = re.search(REMARK, label) is not None
        return among_codes or worded or (self._is_set_apart(line) and not re.fullmatch(CODE, label))

    def _holds_units(self, line: int, below: pd.Index) -> bool:
        """Whether the line holds only words or dashes, all above numbers. A case can look like
        that, so it must also name a unit, or lack what every case has."""
        cells = self.grid.loc[line].fillna("").str.strip()
        words = ~cells.str.lower().isin(MISSING - {"-"}) & ~cells.str.match(r"\W*[0-9]")
        numeric = self._numeric(below).mean(axis=0) > 0.5
        if words.sum() < 2 or ((words & numeric) != self.filled.loc[line]).any():
            return False
        return cells[words].str.contains(UNIT).any() or self._has_gaps(line, below)

    # What its numbers are

    def _is_summary(self, line: int, cases: pd.Index) -> bool:
        """Whether the line's numbers prove it to be the summary that its label announces."""
        if self._is_word_among_numbers(line, cases):
            return True
        statistics, only_the_word = self._statistics(line), self._is_only_the_word(line)
        if "sum" in statistics:
            if self._sums_up(line, cases, least_terms=2 if only_the_word else 3):
                return True
            if self._is_no_identifier(line, cases) and self._has_gaps(line, cases):
                return True
            statistics = statistics if only_the_word else []
        if not statistics or not self._all_agree(line, cases):
            return False
        if only_the_word and self._is_set_apart(line):
            return True
        if statistics[0] in ("count", "median", "min", "max"):  # a case can have these values
            return False
        several = self._numeric(pd.Index([line])).sum() > 1
        return several or (only_the_word and self._has_gaps(line, cases))

    def _is_unannounced_sum(self, line: int, cases: pd.Index) -> bool:
        """A sum with no label, or in a language that `SUM` lacks. An identifier rules it out."""
        words = self.grid.loc[line][self.filled.loc[line] & ~self._numeric(pd.Index([line]))[0]]
        if len(words) > 1 or words.str.contains("[0-9]").any():
            return False
        unlabelled = words.empty and self.label_columns[line] > self.named[0]
        sums = self._sums_up(line, cases, least_terms=3 if unlabelled else MANY_TERMS)
        return len(sums) > 1 or (len(sums) == 1 and self._has_gaps(line, cases))

    def _sums_up(self, line: int, cases: pd.Index, least_terms: int) -> list[int]:
        """The columns in which the line holds the sum of the cases, and hardly by chance."""
        own = self._sizes(pd.Index([line]))[0]
        first = self._sizes(cases.intersection(self.lines[:FIRST_LINES]))
        large = (own >= SMALL_COUNT) | (own % 1 > 0)
        if not self._statistics(line):  # the usual case, for which no whole column is parsed
            large &= own > np.nan_to_num(first).max(axis=0, initial=0)
        return [
            column
            for column in np.flatnonzero(large).tolist()
            if (self._numbers(column).loc[cases].abs() > 0).sum().max() >= least_terms
            and self._equals("sum", column, line, cases)
        ]

    def _all_agree(self, line: int, cases: pd.Index) -> bool:
        """Whether the line has numbers, and each is the statistic that its label announces."""
        columns = np.flatnonzero(self._numeric(pd.Index([line]))[0])
        return len(columns) > 0 and any(
            all(self._equals(statistic, column, line, cases) for column in columns)
            for statistic in self._statistics(line)
        )

    def _equals(self, statistic: str, column: Any, line: int, cases: pd.Index) -> bool:
        """Whether the cell is that statistic of the cases, but for rounding, under either mark."""
        value, numbers = self._numbers(column).loc[line], self._numbers(column).loc[cases]
        rounding = numbers.std() / 50 + value.abs() / 1e9
        return bool(((numbers.agg(statistic) - value).abs() <= rounding).any())

    def _subtotals(self, called_sums: pd.Index) -> pd.Index:
        """Those of `called_sums` that end a run of cases, if each holds the sum of its run."""
        is_sum = self.lines.isin(called_sums)
        follows_a_case = np.r_[False, ~is_sum[:-1]]
        ends = self.lines[is_sum & follows_a_case]
        runs = ends.searchsorted(self.lines[~is_sum])
        if len(ends) > 1 and np.bincount(runs)[: len(ends)].max() > 1:
            for column in np.flatnonzero(self._numeric(ends[:1])[0]):
                numbers = self._numbers(column)
                sums = numbers[~is_sum].groupby(runs).sum()[: len(ends)]
                agree = np.isclose(sums, numbers.loc[ends], rtol=1e-3).all(axis=0)
                if (agree & (sums.abs().sum() >= SMALL_COUNT)).any():
                    return ends
        return ends[:0]

    def _numbers(self, column: Any) -> pd.DataFrame:
        """The column's numbers, by line and by decimal mark."""
        if column not in self.parsed_columns:
            numbers = numbers_by_mark(self.grid[column].loc[self.lines])
            self.parsed_columns[column] = pd.DataFrame(numbers, self.lines)
        return self.parsed_columns[column]

    def _sizes(self, lines: pd.Index) -> np.ndarray:
        """The size of each number on a few lines, by line and column. NaN for any other cell."""
        at_hand = lines.isin(self.ends.index).all()
        return (self.ends.loc[lines] if at_hand else self._parsed_lines(lines)).to_numpy()

    def _parsed_lines(self, lines: pd.Index) -> pd.DataFrame:
        cells = pd.Series(self.grid.loc[lines].to_numpy().ravel(), dtype=TEXT)
        with_point, with_comma = numbers_by_mark(cells).values()
        sizes = np.abs(np.where(np.isnan(with_point), with_comma, with_point))
        return pd.DataFrame(sizes.reshape(len(lines), -1), lines)

    def _numeric(self, lines: pd.Index) -> Mask:
        return ~np.isnan(self._sizes(lines))


def _are_numbers(cells: pd.Series) -> Mask:
    with_point, with_comma = numbers_by_mark(cells).values()
    return ~np.isnan(with_point) | ~np.isnan(with_comma)


def _shape(text: str) -> str:
    """What is alike in two values of one column.

    >>> _shape("Max Weber"), _shape("C-1042")
    ('a a', 'a-9')
    """
    return re.sub("[0-9]+", "9", re.sub(r"[^\W0-9_]+", "a", text))
