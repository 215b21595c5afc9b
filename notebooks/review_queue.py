# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Accept, refuse or review
#
# > **This chapter is ours.** It joins the two papers, and neither proposes it.
#
# **A credit desk can accept, refuse, or pay someone to look closer. Which cases deserve the look?**
#
# Paper A has a cost for each case, and no third action. Paper B has a third action, and one cost for each class. A real
# desk has both. This chapter extends Paper A's method to any number of actions, and tests it against both papers,
# and against the simpler way: estimate the chance of a bad case, and take the action that then costs least.
#
# > **Run it and change it.** In Jupyter, edit the cell below and run all cells. From a shell:
# > `papermill notebooks/review_queue.ipynb out.ipynb -p review_fee 50`.
# > That trains six methods on ten splits, in about three minutes on two cores.
# > [Rerunning](../book/rerunning.md) has the details.

# %% tags=["parameters"]
data = "pakdd"  # the real data set: pakdd or hmeq
review_fee = None  # None: the book's value for that data set
review_share = None  # of what a missed bad case would cost
catch_rate = None  # the share of bad cases that a review catches
fp_cost = None  # None: the data set's own; else a number, or a formula over its columns
fn_cost = None
realizations = None  # how many splits. None: all that are stored, or 10 if none are
seed = 0
recompute = False  # True: train again, whatever is stored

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
import numpy as np
import pandas as pd
import torch

from edcpaper import BayesRiskLoss, CheapestActionClassifier, show
from edcpaper.benchmark import review_queue
from edcpaper.data.synthetic import PROBLEMS, grid
from edcpaper.experiments import intervals

show.check_parameters(globals())
terms = review_queue.terms(data, fee=review_fee, share=review_share, catch=catch_rate)

# %% [markdown]
# ## One loan, three actions
#
# A loan is either good or bad. Accepting a bad one loses 750, say, and refusing a good one loses 150 of profit. A
# **review** costs 40. It clears every good loan, and catches 80 % of the bad ones. The rest slip through, and are
# accepted. If the loan is bad with chance $p$, the three actions have these expected costs:

# %%
p = np.linspace(0, 1, 1001)
lines = {"accept": 750 * p, "refuse": 150 * (1 - p), "review": 40 + 0.2 * 750 * p}
alt = "Three lines of expected cost. A review is the cheapest in a band of low chances."
show.cost_lines(pd.DataFrame(lines, p), "p, the chance that the loan is bad", alt)

# %% [markdown]
# This is [Paper B's picture](reject_option.ipynb#the-catch), but the band lies well below $p = 1/2$. And every loan has
# a picture of its own. For a loan a tenth of the size, the same fee is never worth paying. So no single band suits
# all the cases.
#
# ## The Bayes rule for any number of actions
#
# Let $c_a$ be what action $a$ turns out to cost on a case. That depends on the case's class, which we do not know when
# we decide. As [before](bayes_decisions.ipynb#the-best-rule), the best rule takes the lowest expected cost, case by case:
#
# $$
# a^*(\mathbf{x}) = \arg\min_a E[c_a \mid \mathbf{x}].
# $$
#
# An action is the cheapest exactly when it is cheaper than each other one. So it is enough to settle each **pair** of
# actions, $a$ and $b$. Call $s = c_a - c_b$ the pair's **stake**: what $b$ saves over $a$. On a training case we know it.
# Its sign says which action was right, and its size says what the other would have lost. That is a label and a cost, just
# what [Paper A's loss](parzen_risk.ipynb#the-loss) needs. With $L$ cases, and a network whose output $z$ is above zero
# for $b$, the loss is
#
# $$
# J_{ab}(\mathbf{w}) = \frac1L \sum_n \lvert s_n \rvert\; K_1\big({-\operatorname{sign}(s_n)}\, z_n\big).
# $$
#
# `CheapestActionClassifier` trains one such network for each pair, and picks the action that wins all its pairs. The
# networks may disagree, so that every action loses a pair. It then picks the action whose worst defeat is the narrowest. With
# plain labels and costs of 0 and 1, it is the multiclass classifier that Paper A leaves for future work.
#
# The reduction to pairs is not new. It is the cost-sensitive one-versus-one method of
# [Lin (2014)](https://proceedings.mlr.press/v39/lin14.html), a relative of the weighted all-pairs reduction of Beygelzimer and
# others (2005). We add only Paper A's network, as the learner for each pair. Papers A and B are both special cases.
#
# **Two actions give Paper A's Eq. (20).** Let $a$ be to accept and $b$ to refuse. The stake of a bad case is $c_1$, the
# cost of a miss. That of a good case is $-c_0$, minus the cost of a false alarm. Split the sum by class:
#
# $$
# \begin{aligned}
# J_{ab} = {} & \sum_{\text{good}} \frac{c_0}{L}\, K_1(z_n) \cr
# & + \sum_{\text{bad}} \frac{c_1}{L}\, K_1(-z_n).
# \end{aligned}
# $$
#
# That is (20), because $K_1(z) = 1 - K_0(-z)$. A check on fifty made-up cases, with the linear kernel:

# %%
y, before_tanh, c0, c1 = torch.tensor(np.random.default_rng(seed).random((4, 50)))
bad, z = y > 0.5, before_tanh.tanh()
s = torch.where(bad, c1, -c0)
pair = (s.abs() * (1 - s.sign() * z) ** 2 / 4).mean()
eq_20 = BayesRiskLoss("linear")(before_tanh, bad.double(), fp_cost=c0, fn_cost=c1)
assert torch.isclose(pair, eq_20)
print(f"the pair's loss {pair:.6f}, Eq. (20) {eq_20:.6f}")

# %% [markdown]
# **Constant costs give Paper B's problem.** Let an error cost $m_0$, and a review $r_p$ for a bad case and $r_n$ for a good
# one. What a review is expected to save, over accepting and over refusing, is
#
# $$
# \begin{aligned}
# & m_0\, p - r_p\, p - r_n (1 - p) \cr
# & \quad = (m_0 + r_n - r_p)\, p - r_n, \cr
# & m_0 (1 - p) - r_p\, p - r_n (1 - p) \cr
# & \quad = m_0 - r_n - (m_0 - r_n + r_p)\, p.
# \end{aligned}
# $$
#
# The review wins both its pairs where both are above zero. That is [the ideal reject band](reject_option.ipynb#the-catch):
#
# $$
# \frac{r_n}{m_0 + r_n - r_p} < p < \frac{m_0 - r_n}{m_0 - r_n + r_p}.
# $$
#
# ## Where the optimum is known
#
# Take [the second synthetic problem](synthetic.ipynb), with class 1 as the bad cases. Add a review that costs 0.3 and catches
# 98 % of them. In place of labels, the model learns from a table of what each action would have cost on each case.

# %%
synthetic = review_queue.review_table("synthetic_2", seed=seed)
review, train = review_queue.REVIEWS["synthetic_2"], synthetic.trial(0).train
bills = review.costs(train.costs, train.positive)
model = CheapestActionClassifier(dtype="float64", random_state=seed)
model.fit(train.features, bills)
show.table(bills.head(4), "What each action costs on the first four training cases.")

# %% [markdown]
# Here the true chances are known, so we can draw where a review really is the cheapest action, beside where the model
# asks for one.

# %%
window = grid((-4, 10), (-8, 8), 201)
expected = review.costs(
    synthetic.costs(window), PROBLEMS["synthetic_2"].posterior(window)
)
saved = expected[["accept", "refuse"]].min(axis=1) - expected["review"]
regions = {"ideal review region": saved.to_numpy()}
regions["learned review region"] = model.decision_function(window)[:, 2]
alt = "Two classes, and the band between them in which a review is cheapest."
show.boundaries(train.features[:500], train.positive[:500], window, regions, alt)

# %% [markdown]
# Cases left of the band are accepted, those right of it are refused, and those inside are reviewed. Now repeat that on
# fresh samples, against the alternatives:
#
# - **Paper A's** network can only accept or refuse.
# - **Paper B's** rule reviews a band around an SVM's boundary, and fits the band to each training case's costs. Its SVM is
#   plain or weighted by class, whichever costs less on separate validation cases.
# - The **two-step** rules estimate $p$, and then take the lowest of the three lines. They estimate it by logistic regression,
#   by boosted trees, or by [the blend](../book/library.md#probabilities-first-then-the-cheaper-decision) of
#   `MinimumRiskClassifier`. All three are calibrated by cross-validation. The trees have [the leaderboard's settings](stronger_baselines.ipynb#the-field):
#   the validation cases stop them, and choose their size. Unlike the others, these three are told the costs of every new case.
#
# The *exact optimum* is the Bayes rule, with the true chances.
# The SVM and the logistic model get [the same prepared inputs](stronger_baselines.ipynb) as the networks, so their boundaries
# can bend too. In the tables, *mean* and *sd* describe the cost of a test case, and *reviewed* is a share of the cases. The
# *difference* is from the first row, and *low* and *high* are the ends of its 95 % interval.

# %%
exact = review_queue.contest(synthetic, realizations, recompute)
show.table(
    exact.costs, f"{exact.title}, over {show.counted(exact.realizations, 'sample')}.", 3
)

# %% tags=["remove-input"]
excess = {name: exact.excess(name, review_queue.OPTIMUM) for name in exact.costs.index}
show.say(
    f"The networks cost {excess[review_queue.OURS]:.1f} % more than the optimum, and the two-step rule with the blend",
    f"{excess[review_queue.BLEND]:.1f} % more. Without a review the excess is",
    f"{excess[review_queue.PAPER_A]:.0f} %, and with Paper B's rule {excess[review_queue.PAPER_B]:.0f} %: its band follows the SVM's score,",
    "which knows nothing of a case's own stake.",
)

# %% [markdown]
# ## On real applications
#
# [PAKDD](pakdd.ipynb) holds applications for credit cards, and [HMEQ](hmeq.ipynb) home-equity loans. Neither records any
# reviews, so **the terms of a review are our assumptions**. HMEQ holds families of near-copies, so each family stays on one
# side of a split, and every method but Paper B's is told the families.

# %%
costs = {"fp_cost": fp_cost, "fn_cost": fn_cost}
experiment = review_queue.review_table(data, terms, seed=seed, **costs)
real = review_queue.contest(experiment, realizations, recompute)
show.table(real.costs, f"{real.title}, over {show.counted(real.realizations)}.")

# %% tags=["remove-input"]
against = {name: show.difference(row, unit="") for name, row in real.costs.iterrows()}
show.say(
    f"Here a review costs {terms.fee:g} plus {100 * terms.share:g} % of the possible loss, clears every good case, and",
    f"catches {100 * terms.catch:g} % of the bad ones. Compared with `CheapestActionClassifier`, the cost per case is:\n",
    f"- for Paper A's method, {against[review_queue.PAPER_A]};\n",
    f"- for Paper B's method, {against[review_queue.PAPER_B]};\n",
    f"- for the two-step rule with the blend, {against[review_queue.BLEND]}.\n\n",
    real.advice(review_queue.PAPER_A, review_queue.PAPER_B, review_queue.BLEND),
)

# %% [markdown]
# One data set can flatter a method, so here is the other, always under the book's own terms.

# %%
[other] = {"pakdd", "hmeq"} - {data}
second = review_queue.contest(review_queue.review_table(other))
usual = review_queue.REVIEWS[other]
caption = f"A review costs {usual.fee:g} plus {100 * usual.share:g} % of the loss,"
caption += f" and catches {100 * usual.catch:g} % of the bad cases."
show.table(
    second.costs, f"{second.title}, over {show.counted(second.realizations)}. {caption}"
)

# %% [markdown]
# [A random split flatters HMEQ](when_a_split_flatters.ipynb), and it flatters some methods more than others. These are the mean
# costs under both splits, on the book's own terms.

# %%
protocols = {"by family": "groups", "at random": "random"}
hmeq = {
    name: review_queue.contest(review_queue.review_table("hmeq", protocol=protocol))
    for name, protocol in protocols.items()
}
means = pd.DataFrame({name: contest.costs["mean"] for name, contest in hmeq.items()})
means["lower at random (%)"] = 100 * (1 - means["at random"] / means["by family"])
splits = show.counted(hmeq["by family"].realizations)
show.table(means, f"HMEQ: the mean cost of a test case, over {splits} of each kind.", 1)

# %% tags=["remove-input"]
lead = {
    name: -each.excess(review_queue.BLEND, review_queue.OURS)
    for name, each in hmeq.items()
}
show.say(
    f"At random, the blend seems to cost {lead['at random']:.0f} % less than the networks. By family, where remembering",
    f"a loan earns nothing, it costs {lead['by family']:.0f} % less.",
)

# %% [markdown]
# ## When staff are scarce
#
# Suppose that only a share of the cases can be reviewed: the desk's **capacity**. The reviews should then go where they save
# most money, so the model must say *how much* a review saves, and not only whether. Its outputs nearly do. With the linear
# kernel, [a pair's best output](parzen_risk.ipynb#does-it-find-the-bayes-rule) is
#
# $$
# z = \frac{E[s \mid \mathbf{x}]}{E[\lvert s \rvert \mid \mathbf{x}]}.
# $$
#
# The numerator is the money that we want. So the model also estimates the denominator, and its method `worth` multiplies
# the two. `predict(X, capacity={"review": 0.1})` reviews at most a tenth of the cases, those of the highest worth. A two-step
# rule reads the worth off its three lines. Neither paper's method says what a review is worth, so the figure leaves them out.

# %%
panels = {exact.title: exact.curves, real.title: real.curves}
alt = "Mean cost against review capacity. It falls quickly, and then levels off."
show.curves(panels, "review capacity (%)", "cost (% of networks, no review)", alt)

# %% tags=["remove-input"]
fall = 100 - real.curves[review_queue.OURS]
show.say(
    f"The curves are means over {show.counted(exact.realizations, 'sample')} and {show.counted(real.realizations)}.",
    f"On {real.title}, a capacity of 5 % lowers the networks' cost by {fall[5]:.1f} %, and a capacity of 40 % lowers it by",
    f"{fall.iloc[-1]:.1f} %. A curve goes flat once every review that pays is made.",
)

# %% [markdown]
# ## What we learned


# %% tags=["remove-input"]
def standing(contest):
    papers = contest.costs.loc[[review_queue.PAPER_A, review_queue.PAPER_B]]
    how_many = ("neither", "one", "both")
    cheaper = how_many[(papers["difference"] > 0).sum()]
    confirmed = (
        f", and the 95 % interval confirms that for {how_many[(papers['low'] > 0).sum()]}"
    )
    if contest.realizations == 1:
        confirmed = ", on the one split"
    gap = contest.excess(review_queue.BLEND, review_queue.OURS)
    verdict = f"which {show.counted(contest.realizations)} cannot tell from chance"
    if intervals.is_clear(contest.costs.loc[review_queue.BLEND]):
        verdict = "with an interval that excludes zero"
    return (
        f"- On {contest.title} they cost less than {cheaper} of the papers' methods{confirmed}."
        f" The two-step rule with the blend costs {abs(gap):.1f} % {'more' if gap > 0 else 'less'} than they do,"
        f" {verdict}.\n"
    )


show.say(
    "- Any number of actions reduces to Paper A's problem on each pair. The networks then decide without the costs.\n",
    f"- They cost {excess[review_queue.OURS]:.1f} % more than the optimum, where that is known.\n",
    standing(real),
    standing(second),
    "- The two-step rule needs one probability for [any list of actions](../book/library.md#any-list-of-actions), and no new",
    "fit when a price changes. Give [`your_data`](your_data.ipynb) a `review_cost` to try it on your own file.",
)

# %% [markdown]
# ## Exercises
#
# `edcpaper notebooks homework --exercises` writes these as [a sheet without the solutions](../book/course.md#homework).

# %% [markdown]
# A loan is bad with chance $p$. Accepting a bad one costs `loss`, and refusing a good one costs `profit`. The right
# decision is free. A review costs `fee`. It clears every good loan, and catches the share `catch` of the bad ones; the other bad
# ones are accepted.

# %%
import numpy as np

# %% [markdown]
# **1.** Write `review_worth`, what a review of a loan is expected to save, after its fee. It should work on arrays too.


# %% tags=["hide-cell"]
def review_worth(p, loss, profit, fee, catch):
    """What a review saves over deciding without one. Negative where it does not pay."""
    unaided = np.minimum(p * loss, (1 - p) * profit)
    return unaided - fee - (1 - catch) * p * loss


# %% tags=["check", "hide-cell"]
found = review_worth(0.1, 750, 150, 40, 1.0)
assert np.isclose(found, 35), (
    f"A perfect review saves 75 here, less its fee. Got {found}."
)
found = review_worth(0.1, 750, 150, 40, 0.8)
assert np.isclose(found, 20), (
    f"The bad loans that slip through still cost. Got {found}, not 20."
)
found = review_worth(np.array([0.1, 0.9]), 750, 150, 40, 0.8)
assert np.allclose(found, [20, -160]), f"At p = 0.9 you would refuse anyway. Got {found}."
print("Correct.")

# %% [markdown]
# **2.** A review pays for $p$ in a band. Write `review_band`, which gives its two ends. With `loss` 750, `profit` 150 and `catch`
# 0.8, at what fee does the band vanish, and at which $p$?


# %% tags=["hide-cell"]
def review_band(loss, profit, fee, catch):
    """The lowest and the highest p at which a review pays, for a fee at which some do."""
    low = fee / (catch * loss)
    high = (profit - fee) / (profit + (1 - catch) * loss)
    return low, high


# %% tags=["check", "hide-cell"]
low, high = review_band(750, 150, 40, 0.8)
assert np.isclose(low, 1 / 15), (
    f"At the lower end a review ties with accepting. Got {low}."
)
assert np.isclose(high, 11 / 30), (
    f"At the upper end a review ties with refusing. Got {high}."
)
found = review_band(1, 1, 0.2, 1.0)
assert np.allclose(found, [0.2, 0.8]), f"Equal costs give a band around 1/2. Got {found}."
print("Correct.")

# %% [markdown]
# <details class="edc-solution"><summary>Show the discussion</summary>
#
# The ends are $\text{fee}/600$ and $(150 - \text{fee})/300$. They meet at a fee of 100, at $p = 1/6$. That is the threshold
# between accepting and refusing, where knowing more is worth most.
#
# </details>
#
# **3.** Staff can review at most `count` loans, and each loan has its own costs. Write `to_review`. Why not simply take the loans
# whose $p$ is nearest to their threshold?


# %% tags=["hide-cell"]
def to_review(worth, count):
    """The positions of the loans to review, given an array of what each review is worth."""
    best = np.argsort(-worth)[:count]
    return best[worth[best] > 0]


# %% tags=["check", "hide-cell"]
worth = np.array([5.0, -30.0, 80.0, 20.0, -1.0])
found = sorted(int(position) for position in to_review(worth, 2))
assert found == [2, 3], f"The two reviews that save most are at 2 and 3. Got {found}."
found = sorted(int(position) for position in to_review(worth, 4))
assert found == [0, 2, 3], (
    f"Idle staff are cheaper than a review that loses money. Got {found}."
)
print("Correct.")

# %% [markdown]
# <details class="edc-solution"><summary>Show the discussion</summary>
#
# Doubt is not money. Take the costs of exercise 2 with a fee of 40, and a loan a tenth of that size. Even at its threshold,
# $p = 1/6$, a review loses 30. A loan a hundred times as large as this one is fairly safe at $p = 0.05$, and yet its review saves 260.
#
# </details>
