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

# %% tags=["install", "remove-cell"]
# Where edcpaper is missing, as on Colab, this installs it.
import importlib.util
import subprocess
import sys

repository = ""  # the address of edcpaper's repository
if importlib.util.find_spec("edcpaper") is None:
    if not repository:
        raise ImportError("edcpaper is not installed. Fill in `repository`, above.")
    pip = [sys.executable, "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, f"git+{repository}"], check=True)
    importlib.invalidate_caches()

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
# to predict, even [split by family](when_a_split_flatters.ipynb) as here, and Lending Club's are hard. On each setting of the dials we try four rules, from the least effort to the most.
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
# [savings](stronger_baselines.ipynb#the-ranking) in %. A point is one percentage point of savings.

# %%
flexible = cost_sweep.savings(data, "flexible", realizations, seed)
enough = cost_sweep.enough(flexible, margin)
figures.regions(
    enough,
    list(cost_sweep.RULES),
    "The least effort that is enough, by ratio and spread.",
)


# %% tags=["remove-input"]
splits = show.counted(len(flexible.index.unique("realization")))


def tally(enough):
    counts = enough["rule"].value_counts()
    parts = (
        f"{letter} in {counts.get(rule, 0)}"
        for letter, rule in zip("ABCD", cost_sweep.RULES, strict=True)
    )
    return f"The map has {len(enough)} squares, each from {splits}. Among them, the least effort is {show.listed(parts)}."


def training(savings):
    gain = cost_sweep.gain(savings, "training on the costs", "a threshold for each case")
    title, ratio, spread = best = gain["difference"].idxmax()
    return (
        f"Against C, training on the costs is clearly ahead in {show.counted((gain['low'] > 0).sum(), 'square')}"
        f" and clearly behind in {(gain['high'] < 0).sum()}, by their 95 % intervals. It does best on {title} at ratio"
        f" {ratio:g} and spread {spread:g}, where its savings are {show.difference(gain.loc[best])}."
    )


show.say(tally(enough), training(flexible), cost_sweep.advice(flexible))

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
show.table(steps, f"Points added, as the mean over the ratios and {splits}.", 1)

# %% tags=["remove-input", "hide-output"]
caption = (
    f"Mean test savings in % over {splits}, by ratio and spread, with the flexible model."
)
means = flexible.groupby(cost_sweep.CELL, sort=False).mean()
means = means.rename("ratio {:g}".format, level="ratio")
show.table(means.rename("spread {:g}".format, level="spread"), caption, 1)

# %% [markdown]
# ## Exercises
#
# `edcpaper notebooks homework --exercises` writes these as [a sheet without the solutions](../book/course.md#homework).

# %% [markdown]
# To act on a case is to decide 1. A false alarm costs 1, and a missed positive costs that case's `amount`. In these made-up cases,
# `p` is the true chance of being positive, and has nothing to do with the amount. The amounts have a mean of 4. Their *spread* is the
# standard deviation of their logarithm.

# %%
import numpy as np

from edcpaper import savings


def draw(spread):
    """For each of 100,000 cases: its chance of being positive, its amount and its class."""
    stream = np.random.default_rng(0)
    p = stream.beta(1, 4, 100_000)
    amount = 4 * stream.lognormal(-(spread**2) / 2, spread, len(p))
    return p, amount, stream.random(len(p)) < p


def report(rule):
    """Print a rule's savings at three spreads."""
    for spread in (0, 1, 2):
        p, amount, y = draw(spread)
        saved = savings(y, rule(p, amount), fp_cost=1, fn_cost=amount)
        print(f"spread {spread}: saves {saved:z.0%}")


# %% [markdown]
# **1.** Write `each_case`, the rule of least expected cost, which uses each case's chance and its amount.


# %% tags=["hide-cell"]
def each_case(p, amount):
    """True for each case to act on. Both arguments are arrays."""
    return p * amount > 1 - p


# %% tags=["check", "hide-cell"]
p, amount = np.array([0.1, 0.6, 0.6, 0.3]), np.array([20, 0.5, 1, 2])
found = each_case(p, amount)
got = f"For {p=} and {amount=}, you gave {found}."
assert np.shape(found) == (4,), f"Return a decision for each case. {got}"
assert found[0] and not found[1], f"A large amount can outweigh a small chance. {got}"
assert found[2] and not found[3], f"Only a negative can be a false alarm. {got}"
report(each_case)
print("Correct.")

# %% [markdown]
# **2.** Write `one_threshold`, the best rule for someone who knows each chance, but only the mean amount.


# %% tags=["hide-cell"]
def one_threshold(p, amount):
    """True for each case to act on, without looking at the case's own amount."""
    return p > 1 / (1 + amount.mean())


# %% tags=["check", "hide-cell"]
p, amount = np.array([0.1, 0.15, 0.22, 0.6]), np.array([13, 1, 1, 1])
found = one_threshold(p, amount)
got = f"For {p=} and {amount=}, you gave {found}."
assert np.shape(found) == (4,), f"Return a decision for each case. {got}"
assert not found[0], f"Every case gets the same threshold. {got}"
assert list(found) == [0, 0, 1, 1], f"Price every miss at the mean amount. {got}"
report(one_threshold)
print("Correct.")

# %% [markdown]
# **3.** Write `amounts_alone`, the best rule for someone who has no model. They know each amount, and the share of all cases that
# are positive.


# %% tags=["hide-cell"]
def amounts_alone(p, amount):
    """True for each case to act on, without looking at the case's own chance."""
    share = p.mean()
    return amount > (1 - share) / share


# %% tags=["check", "hide-cell"]
p, amount = np.array([0.65, 0.05, 0.05, 0.05]), np.array([2, 3.5, 4.5, 30])
found = amounts_alone(p, amount)
got = f"For {p=} and {amount=}, you gave {found}."
assert np.shape(found) == (4,), f"Return a decision for each case. {got}"
assert not found[0], f"With no model, every case has the same chance. {got}"
assert list(found) == [0, 0, 1, 1], f"Find the amount at which acting breaks even. {got}"
report(amounts_alone)
print("Correct.")

# %% [markdown]
# **4.** Compare what the three checks printed. You can pay either for a model of `p`, or for a record of each amount. Which would you
# buy at spread 0, and which at spread 2? Why?
#
# <details class="edc-solution"><summary>Show the solution</summary>
#
# At spread 0, buy the model. Every amount is the mean, so one threshold *is* the Bayes rule. The amounts alone treat every case alike,
# and save nothing.
#
# At spread 2, buy the amounts. The Bayes rule acts where the odds $p / (1 - p)$ times the amount exceed 1. In logarithms that is a sum
# of two terms, and the term that varies more from case to case settles most of the decisions. Here the logarithm of the odds has a
# standard deviation of about 1.4, and that of the amount has one of 2.
#
# </details>

# %% [markdown]
# ## What we learned


# %% tags=["remove-input"]
def span(column, spread=slice(None)):
    points = steps.loc[(slice(None), spread), [column]]
    return f"{show.span(points[column], 'z.1f')} points"


def where(savings, rule):
    rules = cost_sweep.enough(savings, margin)["rule"]
    sets = rules[rules == rule].index.get_level_values("data")
    return (
        f"{show.counted(len(sets), 'square')}, on {show.listed(sets.unique())}"
        if len(sets)
        else "no square"
    )


show.say(
    "- **Costs per example matter when the amounts vary.** At spread 0 there is nothing to add to one threshold. Using each"
    f" case's amount adds {span('each amount', 'spread 1')} at spread 1, and {span('each amount', 'spread 2')} at spread 2.\n",
    f"- **Use them when you decide.** Training on them instead changes the savings by {span('training, flexible')}"
    f" with the flexible model, and by {span('training, linear')} with the linear one. By the means, it is worth the"
    f" effort in {where(flexible, 'training on the costs')} with the first, and in {where(linear, 'training on the costs')}"
    " with the second.\n",
    f"- **Try the amounts alone first.** That rule is enough in {where(flexible, 'amounts alone')}. The wider the spread, the less"
    f" a model adds to it: {span('a model', 'spread 0')} at spread 0, and {span('a model', 'spread 2')} at spread 2.",
)

# %% [markdown]
# These amounts are made up, and known in time. For amounts that are known only afterwards, see
# [the leaderboard](stronger_baselines.ipynb#known-only-afterwards).
