# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Two problems with a known answer
#
# **When the best possible rule is known, how close does the method come?**
#
# Paper A begins with two Gaussian problems in the plane. In both, the classes are equally likely and a
# false alarm costs 1. A missed positive costs $e^{x_1}$: from a fraction of a false alarm to many
# thousands of them. This chapter reproduces Figs 2 and 3 and Tables I and II.
#
# Every result is in **savings**: the share of the cost that a rule avoids, compared with the cheaper of
# "always decide 0" and "always decide 1". A **point** is one percentage point of savings.
#
# > **Run it and change it.** In Jupyter, edit the cell below and run all cells. From a shell:
# > `papermill notebooks/synthetic.ipynb out.ipynb -p fn_cost "exp(x1 / 2)" -p realizations 20`.
# > That takes three or four minutes on two cores. [Rerunning](../book/rerunning.md) has the details.

# %% tags=["parameters"]
fp_cost = "1"  # a number, or a formula over x1 and x2
fn_cost = "exp(x1)"
tp_cost = "0"
tn_cost = "0"
realizations = None  # None: all that are shipped, or three under new settings
seed = 0
recompute = False  # True: train again, whatever is stored

# %%
import pandas as pd

from edcpaper import show
from edcpaper.data.synthetic import PROBLEMS, grid
from edcpaper.experiments import claims, paper_a, scorecard
from edcpaper.experiments.cells import Results

show.check_parameters(globals())
costs = dict(fp_cost=fp_cost, fn_cost=fn_cost, tp_cost=tp_cost, tn_cost=tn_cost)
experiments = {name: paper_a.shallow_table(name, seed=seed, **costs) for name in PROBLEMS}

# %% [markdown]
# ## The limit
#
# | | class 0 | class 1 |
# | --- | --- | --- |
# | first problem | mean (0, 0), variances (4, 4) | mean (6, 0), variances (4, 8) |
# | second problem | means (1, 4) and (1, −4), variances (2, 2) | mean (4, 0), variances (2, 4) |
#
# We know these densities, so we know [the Bayes rule (3)](bayes_decisions.ipynb) exactly. Summing its
# cost over a fine grid gives its savings. No method can exceed that limit in the long run.

# %%
points, limit = grid(), {}
for name, experiment in experiments.items():
    limit[name] = 100 * PROBLEMS[name].savings(points, experiment.costs(points))
published = {"synthetic_1": 75.95, "synthetic_2": 66.3}
show.table(pd.DataFrame({"ours": limit, "published": published}), "Bayes savings in %.")

# %% [markdown]
# The published limits are for the paper's costs. It does not say how it found them; a simulation would
# explain a gap of a few tenths.
#
# ## Watching it learn
#
# The next cell trains two models by the paper's method, with its linear [kernel](parzen_risk.ipynb), L.
# `Lin(L)` is a linear model. `MLP(25,L)` is a multilayer perceptron: a network with one hidden layer, here of 25
# tanh units. Neither is told the densities, and neither sees a cost when it decides.


# %%
def learn_and_draw(name, figure):
    problem, experiment = PROBLEMS[name], experiments[name]
    train, window = experiment.trial(0).train, grid((-6, 12), (-9, 9), 201)
    stakes = experiment.costs(window).expected_stakes(problem.posterior(window))
    lines = {"Bayes boundary": stakes}
    for width in (25, 0):
        method = paper_a.shallow(name, width, "linear")
        model = method.estimator(dtype="float64", random_state=seed)
        model.fit(train.features, train.positive, **vars(train.costs))
        saved = problem.savings(points, experiment.costs(points), model.predict(points))
        print(
            f"{method.name} saves {100 * saved:.1f} %; the limit is {limit[name]:.1f} %."
        )
        lines[method.name] = model.decision_function(window)
    alt = (
        f"Fig. {figure}: cases of both classes, the Bayes boundary and two learned ones."
    )
    return show.boundaries(train.features[:500], train.positive[:500], window, lines, alt)


learn_and_draw("synthetic_1", 2)

# %% [markdown]
# **Fig. 2.** A learned boundary has to be right only where there are cases. Far from both clouds it is
# free to wander. At these costs that loses almost nothing; with steeper ones [it can lose everything](playground.ipynb).

# %%
learn_and_draw("synthetic_2", 3)

# %% [markdown]
# **Fig. 3.** Class 0 now has two clouds. To follow a boundary that bends between them, a model needs a
# hidden layer. In [the playground](playground.ipynb) you can watch the bend form.
#
# ## Table I: the first problem
#
# One fit is an anecdote, so the paper repeats it. Each repeat, called a **realization** or a **split**, draws 2,667 training,
# 1,333 validation and 100,000 test cases, and trains every method on them. The letter after `Lin` or `MLP`
# is the kernel: Gaussian, uniform, linear, triangle or absolute value. Each realization chooses the MLP's
# hidden size (2, 4, 10, 25 or 50) on its validation cases.
#
# A result *agrees* with the paper if it is within 1.5 points of the published one, or within sampling error.

# %%
first = Results.of(experiments["synthetic_1"], realizations, recompute=recompute)
card = scorecard.of(first)
own, sizes = scorecard.is_proposed(card), scorecard.hidden_sizes(card, first)
show.compared(card[own], "Table I, the paper's method: test savings in %.", sizes)

# %% [markdown]
# The paper compares its method with 24 **benchmarks**, built from these parts:
#
# | Name | Meaning |
# | --- | --- |
# | LR, RF | Logistic regression and a random forest. They know nothing of costs. |
# | CSLR, CSDT | A logistic regression and a decision tree that are trained to lower the cost. |
# | BMR(…) | Bayes minimum risk: it turns one of those four models' scores into probabilities, then applies the Bayes rule. It needs each new case's costs. |
# | + OS | Trained after over-sampling, which repeats the cases whose errors cost most. |
# | + RS | Trained after rejection sampling, which drops cheap cases at random. It has nothing to do with Paper B. |

# %%
show.benchmarks(card[~own], "Table I, the benchmarks: test savings in %.")

# %% [markdown]
# To compare the network with them, we take the **best benchmark**, the one with the highest mean, and subtract
# its savings from the network's within each realization. [The scorecard](scorecard.ipynb#the-claims) explains the interval.


# %% tags=["remove-input"]
def summary(results):
    linear, mlps = results.savings(kind="linear").mean(), scorecard.of(results)[own]
    top, gain = mlps.loc[mlps["mean"].idxmax()], claims.gain(results)
    return show.say(
        f"In Table {top['table']}, the best of the paper's models is {top['method']}, with {top['mean']:.2f} %, and the best",
        f"linear one is {linear.idxmax()}, with {linear.max():.2f} %. But we know that only from the test cases.",
        "A user must choose the kernel on the validation cases, and sometimes chooses wrongly. The MLP",
        f"chosen in that way saves {results.best(kind='MLP').mean():.2f} %.",
        show.gain(gain, "that MLP"),
        results.advice(gain),
    )


summary(first)

# %% [markdown]
# A lead of under a point can turn on a detail, such as how BMR gets its probabilities: see
# [the leaderboard](stronger_baselines.ipynb).
#
# ## Table II: the second problem

# %%
second = Results.of(experiments["synthetic_2"], realizations, recompute=recompute)
card = scorecard.of(second)
sizes = scorecard.hidden_sizes(card, second)
show.compared(card[own], "Table II, the paper's method: test savings in %.", sizes)

# %%
show.benchmarks(card[~own], "Table II, the benchmarks: test savings in %.")

# %% tags=["remove-input"]
summary(second)

# %% [markdown]
# Read the rejection-sampled column with care. Under the paper's costs, a negative is so much cheaper
# than the dearest positives that a sample often holds none. We draw again until both classes appear;
# the paper does not say what it did.
#
# On these two problems, LR and CSDT follow [the software that the paper used](deviations.ipynb#the-software-behind-lr-and-csdt),
# because today's versions do worse. Many published cells of CSLR and BMR(RF) are far under ours, and
# [probably reflect faults](deviations.ipynb#why-some-published-benchmarks-are-so-low).
#
# ## What we learned

# %% tags=["remove-input"]
mlp, linear = (
    [r.best(kind=k).mean() for r in (first, second)] for k in ("MLP", "linear")
)
show.say(
    f"- The MLP chosen on validation cases comes within {abs(limit['synthetic_1'] - mlp[0]):.2f} and",
    f"{abs(limit['synthetic_2'] - mlp[1]):.2f} points of the two limits, without seeing a cost when it decides.",
    f"\n- Over the linear model chosen in the same way, a hidden layer changes savings by {mlp[0] - linear[0]:+.2f} points on",
    f"the first problem and {mlp[1] - linear[1]:+.2f} on the second.",
    "\n- Real data have no known limit. [The next chapter](pakdd.ipynb) turns to loans.",
)
