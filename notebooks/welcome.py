# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When mistakes cost money
#
# A wrongly granted loan of 50,000 is not the same mistake as a wrongly refused one of 500, yet most classifiers count them
# alike. This book derives, reruns and tests two papers that do better. **Paper A** trains a neural network on the cost of each case.
# **Paper B** lets a support vector machine hand doubtful cases to a person.

# %% tags=["parameters", "remove-cell"]
seed = 0

# %% tags=["remove-input"]
from edcpaper import leaderboard, show
from edcpaper.benchmark import cost_sweep
from edcpaper.benchmark.standings import Board
from edcpaper.data.synthetic import PROBLEMS, grid
from edcpaper.experiments import claims, paper_a, scorecard

show.check_parameters(globals())
experiment = paper_a.shallow_table("synthetic_2", seed=seed)
train, window = experiment.trial(0).train, grid((-5, 11), (-9, 9), 201)
chance = PROBLEMS["synthetic_2"].posterior(window)
recipe = paper_a.shallow("synthetic_2", 25, "linear")
model = recipe.estimator(dtype="float64", random_state=seed)
model.fit(train.features, train.positive, **vars(train.costs))
lines = {
    "lowest cost": experiment.costs(window).expected_stakes(chance),
    "Paper A's network": model.decision_function(window),
    "fewest errors": chance - 0.5,
}
alt = "Two classes of points. The network's boundary follows that of lowest cost, not that of fewest errors."
show.boundaries(train.features[:500], train.positive[:500], window, lines, alt, 3.6)

# %% [markdown]
# *Missing a star costs more, the further right it lies. The cheapest boundary is not the most accurate one, and the network
# finds it from examples alone. [Train it yourself](playground.ipynb), in your browser.*
#
# ## Three ways in
#
# **Learn the methods.** Press Train in [the playground](playground.ipynb), and change a cost while the network learns. Then read
# [deciding when mistakes cost money](bayes_decisions.ipynb), and derive [Paper A's loss](parzen_risk.ipynb) and
# [Paper B's reject option](reject_option.ipynb). You need some probability and the idea of a gradient. For a class, there is
# [a lecture of 90 minutes, with homework](../book/course.md).
#
# **Check the results.** [The scorecard](scorecard.ipynb) sets every published number and claim beside ours, and
# [the index](../book/paper_index.md) leads from any equation or table to its place here. You can
# [rerun a chapter with your own costs](../book/rerunning.md), or [test your own method](../book/benchmark.md) on our splits.
#
# **Use it on your data.** One command, [`edcpaper report`](../book/report.md), goes from a spreadsheet to
# [a report like this one](your_data.ipynb), and saves a rule for [next month's cases](../book/next_month.md). In Python, start with
# [the library](../book/library.md). Reading needs no install. To run any of it:
#
# ```sh
# pip install .  # in a copy of the repository
# ```
#
# ## What it finds
#
# *Savings* are the share of the cost that a rule avoids, compared with treating every case alike. A *point* is one percentage point of savings.

# %% tags=["remove-input"]
own, _, _ = scorecard.groups(scorecard.scorecard()).values()
compared = own[own["verdict"] != "not comparable"]
near = len(compared) - len(scorecard.misses(own))
evidence = claims.evidence()
real = evidence.loc["A2"][2:]  # the first two are synthetic
deployed = evidence.loc["B2"]
board = Board()
ranking, lead = leaderboard(board.rows), board.headline()
place = ranking["mean rank"].rank(method="min")["blend + BMR"]
steps = cost_sweep.steps(*(cost_sweep.savings("all", m) for m in ("flexible", "linear")))
added = steps["each amount"].drop("spread 0", level=1)
show.say(
    f"1. **Paper A's numbers mostly hold.** In {near} of its method's {len(compared)} results, ours is higher or within 1.5 points,",
    "though we chose how to fill one table's missing values so as to match it. The rest are its deep networks, which we reach only by",
    "[guessing at how they were trained and used](deviations.ipynb#the-gap-in-table-v). That guess is fitted to the paper's numbers, so it does not confirm them.",
    "\n2. **Its lead is not shown on real data.** The network wins on the two synthetic problems, but trails the paper's own best rival on",
    f"{(real['difference'] < 0).sum()} of {len(real)} real data sets, by gaps that chance could explain. Many of those rivals do far better here than in the paper:",
    "see [the scorecard](scorecard.ipynb).",
    "\n3. **Paper B's rule uses the true label**, which a deployed model lacks. Without it, rejecting lowers the cost on",
    f"{(deployed['difference'] > 0).sum()} of its {len(deployed)} data sets, and chance could explain that too. We come near its table only with",
    "[a needlessly weak model](reject_option.ipynb#the-closest-reading).",
    f"\n4. **Today, estimating a probability first is hard to beat.** On {ranking.attrs['sets']} real data sets, our blend of such models",
    f"{'ranks first' if place == 1 else f'is number {place:.0f}'}, ahead of the network. But its savings cannot be told from those of {lead.name.removesuffix(' + BMR')},",
    f"the best rival: they are {show.difference(lead)}. Most of those sets had a say in its design, and [a split at random would flatter it](when_a_split_flatters.ipynb):",
    "see [the leaderboard](stronger_baselines.ipynb).",
    "\n5. **A cost for each case matters when the amounts vary.** Using it to decide then adds",
    f"{show.span(added, '.0f')} points over one threshold for all. Training on it seldom adds more. The amounts in",
    "[that study](when_costs_matter.ipynb) are made up.",
)

# %% [markdown]
# ## The papers
#
# - **Paper A.** M. Lázaro and A. R. Figueiras-Vidal, [A Bayes Risk Minimization Machine for Example-Dependent Cost
#   Classification](https://doi.org/10.1109/tcyb.2019.2913572), *IEEE Transactions on Cybernetics*, 2021.
# - **Paper B.** E. Zheng, C. Zou, J. Sun and L. Chen, *Cost-sensitive SVM with Error Cost and Class-dependent Reject Cost*, manuscript, 2009.
#
# Numbers are computed by this project's code, unless they are labelled as published.
#
# > **Run it and change it.** Every chapter is a notebook, this one too. From a shell:
# > `papermill notebooks/welcome.ipynb out.ipynb -p seed 1`.
# > [Rerunning](../book/rerunning.md) shows how to give the experiments your own costs.
