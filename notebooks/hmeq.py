# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Home equity loans, and deep networks
#
# **Do depth, dropout and ensembles pay on a table of 5,960 loans?**
#
# HMEQ is the one real data set where Paper A finds a hidden layer clearly worth having. A default
# loses 75 % of the loan, and a wrong refusal 15 %. This chapter reproduces Tables IV and V.
# [The synthetic problems](synthetic.ipynb) define savings and the methods' names.
#
# The loans may not be republished, so the tables come from results that ship with the package. With
# other costs, the notebook [fetches the data](../book/data.md) and retrains.
#
# > **Run it and change it.** In Jupyter, edit the cell below and run all cells. From a shell:
# > `papermill notebooks/hmeq.ipynb out.ipynb -p fn_cost "0.6 * LOAN" -p reading closest -p depths few -p realizations 10`.
# > That takes about three minutes on two cores. [Rerunning](../book/rerunning.md) has the details.

# %% tags=["parameters"]
fp_cost = "0.15 * LOAN"  # a number, or a formula over the numeric columns
fn_cost = "0.75 * LOAN"
tp_cost = "0"
tn_cost = "0"
reading = "both"  # of Table V: "written", "closest" or "both"
depths = "all"  # of Table V; "few" trains one and four layers only
realizations = None  # None: all that are shipped, or three under new settings
seed = 0
recompute = False  # True: train again, whatever is stored

# %%
import pandas as pd

from edcpaper import show
from edcpaper.experiments import claims, intervals, paper_a, scorecard
from edcpaper.experiments.cells import Results

show.check_parameters(globals())
costs = dict(fp_cost=fp_cost, fn_cost=fn_cost, tp_cost=tp_cost, tn_cost=tn_cost)
table_iv = paper_a.shallow_table("hmeq", seed=seed, **costs)
table_v = paper_a.deep_tables(reading, depths=depths, seed=seed, **costs)

# %% [markdown]
# ## Table IV: one hidden layer
#
# The splits are made as for [PAKDD](pakdd.ipynb). The hidden units are ReLUs, $\max(0, x)$, and there are up to 150. Many
# loans lack a figure, and the paper does not say what it did about that. We put zeros, for every method, because
# that choice [comes closest to its table](deviations.ipynb#missing-values). So the agreement below is partly our doing.

# %%
shallow = Results.of(table_iv, realizations, recompute=recompute)
card = scorecard.of(shallow)
own, sizes = scorecard.is_proposed(card), scorecard.hidden_sizes(card, shallow)
show.compared(card[own], "Table IV, the paper's method: test savings in %.", sizes)

# %%
show.benchmarks(card[~own], "Table IV, the benchmarks: test savings in %.")

# %% [markdown]
# Several published BMR cells sit near zero, and [look like a fault](deviations.ipynb#on-hmeq-some-bmr-cells-refuse-everyone).
# Next we let validation choose the kernel and the size, and [compare within each split](scorecard.ipynb#the-claims).

# %%
hidden = shallow.paired(shallow.best(kind="MLP") - shallow.best(kind="linear"))
gain = claims.gain(shallow)
show.say(
    f"With a hidden layer, savings are {show.difference(hidden)}.",
    show.gain(gain, "the one-layer MLP"),
    shallow.advice(hidden, gain),
)

# %% [markdown]
# ## Table V: depth, dropout and ensembles
#
# In the paper too, a forest under the Bayes rule beats one hidden layer. To catch it, the authors stack up to seven layers of
# 150 units. They train them with *dropout*, which switches units off at random, and combine five networks into an *ensemble*. `MLP(4,150,L)` has four such layers.
# An ensemble decides by the sign of its summed outputs (thresholded addition, **TA**), or by majority vote (**MVR**).
# "Individual" is the mean of the five networks taken singly.
#
# We run the table in two ways, which test on the same rows:
#
# - **As written**, the networks train on half of the rows, and stop on a quarter. To decide, they switch dropout off.
# - In the **closest reading** that we found, they train on both parts, for a number of epochs fixed beforehand. To decide, they leave dropout on,
#   and average their output over 32 random choices of units, called *masks*.
#
# The paper states the first split, and does not say how its networks decide. We came to the second reading by
# [trying changes against the published numbers](deviations.ipynb#the-gap-in-table-v). It is a fit, and does not confirm them.

# %%
deep = {n: Results.of(e, realizations, recompute=recompute) for n, e in table_v.items()}
cards = {name: scorecard.of(results) for name, results in deep.items()}
splits = show.listed(dict.fromkeys(results.splits for results in deep.values()))
by_depth = scorecard.by_depth(cards)
alt = f"Mean savings by hidden layers: ours over {splits}, and the published."
show.curves(by_depth, "hidden layers", "mean test savings (%)", alt)

# %% tags=["remove-input"]
deepest = min(t.index.max() for t in by_depth.values())
change = {
    name: t.at[deepest, "individual"] - t.at[1, "individual"]
    for name, t in by_depth.items()
}
show.say(
    f"Compare the slopes as well as the heights. From 1 layer to {deepest}, a single network's savings change by",
    f"{show.listed(f'{points:+.1f} points ({name})' for name, points in change.items())}.",
    "Switching dropout off [biases a deep network](deviations.ipynb#the-slope-how-dropout-is-switched-off), and averaging over masks does not.",
)

# %%
show.readings(cards, "Table V: test savings in %.")

# %% tags=["remove-input"]
show.say(
    *(f"**{name.capitalize()}:** {scorecard.standing(c)}." for name, c in cards.items())
)

# %% [markdown]
# What does each ingredient add? The figure measures dropout on one layer, against Table IV's `MLP(150,L)`, and ensembles on four
# layers. Our networks with dropout also [use another optimizer](deviations.ipynb#the-step-rule-under-dropout), Adam.
# The closest reading has no bar for dropout, since it trains on more rows than Table IV.

# %%
effects = pd.concat({name: claims.ingredients(shallow, r) for name, r in deep.items()})
effects.index = [": ".join(names).replace("against", "vs") for names in effects.index]
alt = "The gain in savings from each ingredient, with 95 % intervals."
show.intervals(effects, f"gain in test savings (points; {splits})", alt)

# %% [markdown]
# ## An ensemble, live
#
# The loans are not always at hand, but [the second synthetic problem](synthetic.ipynb) is. Here is the
# one-layer ensemble on it, under both rules.

# %%
trial = paper_a.shallow_table("synthetic_2", seed=seed).trial(0)
train, test = trial.train, trial.test
for rule in ("addition", "vote"):
    model = paper_a.deep(1).estimator(ensemble=rule, dtype="float64", random_state=seed)
    model.set_params(max_epochs=40)
    model.fit(train.features, train.positive, **vars(train.costs))
    saved = test.savings(model.predict(test.features))
    print(f"five networks, by {rule}: {saved:.1%} saved")

# %% [markdown]
# Both rules use the same five networks, and differ only on cases where those disagree. But when costs
# span orders of magnitude, a few such cases can decide the total.
#
# ## What we learned

# %% tags=["remove-input"]
clear = effects[effects.apply(intervals.is_clear, axis=1)]
written = deep.get("as written")  # the benchmarks, too, learn from half of the rows
show.say(
    f"- {show.gain(claims.gain(shallow, written.best()), 'the ensemble that validates best')}"
    " That is as written, and is the comparison that [the scorecard](scorecard.ipynb#the-claims) uses.\n"
    if written
    else "",
    f"- Of the {len(effects)} measured effects of dropout, depth and ensembles, the intervals rule out chance for {len(clear) or 'none'}.",
    *(
        f"For “{name}”, savings are {show.difference(row)}."
        for name, row in clear.iterrows()
    ),
    "\n- A deep network that loses savings need not be over-fitting. Under the paper's costs, most of our loss with depth comes from",
    "how dropout is switched off. With that mended, depth does little harm, but it does not pay.",
    "\n- These splits are the paper's, at random. HMEQ holds many near-copies of its good loans, which flatters flexible models and rewards extra",
    "training rows. [When a split flatters](when_a_split_flatters.ipynb) measures by how much.",
)
