# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Credit cards in Brazil
#
# **On real applications, does learning the decision beat estimating a probability first?**
#
# The PAKDD 2009 competition published applications for a retail chain's credit card, with the
# outcome of each. Class 1 defaulted, and deciding 1 means refusing. This chapter reproduces Paper A's
# Table III and Fig. 4. [The previous chapter](synthetic.ipynb) defines savings and the methods' names.
#
# > **Run it and change it.** In Jupyter, edit the cell below and run all cells. From a shell:
# > `papermill notebooks/pakdd.ipynb out.ipynb -p fn_cost "0.5 * credit_line" -p realizations 20`.
# > That takes about three minutes on two cores. [Rerunning](../book/rerunning.md) has the details.

# %% tags=["parameters"]
fp_cost = "lost_profit"  # a number, or a formula over the features and credit_line
fn_cost = "0.75 * credit_line"
tp_cost = "0"
tn_cost = "0"
realizations = None  # None: all that are shipped, or three under new settings
seed = 0
recompute = False  # True: train again, whatever is stored

# %%
import pandas as pd

from edcpaper import show
from edcpaper.data.catalogue import load
from edcpaper.experiments import claims, paper_a, scorecard
from edcpaper.experiments.cells import Results

show.check_parameters(globals())
costs = dict(fp_cost=fp_cost, fn_cost=fn_cost, tp_cost=tp_cost, tn_cost=tn_cost)
experiment = paper_a.shallow_table("pakdd", seed=seed, **costs)

# %% [markdown]
# ## What a mistake costs
#
# The paper takes its costs from Correa Bahnsen, Aouada and Ottersten (2014). An applicant's
# `credit_line` is three months' income, up to a cap, and a default loses three quarters of it.
# Refusing a good applicant costs `lost_profit`: the interest forgone, less what lending the same money
# to an average applicant would earn. [The data page](../book/data.md) has the formulas.

# %%
data = load("pakdd")
each = experiment.costs(data.columns)
amounts = pd.DataFrame(
    {"good one refused": each.fp_cost, "default accepted": each.fn_cost}
)
show.table(amounts.describe().loc["min":], "The cost of each mistake.", digits=0)

# %% tags=["remove-input"]
free = (each.fp_cost == 0).mean()
show.say(
    f"There are {len(data.positive):,} applications with {data.features.shape[1]} features, and",
    f"{100 * data.positive.mean():.2f} % default. (The paper counts 38,578 and 32, with 19.89 %; the",
    f"difference is unexplained.) Refusing a good applicant is free in {100 * free:.0f} % of the rows.",
    "There the Bayes rule refuses whatever the risk, so the costs alone can earn savings."
    if free
    else "",
)

# %% [markdown]
# ## One network, live
#
# The paper's best model for these data has only two hidden units. Here it is trained on half of the
# rows, and judged on another quarter. For comparison, "costs alone" uses no model. It pretends that every
# applicant has the *average* risk, and refuses when that makes refusing cheaper.

# %%
trial = experiment.trial(0)
train, test = trial.train, trial.test
recipe = paper_a.shallow("pakdd", 2, "linear")
model = recipe.estimator(dtype="float64", random_state=seed)
model.fit(train.features, train.positive, **vars(train.costs))
refused = model.predict(test.features)
costs_alone = test.costs.expected_stakes(train.positive.mean()) > 0
for name, decision in {"MLP(2,L)": refused, "costs alone": costs_alone}.items():
    print(f"{name}: refuses {decision.mean():.1%}, saves {test.savings(decision):.1%}")

# %% [markdown]
# The gap between those two lines is what knowing the risk adds. So judge the table below against the
# second line, and not against zero.
#
# ## Table III
#
# Each realization is one random **split** of the rows: half to train, a quarter to validate, and a quarter to
# test. The validation rows say when to stop training, and choose the hidden size.

# %%
results = Results.of(experiment, realizations, recompute=recompute)
card = scorecard.of(results)
own, sizes = scorecard.is_proposed(card), scorecard.hidden_sizes(card, results)
show.compared(card[own], "Table III, the paper's method: test savings in %.", sizes)

# %%
show.benchmarks(card[~own], "Table III, the benchmarks: test savings in %.")

# %% [markdown]
# In the paper, MLP(L) saves 30.23 %, and the best benchmark, BMR(LR), 30.17 %: a lead of 0.06 points. We let each realization's
# validation rows choose the kernel as well as the size, as a user must, and
# [compare within each split](scorecard.ipynb#the-claims).

# %%
gain = claims.gain(results)
show.say(show.gain(gain), results.advice(gain))

# %% [markdown]
# BMR has one advantage: it is told each new applicant's costs, while the network must infer them from the features.
#
# ## Fig. 4: does size matter?

# %%
by_width = results.by_width()
alt = f"Fig. 4: mean test savings over {results.splits}, by hidden units and kernel."
show.curves(by_width, "hidden units", "mean test savings (%)", alt, log=True)

# %%
caption = f"Fig. 4 in numbers: mean savings in % over {results.splits}, by hidden units."
show.table(by_width.T, caption)

# %% tags=["remove-input"]
spread = by_width.max() - by_width.min()
show.say(
    f"Size matters most to the {spread.idxmax()} kernel, whose savings span {spread.max():.1f} points",
    f"and peak at {by_width[spread.idxmax()].idxmax()} units. The other kernels span at most",
    f"{spread.nlargest(2).iloc[1]:.1f}. In the paper, the linear kernel peaks at 2 units and then",
    "declines, which the authors put down to over-fitting.",
)

# %% [markdown]
# ## What we learned

# %% tags=["remove-input"]
show.say(
    f"- For the paper's method, {scorecard.standing(card[own])}.\n- {show.gain(gain)}",
    f"\n- On the first split, the costs alone save {100 * test.savings(costs_alone):.1f} %, and the live",
    f"network {100 * test.savings(refused):.1f} %.",
)
