# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When do costs per example matter?
#
# > **This chapter is ours.** Neither paper asks this.
#
# **When is it worth training on each case's costs, when is a threshold enough, and when is no model needed at all?**
#
# [The leaderboard](stronger_baselines.ipynb) takes each data set's costs as they come. Here we keep the data and turn two dials on
# the costs.
#
# > **Run it and change it.** In Jupyter, edit the cell below and run all cells. From a shell:
# > `papermill notebooks/when_costs_matter.ipynb out.ipynb -p margin 2`.
# > [Rerunning](../book/rerunning.md) has the details.

# %% tags=["parameters"]
data = "all"  # or one of synthetic_2, hmeq and lending_club
margin = 1.0  # the points of savings that make more effort worth it
realizations = None  # None: all that are shipped, or three under a new seed
seed = 0

# %% tags=["hide-input"]
from edcpaper import show
from edcpaper.benchmark import cost_sweep, figures

show.check_parameters(globals())

# %% [markdown]
# ## Two dials and four rules
#
# A false alarm always costs 1. A missed positive costs an amount that differs from case to case.
#
# - The **ratio** is that amount's mean: how many false alarms one miss is worth.
# - The **spread** is the standard deviation of its logarithm. At 0, every miss costs the same. At 1, a large amount (the 90th
#   percentile) is 13 times a small one (the 10th). At 2, it is 170 times.
#
# The amount rises with one column: the loan's size in the two real sets, and $x_1$ in the synthetic one. HMEQ's defaults are easy
# to predict and Lending Club's are hard. On each setting of the dials we try four rules, from the least effort to the most.
#
# | | Rule | It acts when |
# | --- | --- | --- |
# | A | amounts alone | the amount is large enough, supposing that every case has the same chance of being positive |
# | B | one threshold | a model's probability is high enough, supposing that every miss costs the mean |
# | C | a threshold for each case | the probability is high enough for this case's amount: the Bayes rule (3) |
# | D | training on the costs | a model that learned from the costs says so: Paper A's way |
#
# ## With a flexible model
#
# Rules B and C use `MinimumRiskClassifier`, and D uses Paper A's network, `BayesRiskClassifier`. Each square is one setting of the
# dials. It names the least effort that comes within `margin` points of the best rule, and gives its mean
# [savings](stronger_baselines.ipynb) in %. A point is one percentage point of savings.

# %%
flexible = cost_sweep.savings(data, "flexible", realizations, seed)
enough = cost_sweep.enough(flexible, margin)
figures.regions(
    enough,
    list(cost_sweep.RULES),
    "The least effort that is enough, by ratio and spread.",
)


# %% tags=["remove-input"]
def tally(enough):
    counts = enough["rule"].value_counts()
    parts = (
        f"{letter} in {counts.get(rule, 0)}"
        for letter, rule in zip("ABCD", cost_sweep.RULES, strict=True)
    )
    return f"Of the {len(enough)} squares, the least effort is {show.listed(parts)}."


def training(savings):
    gain = cost_sweep.gain(savings, "training on the costs", "a threshold for each case")
    title, ratio, spread = best = gain["difference"].idxmax()
    return (
        f"Against C, training on the costs is clearly ahead in {(gain['low'] > 0).sum()} squares"
        f" and clearly behind in {(gain['high'] < 0).sum()}, by their 95 % intervals. It does best on {title} at ratio"
        f" {ratio:g} and spread {spread:g}, where its savings are {show.difference(gain.loc[best])}."
    )


show.say(tally(enough), training(flexible))

# %% [markdown]
# ## With a linear model
#
# Those two estimators differ in more than their use of the costs. So here the model is the same on both sides: a weighted sum of
# the inputs. Rules B and C use logistic regression, and D fits the weights to the costs (CSLogit, which has Paper A's loss with
# the linear kernel). A model this stiff cannot be right everywhere, so the costs might tell it where to be right.

# %%
linear = cost_sweep.savings(data, "linear", realizations, seed)
enough = cost_sweep.enough(linear, margin)
figures.regions(enough, list(cost_sweep.RULES), "The same map for a linear model.")

# %% tags=["remove-input"]
show.say(tally(enough), training(linear))

# %% [markdown]
# ## What each step is worth
#
# The table gives the points that each step adds: a model (C over A), each amount (C over B), and training on the costs
# (D over C). The first two use the flexible model. A mean over the ratios can hide a gain in one square.

# %%
steps = cost_sweep.steps(flexible, linear)
count = len(flexible.index.unique("realization"))
show.table(
    steps, f"Points added, as the mean over the ratios and {count} realizations.", 1
)

# %% tags=["remove-input", "hide-output"]
caption = "Mean test savings in %, by ratio and spread, with the flexible model."
means = flexible.groupby(cost_sweep.CELL, sort=False).mean()
means = means.rename("ratio {:g}".format, level="ratio")
show.table(means.rename("spread {:g}".format, level="spread"), caption, 1)

# %% [markdown]
# ## What we learned


# %% tags=["remove-input"]
def span(column, spread=slice(None)):
    points = steps.loc[(slice(None), spread), column]
    return f"{points.min():z.1f} to {points.max():z.1f} points"


def where(savings, rule):
    rules = cost_sweep.enough(savings, margin)["rule"]
    sets = rules[rules == rule].index.get_level_values("data")
    return (
        f"{len(sets)} squares, on {show.listed(sets.unique())}"
        if len(sets)
        else "no square"
    )


show.say(
    "- **Costs per example matter when the amounts vary.** At spread 0 there is nothing to add to one threshold. Using each"
    f" case's amount adds {span('each amount', 'spread 1')} at spread 1, and {span('each amount', 'spread 2')} at spread 2.\n",
    f"- **Use them when you decide.** Training on them instead changes the savings by {span('training, flexible')}"
    f" with the flexible model, and by {span('training, linear')} with the linear one. By the means, it is worth the"
    f" effort in {where(flexible, 'training on the costs')} with the first, and in {where(linear, 'training on the costs')},"
    " with the second.\n",
    f"- **Try the amounts alone first.** That rule is enough in {where(flexible, 'amounts alone')}. The wider the spread, the less"
    f" a model adds to it: {span('a model', 'spread 0')} at spread 0, and {span('a model', 'spread 2')} at spread 2.",
)

# %% [markdown]
# These are three data sets, with amounts that we made up and that are known in time. For amounts that are known only afterwards,
# see [the leaderboard](stronger_baselines.ipynb). On HMEQ, the flexible rules B and C also gain from
# [remembering near-copies](stronger_baselines.ipynb), which widens their lead over D.
