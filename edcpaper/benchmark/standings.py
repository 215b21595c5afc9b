"""The leaderboard's results, and the tables that its chapter draws from them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import pandas as pd

from edcpaper.arguments import check_choice
from edcpaper.benchmark import ranking, suite
from edcpaper.benchmark.methods.rivals import KNOWLEDGE
from edcpaper.benchmark.suite import BLEND, DEFAULTS
from edcpaper.data.catalogue import source
from edcpaper.experiments import intervals, paper_a
from edcpaper.experiments.cells import Results, by_method
from edcpaper.experiments.experiment import Experiment
from edcpaper.experiments.runner import run
from edcpaper.show.text import counted

RIVALS = [method.name for method in suite.BASELINES]


class Board:
    """The eight methods' `rows` on one data set or on "all". `settings` are costs and the seed.

    Its tables hold savings in %, and differences in points with their 95 % intervals.
    """

    def __init__(
        self,
        data: str = "all",
        realizations: int | None = None,
        recompute: bool = False,
        **settings: Any,
    ) -> None:
        check_choice("data", data, ("all", *suite.ALL_SETS, "iranian_churn"))
        self._recompute, self._settings = recompute, settings
        self._names = suite.ALL_SETS if data == "all" else (data,)
        self.rows = pd.concat(
            run(suite.field(name, **settings), realizations, recompute=recompute).assign(data=name)
            for name in self._names
        ).reset_index(drop=True)
        self.realizations = int(self.rows.groupby("data")["realization"].nunique().min())
        self._real = ranking.real(self.rows)
        late = [name for name in self._names if suite.field(name, **settings).afterwards]
        self._late = self._real["data"].isin(late)

    def headline(self) -> pd.Series:
        """The blend's lead over the other method that saves most, whose name the series has."""
        return ranking.lead_over_best(self.rows, BLEND)

    def advice(self) -> str:
        """One sentence, if the splits are too few for the headline's verdict."""
        if len(self._names) == 1:
            return intervals.advice(self.headline(), data=self._names[0])
        if self.realizations >= intervals.WORTH_READING:
            return ""
        return (
            f"With {counted(self.realizations)} of each set, these means are rough: set "
            f"`realizations` to about {intervals.WORTH_READING}."
        )

    def savings(self) -> pd.DataFrame:
        """Each set's means, after the marks of the methods whose settings it had a say in."""
        table, marks = 100 * ranking.by_set(self.rows), suite.HAD_A_SAY
        says = [" ".join(m for m in marks if name in marks[m]) or None for name in table.index]
        table.insert(0, "had a say in", says)
        return _titled(table)

    def leads(self) -> dict[str, pd.DataFrame]:
        """For the blend and for the network, its lead on each set over the best of six rivals."""
        ours = {"the blend": BLEND, "the network": DEFAULTS}
        return {t: _titled(ranking.leads(self._real, name, RIVALS)) for t, name in ours.items()}

    def over_network(self) -> pd.Series:
        """The blend's lead over the network on each set."""
        return _titled(ranking.leads(self._real, BLEND, [DEFAULTS]))["difference"]

    def members(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The blend's lead over each set's best member, and the members ranked against it."""
        blend = self._real[self._real["method"] == BLEND]
        alone = {
            str(column).removeprefix("member_"): saved
            for column, saved in blend.filter(like="member_").dropna(axis=1).items()
        }
        rows = pd.concat([blend, *(blend.assign(method=n, savings=s) for n, s in alone.items())])
        overall = ranking.ranked(rows, BLEND).drop(index=BLEND, columns="seconds")
        return _titled(ranking.leads(rows, BLEND, list(alone))), overall

    def afterwards(self) -> dict[str, pd.DataFrame]:
        """For each set where a cost is known only afterwards, the ranking against the network."""
        sets = self._real[self._late].groupby("data", sort=False)
        return {source(str(name)).title: ranking.ranked(rows, DEFAULTS) for name, rows in sets}

    def by_knowledge(self) -> pd.DataFrame:
        """The mean over the other sets, by what a two-step method is told of a case's costs."""
        rows = self._real[~self._late].reindex(columns=["method", "data", *KNOWLEDGE])
        means = rows.groupby(["method", "data"]).mean().groupby("method").mean()
        shown = means.filter([BLEND, *RIVALS[:3], DEFAULTS], axis=0)
        return 100 * shown.rename(columns=KNOWLEDGE)

    def without_costs(self) -> pd.Series:
        """The blend's lead over the network when neither is given any cost as it decides."""
        ours = self._real[self._real["method"].isin([BLEND, DEFAULTS])]
        return ranking.ranked(ours.assign(savings=ours["savings_estimated"]), DEFAULTS).loc[BLEND]

    def neighbours(self) -> pd.DataFrame:
        """The means on random splits and with k-means clusters kept together, on HMEQ and Telco.

        Readers' copies of the released chapter show this. `split_study` does it by family.
        """
        means = {}
        for name in (name for name in suite.NEIGHBOUR_SETS if name in self._names):
            title = source(name).title
            papers = replace(suite.contest(name).methods[-1], name=suite.PAPERS)
            for protocol in ("random", "neighbours"):
                field = suite.field(name, protocol, **self._settings)
                field = replace(field, methods=(*field.methods, papers))
                rows = run(field, self.realizations, recompute=self._recompute)
                means[title, protocol] = by_method(rows).mean()
            means[title, "change"] = means[title, "neighbours"] - means[title, "random"]
        return pd.DataFrame(means)

    def recipes(self) -> pd.DataFrame:
        """On Paper A's sets, the network's lead over its best MLP, and the gain from tuning."""
        gains = {}
        for name in (name for name in self._names if name in paper_a.SCHEDULES):
            ours = Experiment(name, suite.NETWORKS, **self._settings)
            papers = paper_a.shallow_table(name, **self._settings)
            savings = by_method(run(ours, self.realizations))[[DEFAULTS, suite.TUNED]]
            as_written = Results.of(papers, self.realizations).best(kind="MLP").mean()
            defaults, tuned = savings.mean()
            gains[name] = [defaults - as_written, tuned - defaults]
        return _titled(pd.DataFrame(gains, ["defaults", "tuning"]).T)


def _titled(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(lambda name: source(name).title)
