# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When a split flatters
#
# > **This chapter is ours.** Both papers split their rows at random.
#
# **A model saves 80 % on its test rows. Will it save as much on next month's cases?**
#
# Only if the test rows were as new to it as next month's cases will be. A split at random can break that promise in two ways. It can put
# one case on both sides, and it can let the model learn from the future.
#
# > **Run it and change it.** In Jupyter, edit the cell below and run all cells. From a shell:
# > `papermill notebooks/when_a_split_flatters.ipynb out.ipynb -p realizations 10`.
# > [Rerunning](../book/rerunning.md) has the details.

# %% tags=["parameters"]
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
import pandas as pd

from edcpaper import show
from edcpaper.benchmark import split_study

show.check_parameters(globals())

# %% [markdown]
# ## One case on both sides
#
# Most of HMEQ's good loans are slightly changed copies of each other, as the TabArena project first reported. We call a loan and its
# copies a *family*. Split at random, nearly every such loan in the test rows has a relative in the training rows. A flexible model then
# need not judge the loan. It need only recognise it.
#
# So we split HMEQ twice: at random, and in whole families. The methods are four of [the leaderboard's](stronger_baselines.ipynb#the-field).
# The *blend* and the forest are flexible. Logistic regression is our control, because it is too stiff to remember much. *Savings* are the
# share of the cost that a method avoids, and a *point* is one percentage point of them.

# %%
loans = split_study.models("hmeq", realizations, seed)
means = split_study.means(loans)
show.table(
    means,
    f"HMEQ: mean test savings in %, over {loans['by family'].splits} of each kind.",
    1,
)

# %% tags=["remove-input"]
flattered, fair = map(split_study.lead_over_control, loans.values())
blend = means.loc["blend + BMR"]
show.say(
    f"The blend saves {blend['at random']:.0f} % at random, and {blend['by family']:.0f} % on new families.",
    f"Beside the control's, its savings are {show.difference(flattered)} at random. By family they are {show.difference(fair)}.",
    loans["by family"].advice(fair),
    "\n\nEven the control can lose: rows that come in families teach it less than as many different loans would, and with relatives in"
    " the test rows that does not show. But a split does more than raise every score. It sets the gaps between the methods.",
)

# %% [markdown]
# ## Learning from the future
#
# A hotel decides today on guests who arrive later. Split at random, a model learns from the very weeks that it is tested on, and even from
# other rooms of the same party. Split by date, it learns from the earliest half of the arrivals, and is tested on about the last quarter.

# %%
rooms = split_study.models("hotel", realizations, seed)
means = split_study.means(rooms)
show.table(
    means,
    f"Hotel Bookings: mean test savings in %, over {rooms['by date'].splits} of each kind.",
    1,
)

# %% tags=["remove-input"]
flattered, fair = map(split_study.lead_over_control, rooms.values())
show.say(
    f"Beside the control's, the blend's savings are {show.difference(flattered)} at random. By date they are {show.difference(fair)}."
)

# %% [markdown]
# Read this table with care. The last months have more cancellations than the earlier ones, so the two columns are shares of different
# bills. Compare the methods within a column, and take the second as the one that a hotel could have had.
#
# ## Do depth and ensembles still pay?
#
# Paper A's [Table V](hmeq.ipynb#table-v-depth-dropout-and-ensembles) is measured on HMEQ, at random. It concludes that more layers help, and
# that an ensemble of five networks helps further. A larger model can also remember more. So here are its networks under both splits,
# trained on half of the rows and deciding by [their mean output over dropout masks](deviations.ipynb#the-gap-in-table-v).

# %% tags=["hide-input"]
networks = split_study.depths(realizations, seed)
panels = {way: split_study.by_depth(results) for way, results in networks.items()}
label = f"mean test savings (%), over {networks['by family'].splits}"
alt = "Savings against depth, for one network and for five, with HMEQ split at random and by family."
show.curves(panels, "hidden layers", label, alt)

# %% tags=["remove-input"]
flattered, fair = map(split_study.effects, networks.values())
drop = (panels["at random"] - panels["by family"]).stack()
largest = max(abs(each["difference"]) for each in [*flattered.values(), *fair.values()])
show.say(
    f"- **The level.** On new families, these networks save {show.span(drop)} points less.\n",
    f"- **Depth.** With seven layers in place of one, a network's savings are {show.difference(flattered['depth'])} at random. By family they"
    f" are {show.difference(fair['depth'])}.\n",
    f"- **Ensembles.** With five networks in place of one, savings over the three depths are {show.difference(flattered['an ensemble'])} at"
    f" random. By family they are {show.difference(fair['an ensemble'])}.\n\n",
    f"The split is worth at least {drop.min():.1f} points. The largest of these four effects is {largest:.1f}.",
    networks["by family"].advice(*fair.values()),
)

# %% [markdown]
# The schedules were chosen on random splits, so others might do better on new families. None of this is a slip of the authors': the copies
# were reported years later. [Our reproduction](hmeq.ipynb) keeps their split, since it asks whether their numbers can be had again.
#
# ## Check your own table
#
# 1. **Is there a date?** Test on the latest rows.
# 2. **Can one customer have several rows?** Keep each customer on one side, and pass the same column to `fit` as `groups`.
# 3. **Was anything copied?** Oversample after the split, never before. Then look for the copies that nobody told you of.
#
# [The report](../book/report.md#parameters) and [`compare`](../book/benchmark.md#your-own-table) take a date or a customer as `split_by`,
# and look for families by themselves. `find_families` is that search. Here it meets German Credit, first as it is, and then as if it had
# been exported twice.

# %%
from edcpaper.benchmark.screening.families import find_families
from edcpaper.data.catalogue import load

credit = load("german")
twice = pd.concat([credit.features, credit.features], ignore_index=True)
bad = [*credit.positive, *credit.positive]
families = find_families(twice, bad)

print("as it is:", find_families(credit.features, credit.positive))
print("exported twice:", len(set(families)), "families in", len(twice), "rows")

# %% [markdown]
# The families go straight into any of scikit-learn's splits by group. A forest shows what they are worth.

# %%
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict

from edcpaper import savings

inputs, amount = pd.get_dummies(twice), twice["amount"]
forest = RandomForestClassifier(50, random_state=seed)
folds = {
    "at random": KFold(4, shuffle=True, random_state=seed).split(inputs),
    "by family": GroupKFold(4, shuffle=True, random_state=seed).split(
        inputs, groups=families
    ),
}
for way, cv in folds.items():
    chance = cross_val_predict(forest, inputs, bad, cv=cv, method="predict_proba")[:, 1]
    refused = chance > 1 / 6  # the Bayes threshold, where a miss costs five false alarms
    saved = savings(bad, refused, fp_cost=0.15 * amount, fn_cost=0.75 * amount)
    print(f"{way}: saves {saved:.0%}")

# %% [markdown]
# ### How families are found
#
# Likeness is not enough. Telco has thousands of customers on the same plan, and each leaves or stays on her own. So there are two steps.
#
# 1. **Find twins, from the features alone.** Two rows are twins if they agree more closely than chance would make any two rows agree. A
#    shared rare value counts for more than a common one, and a column that differs, such as the month of a snapshot, counts for nothing.
# 2. **Ask whether twins share their outcome** beyond what a model explains, and beyond what a similar stranger shares. If they do, each
#    chain of twins is a family. If not, the answer is `None`.
#
# It can miss copies that were changed by a tenth or more of each column's spread, or that keep only a column or two. It breaks up a family of
# more than 200 different rows, or of more than a twentieth of the table. And it joins a few strangers, which makes a test slightly harder. A
# real identifier is better, where you have one.

# %% [markdown]
# ## Exercises
#
# `edcpaper notebooks homework --exercises` writes these as [a sheet without the solutions](../book/course.md#homework).

# %% [markdown]
# Here are 300 made-up customers, each seen four times. Whether a customer leaves is a toss of a coin, so no model can predict it.
# `accuracy` tests a model that only remembers: it answers with the outcome of the nearest training row.

# %%
import numpy as np
from sklearn.neighbors import KNeighborsClassifier

stream = np.random.default_rng(0)
customer = stream.permutation(np.repeat(np.arange(300), 4))
X = stream.normal(size=(300, 5))[customer] + stream.normal(0, 0.01, (1200, 5))
y = (stream.random(300) < 0.5)[customer]


def accuracy(test):
    """The share of the rows in the mask `test` that their nearest other row gets right."""
    return KNeighborsClassifier(1).fit(X[~test], y[~test]).score(X[test], y[test])


print(f"at random: {accuracy(stream.random(1200) < 0.25):.0%} right")

# %% [markdown]
# **1.** Every family has `size` rows, and each row is drawn for training with the chance `share`, whatever happens to the others. Write
# `chance_of_relative`, the chance that a test row has at least one relative among the training rows.


# %% tags=["hide-cell"]
def chance_of_relative(size, share):
    """The chance that a test row has a relative in training, after a split at random."""
    return 1 - (1 - share) ** (size - 1)


# %% tags=["check", "hide-cell"]
found = chance_of_relative(1, 0.75)
assert np.isclose(found, 0), (
    f"A row is not its own relative, so one alone has none. Got {found}."
)
found = chance_of_relative(2, 0.75)
assert np.isclose(found, 0.75), (
    f"One relative is in training with the chance 0.75. Got {found}."
)
found = chance_of_relative(3, 0.5)
assert np.isclose(found, 0.75), (
    f"Two relatives both miss training one time in four. Got {found}."
)
print(f"Correct. For our customers it is {chance_of_relative(4, 0.75):.0%}.")

# %% [markdown]
# **2.** Write `by_group`, which draws about `share` of the groups and holds out all of their rows. What accuracy do you expect?


# %% tags=["hide-cell"]
def by_group(groups, share, stream):
    """A mask of the test rows. `groups` names each row's group, and `stream` is a NumPy generator."""
    names = stream.permutation(np.unique(groups))
    return np.isin(groups, names[: round(share * len(names))])


# %% tags=["check", "hide-cell"]
test = np.asarray(by_group(customer, 0.25, np.random.default_rng(1)))
both = set(customer[test]) & set(customer[~test])
assert not both, f"{len(both)} customers are on both sides. Draw groups, not rows."
assert 0.15 < test.mean() < 0.35, (
    f"The mask should hold about a quarter, not {test.mean():.0%}."
)
print(f"Correct. By customer: {accuracy(test):.0%} right.")

# %% [markdown]
# **3.** Write `by_date`, which holds out about the latest `share` of the rows. The rows are in no order, and one date must not be on both sides.


# %% tags=["hide-cell"]
def by_date(dates, share):
    """A mask of the test rows. `dates` has a number for each row, which grows with time."""
    return dates > np.quantile(dates, 1 - share)


# %% tags=["check", "hide-cell"]
month = np.random.default_rng(2).integers(1, 25, 1200)
test = np.asarray(by_date(month, 0.25))
assert 0.15 < test.mean() < 0.35, (
    f"The mask should hold about a quarter, not {test.mean():.0%}."
)
first, last = month[test].min(), month[~test].max()
assert first > last, (
    f"Testing starts in month {first}, but training goes on to month {last}."
)
print(f"Correct. By date: {accuracy(test):.0%} right.")

# %% [markdown]
# <details class="edc-solution"><summary>Show the discussion</summary>
#
# By customer, memory does no better than the coin. By date it is still almost always right, because the same customers come back with the
# same outcome. That is a leak here, where each row already records whether its customer will ever leave. A split by date guards against the
# future, and not against copies. Ask which cases the model will meet: new customers, later months, or both.
#
# </details>
