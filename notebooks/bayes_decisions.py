# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Deciding when mistakes cost money
#
# **If one mistake costs a thousand times more than another, where should the boundary go?**
#
# A lender who accepts a bad loan loses part of *that* loan, so each applicant brings their own
# costs. This chapter finds the best possible rule for such a problem, and a fair way to score any
# rule. It covers Eqs. (1)-(6) and (25)-(27) of
# [Paper A](https://doi.org/10.1109/tcyb.2019.2913572), and keeps the paper's numbering.
#
# The cell below sets the costs of the running example. Each is a number, or a formula over the
# features `x1` and `x2`.
#
# > **Run it and change it.** In Jupyter, edit the cell below and run all cells. From a shell:
# > `papermill notebooks/bayes_decisions.ipynb out.ipynb -p fn_cost "5"`.
# > [Rerunning](../book/rerunning.md) has the details.

# %% tags=["parameters"]
fp_cost = "1"  # deciding 1 when the class is 0
fn_cost = "exp(x1)"  # deciding 0 when the class is 1
tp_cost = "0"  # deciding 1, rightly
tn_cost = "0"  # deciding 0, rightly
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
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from edcpaper import savings, show, total_cost
from edcpaper.data.formulas import costs_of
from edcpaper.data.synthetic import PROBLEMS, grid

show.check_parameters(globals())
prices = partial(
    costs_of, fp_cost=fp_cost, fn_cost=fn_cost, tp_cost=tp_cost, tn_cost=tn_cost
)
problem = PROBLEMS["synthetic_1"]

# %% [markdown]
# ## Cases, decisions and costs
#
# A case is a vector of $D$ features,
#
# $$
# \mathbf{x} = [x_1, \dots, x_D]^T, \tag{1}
# $$
#
# and belongs to class $C_0$ or $C_1$. The **priors** $P_0$ and $P_1$ say how common each class is, and
# the **likelihood** $p(\mathbf{x} \mid C_j)$ is the density of class $j$'s features. We make a decision,
# $D_0$ or $D_1$. Deciding $i$ when the class is $j$ costs $c_{ij}(\mathbf{x})$:
#
# | | class 0 | class 1 |
# | --- | --- | --- |
# | **decide 0** | $c_{00}$, `tn_cost` | $c_{01}$, `fn_cost` |
# | **decide 1** | $c_{10}$, `fp_cost` | $c_{11}$, `tp_cost` |
#
# Class 1 is the **positive** class: for a lender, the loan that defaults. Deciding 1 refuses it.
# Deciding 1 wrongly is a **false alarm**, and deciding 0 wrongly is a **miss**.
# [The notation](../book/notation.md) lists every symbol.
#
# Our running example is the paper's first synthetic problem: two equally likely Gaussian clouds, centred at
# $x_1 = 0$ and $x_1 = 6$. By default a false alarm costs 1, and a miss costs $e^{x_1}$.
#
# ## The best rule
#
# Start with one loan, which has a 20 % chance of default. A default would lose 8,000, and refusing a good
# customer would lose 1,500 of interest. On average, accepting costs $0.2 \times 8000 = 1600$, and refusing costs
# $0.8 \times 1500 = 1200$. So refuse, although this loan will probably be repaid.
#
# In general, the **posterior** $\Pr(C_j \mid \mathbf{x})$ is the chance of class $j$ once we have seen the case.
# A rule's **risk** is its expected cost, averaged over all cases. The decision for one case does not affect the cost
# of another. So the rule of least risk, the **Bayes rule**,
# gives each case the decision $i^*$ whose expected cost $\bar{c}$ is lowest:
#
# $$
# i^* = \arg\min_i \bar{c}(i \mid \mathbf{x}), \tag{3}
# $$
#
# $$
# \bar{c}(i \mid \mathbf{x}) = \sum_j c_{ij}(\mathbf{x}) \Pr(C_j \mid \mathbf{x}). \tag{4}
# $$
#
# Only the *difference* between the two decisions matters. We call it the case's
# **stake**: what deciding 1 saves over deciding 0. It is $c_{01} - c_{11}$ for a positive and
# $c_{00} - c_{10}$ for a negative. The best rule decides 1 where the *expected* stake is above zero. For the loan,
# that is $1600 - 1200 = 400$.
#
# Here is the Bayes rule's boundary in the running example, beside that of the rule which ignores costs and picks
# the likelier class. In the code, `prices(points)` works out the four costs at each point.

# %%
sample, positive = problem.sample(400, np.random.default_rng(seed))
window = grid((-8, 12), (-10, 10), 201)
chance = problem.posterior(window)
rules = {  # each decides 1 where its score is above zero
    "lowest cost": prices(window).expected_stakes(chance),
    "fewest errors": chance - 0.5,
}
alt = "Two clouds of points, with the boundary of lowest cost and that of fewest errors."
show.boundaries(sample, positive, window, rules, alt)

# %% [markdown]
# Each rule decides 1 on the side of its line where class 1 lies. The gap between the lines holds the
# cases for which the likelier class is not the cheaper decision.
#
# ### As a likelihood ratio test
#
# > **Skip on a first reading.** This derives the paper's other form of the same rule, (5).
#
# Deciding 1 is the cheaper when $\bar{c}(1 \mid \mathbf{x}) < \bar{c}(0 \mid \mathbf{x})$. Write both
# sides out with (4), and gather the terms of each class:
#
# $$
# \begin{aligned}
# & (c_{01} - c_{11}) \Pr(C_1 \mid \mathbf{x}) \cr
# & \quad > (c_{10} - c_{00}) \Pr(C_0 \mid \mathbf{x}).
# \end{aligned}
# $$
#
# By Bayes' theorem, each posterior is $P_j\, p(\mathbf{x} \mid C_j) / p(\mathbf{x})$. The denominators cancel:
#
# $$
# \begin{aligned}
# & (c_{01} - c_{11})\, P_1\, p(\mathbf{x} \mid C_1) \cr
# & \quad > (c_{10} - c_{00})\, P_0\, p(\mathbf{x} \mid C_0).
# \end{aligned}
# $$
#
# Divide, so that the likelihoods stand on one side and the costs on the other. The result is a
# **likelihood ratio test**: decide 1 when
#
# $$
# \frac{p(\mathbf{x} \mid C_1)}{p(\mathbf{x} \mid C_0)} >
# \frac{c_{10}(\mathbf{x}) - c_{00}(\mathbf{x})}{c_{01}(\mathbf{x}) - c_{11}(\mathbf{x})} \, \frac{P_0}{P_1}. \tag{5}
# $$
#
# > **An unstated condition.** The last step divided by $c_{01} - c_{11}$. So (5) holds only where
# > missing a positive costs more than catching it. If a sales call costs more than the customer whom
# > it would win, the inequality turns round. Eq. (3) has no such condition, so the library uses (3).
#
# A check on the figure's grid confirms that (3) and (5) agree wherever the condition holds.

# %%
c = prices(window)
p0, p1 = problem.densities(window)
holds = c.fn_cost > c.tp_cost
left = (p1 / p0)[holds]
right = (c.fp_cost - c.tn_cost)[holds] / (c.fn_cost - c.tp_cost)[holds]  # P0 = P1 here
by_5 = left > right
by_3 = rules["lowest cost"][holds] > 0
clear = ~np.isclose(left, right)  # not on the boundary itself
assert (by_5 == by_3)[clear].all()
print(f"(3) and (5) agree on {clear.sum():,} points")

# %% [markdown]
# ## Scoring a rule in money
#
# In practice the densities are unknown. We have $L$ labelled cases with their costs,
#
# $$
# \mathcal{T} = \{ (\mathbf{x}_\ell,\, y_\ell,\, c_{ij}(\mathbf{x}_\ell)) \}_{\ell = 1}^{L}. \tag{6}
# $$
#
# Here $y_\ell$ is the class, 0 or 1. Let $S_0$ and $S_1$ be the cases of each class. With free correct decisions, write $c_0 = c_{10}$
# and $c_1 = c_{01}$. Decisions $\hat{y}_\ell$ then cost
#
# $$
# \begin{aligned}
# \mathrm{Cost} = {} & \sum_{\ell \in S_0} \hat{y}_\ell\, c_0(\mathbf{x}_\ell) \cr
# & + \sum_{\ell \in S_1} (1 - \hat{y}_\ell)\, c_1(\mathbf{x}_\ell).
# \end{aligned} \tag{25}
# $$
#
# A sum of money says little until it is compared with something. Two *trivial* policies need
# no model: always decide 0, which costs $\mathrm{Cost}_{T0}$, and always decide 1, which costs
# $\mathrm{Cost}_{T1}$. The yardstick is the cheaper of the two.
#
# $$
# \mathrm{Sav} = \frac{\mathrm{Cost}_T - \mathrm{Cost}}{\mathrm{Cost}_T}, \tag{26}
# $$
#
# $$
# \mathrm{Cost}_T = \min \{ \mathrm{Cost}_{T0},\, \mathrm{Cost}_{T1} \}. \tag{27}
# $$
#
# **Savings** of 100 % mean that nothing was paid, and 0 % that the model was not worth building.
# Savings are negative for a rule that is worse than the yardstick, and they have no lower limit. The library's `total_cost` and
# `savings` are (25) and (26), and also count the costs of correct decisions. We score the two trivial
# policies, and the two rules of the figure. (`**vars(costs)` passes the four costs by name.)

# %%
X, y = problem.sample(100_000, np.random.default_rng([seed, 1]))
p, costs = problem.posterior(X), prices(X)
policies = {
    "always 0": np.full(len(y), False),
    "always 1": np.full(len(y), True),
    "fewest errors": p > 0.5,
    "lowest cost": costs.expected_stakes(p) > 0,
}
scores = pd.DataFrame(columns=["accuracy (%)", "total cost", "savings (%)"], dtype=float)
for name, decisions in policies.items():
    paid = total_cost(y, decisions, **vars(costs))
    saved = savings(y, decisions, **vars(costs))
    scores.loc[name] = 100 * np.mean(decisions == y), paid, 100 * saved
show.table(scores, "Four policies on 100,000 cases.", digits=1)

# %% tags=["remove-input"]
right, saved = scores["accuracy (%)"], scores["savings (%)"]
everywhere = grid(points=301)
limit = problem.savings(everywhere, prices(everywhere))
show.say(
    f"The most accurate rule is right {right['fewest errors']:.1f} % of the time and saves {saved['fewest errors']:.1f} %.",
    f"The Bayes rule is right {right['lowest cost']:.1f} % of the time and saves {saved['lowest cost']:.1f} %.",
    f"In the long run it would save {100 * limit:.1f} %, which no rule can beat.",
)

# %% [markdown]
# ## Move the costs
#
# Drag the slider, or use the arrow keys, to multiply the cost of a missed positive. At 1, the two
# lines are those of the figure above.


# %% tags=["hide-input"]
def dearer_misses(points, times):
    costs = prices(points)
    return replace(costs, fn_cost=times * costs.fn_cost)


frames = {}
for times in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100):
    saved = problem.savings(everywhere, dearer_misses(everywhere, times))
    stakes = dearer_misses(window, times).expected_stakes(chance)
    frames[times] = f"The Bayes rule saves {100 * saved:.1f} %.", stakes
show.cost_slider(sample, positive, window, rules, frames)

# %% [markdown]
# The dearer a miss, the further the boundary moves into class 0, and the closer the best rule comes
# to "always decide 1".
#
# ## The risk of a rule
#
# > **Skip on a first reading.** This section corrects the paper's formula for the risk, (2).
# > The method does not depend on the slip.
#
# Let $d(\mathbf{x})$ be the decision that a rule makes at $\mathbf{x}$. Averaging its cost over the cases of
# each class gives its risk:
#
# $$
# \mathcal{R} = \sum_j P_j \int c_{d(\mathbf{x}),\,j}(\mathbf{x})\; p(\mathbf{x} \mid C_j)\, d\mathbf{x}.
# $$
#
# Bayes' theorem says $P_j\, p(\mathbf{x} \mid C_j) = \Pr(C_j \mid \mathbf{x})\, p(\mathbf{x})$. So this is also the
# average of (4) over the cases, and that is why the Bayes rule (3) has the least risk.
#
# The paper starts instead from the share $\Pr(D_i \mid C_j)$ of class $j$ that gets the decision $i$. It weights
# the four costs by their probabilities, and calls the result the **Bayes risk**:
#
# $$
# \mathcal{R}(\mathbf{x}) = \sum_j \Big( \sum_i c_{ij}(\mathbf{x}) \Pr(D_i \mid C_j) \Big) P_j. \tag{2}
# $$
#
# > **Where the paper slips.** Eq. (2) multiplies the cost of *one* case by the error probability of
# > a *whole class*. That is the expected cost only if costs do not vary. When they do, the cost must
# > stay inside the average, because a good rule makes its errors where they are cheap.
#
# Summing over a fine grid measures both versions, for the rule "decide 1 if $x_1 > 1$". In the code,
# `costs.paid(j, i)` is $c_{ij}$: the class comes first, then the decision.

# %%
points = grid((-13.975, 23.975), points=760)  # x1 = 1 lies midway between two nodes
costs = prices(points)
decision = points["x1"].to_numpy() > 1

risk, as_written = 0, 0
for j, density in enumerate(problem.densities(points)):
    mass = density / density.sum() / 2  # the chance of being of class j, at each point
    risk += mass @ costs.paid(j, decision)
    for i in (0, 1):
        mean_cost = np.average(costs.paid(j, i), weights=mass)
        as_written += mean_cost * mass[decision == i].sum()
print(f"the risk: {risk:.2f}")
print(f"Eq. (2), averaged over each class: {as_written:.2f}")

# %% [markdown]
# Eq. (2) charges each miss the mean cost of its whole class, even if the rule misses only the cheap
# cases. Constant costs would make the two agree. The slip does no harm later, because the formula
# that the method trains on, Eq. (17) in [the next chapter](parzen_risk.ipynb), keeps each cost with
# its own case.

# %% [markdown]
# ## Exercises
#
# `edcpaper notebooks homework --exercises` writes these as [a sheet without the solutions](../book/course.md#homework).

# %% [markdown]
# A false alarm is deciding 1 for a case of class 0, and costs `fp_cost`. A miss is deciding 0 for a case of class 1, and
# costs `fn_cost`. Deciding 1 rightly costs `tp_cost`, and deciding 0 rightly `tn_cost`. The Bayes rule takes the decision of
# lower expected cost. Savings are the share of the cost that a rule avoids, against the cheaper of "always 0" and "always 1".

# %%
import numpy as np

# %% [markdown]
# **1.** Let a false alarm cost $c_0$ and a miss $c_1$, and let correct decisions be free. Show that the Bayes rule decides 1 when
# $\Pr(C_1 \mid \mathbf{x}) > c_0 / (c_0 + c_1)$. A default loses 75 % of a loan, and a wrong refusal
# 15 %. Does the threshold depend on the size of the loan?
#
# <details class="edc-solution"><summary>Show the solution</summary>
#
# Write $p = \Pr(C_1 \mid \mathbf{x})$. By (4), deciding 0 costs $c_1 p$ on average, and deciding 1
# costs $c_0 (1 - p)$. So (3) decides 1 when
#
# $$
# \begin{aligned}
# c_1\, p &> c_0\, (1 - p) \cr
# (c_0 + c_1)\, p &> c_0 \cr
# p &> \frac{c_0}{c_0 + c_1}.
# \end{aligned}
# $$
#
# For a loan of size $M$, the costs are $c_1 = 0.75\, M$ and $c_0 = 0.15\, M$:
#
# $$
# \frac{0.15\, M}{0.15\, M + 0.75\, M} = \frac16.
# $$
#
# The size cancels. Costs that differ from case to case move the threshold only if their *ratio* differs.
#
# </details>
#
# **2.** Add a fee of 1 to all four costs. What happens to the Bayes decisions, and to their savings?
#
# <details class="edc-solution"><summary>Show the solution</summary>
#
# The posteriors add up to 1, so by (4) both expected costs rise by exactly 1. No decision changes.
#
# Over $L$ cases, every policy pays $L$ more, the trivial ones too. By (26), the new savings are
#
# $$
# \begin{aligned}
# \mathrm{Sav}' &= \frac{(\mathrm{Cost}_T + L) - (\mathrm{Cost} + L)}{\mathrm{Cost}_T + L} \cr
# &= \mathrm{Sav}\; \frac{\mathrm{Cost}_T}{\mathrm{Cost}_T + L}.
# \end{aligned}
# $$
#
# The same money is saved, but it is a smaller share of a larger bill. So compare savings only under the
# same costs.
#
# </details>
#
# **3.** Write `bayes_rule(p, fp_cost, fn_cost, tp_cost, tn_cost)`, which decides cases whose chance of class 1 is `p`.
# It must work for any four costs, even if a correct decision is dearer than an error.


# %% tags=["hide-cell"]
def bayes_rule(p, fp_cost, fn_cost, tp_cost, tn_cost):
    """For an array `p` of chances of class 1: True where deciding 1 is the cheaper.

    Each cost is a number, or an array with a value for each case.
    """
    if_deciding_0 = p * fn_cost + (1 - p) * tn_cost
    if_deciding_1 = p * tp_cost + (1 - p) * fp_cost
    return if_deciding_1 < if_deciding_0


# %% tags=["check", "hide-cell"]
p = np.array([0.1, 0.3, 0.6, 0.9])
trials = {  # fp_cost, fn_cost, tp_cost and tn_cost, and the right decisions
    "With equal costs, decide the likelier class": ((1, 1, 0, 0), [0, 0, 1, 1]),
    "A dear miss makes 1 the cheaper sooner": ((1, 4, 0, 0), [0, 1, 1, 1]),
    "Each case has its own costs": ((1, np.array([20, 1, 1, 0]), 0, 0), [1, 0, 1, 0]),
    "Correct decisions count too": ((5, 4, 3, 2), [0, 0, 0, 1]),
    "Dividing by a negative flips an inequality": ((1, 1, 5, 0), [0, 0, 0, 0]),
}
for hint, (four_costs, right) in trials.items():
    found = bayes_rule(p, *four_costs)
    assert np.array_equal(found, right), f"{hint}. For {p=} and {four_costs=}: {found}"
print("Correct.")

# %% [markdown]
# **4.** Write `share_saved(y, decisions, fp_cost, fn_cost)`, the savings of some decisions when correct ones are free. Do not call the library.


# %% tags=["hide-cell"]
def share_saved(y, decisions, fp_cost, fn_cost):
    """The savings, as a share: 0.25 for 25 %.

    The arguments are arrays with a value for each case. The first two hold True for 1.
    """
    paid = fp_cost[decisions & ~y].sum() + fn_cost[~decisions & y].sum()
    always_0 = fn_cost[y].sum()
    always_1 = fp_cost[~y].sum()
    return 1 - paid / min(always_0, always_1)


# %% tags=["check", "hide-cell"]
y = np.array([True, True, False, False])
cheap, dear = np.array([1, 2, 3, 5]), np.array([30, 10, 20, 20])
trials = {  # the decisions, fp_cost and fn_cost, and the right savings
    "A perfect rule saves a share of 1": (y, cheap, dear, 1),
    "The yardstick is the cheaper trivial policy": (y | True, cheap, dear, 0),
    "Here the cheaper trivial policy is always 0": (y & False, dear, cheap, 0),
    "Each error has its own cost": (np.array([1, 1, 1, 0]) == 1, cheap, dear, 0.625),
    "Savings can be negative": (np.array([1, 0, 0, 0]) == 1, cheap, dear, -0.25),
}
for hint, (decisions, *two_costs, right) in trials.items():
    found = share_saved(y, decisions, *two_costs)
    assert np.isscalar(found), f"Return one number, not {found}."
    assert np.isclose(found, right), f"{hint}. Expected {right}, but got {found}."
print("Correct.")

# %% [markdown]
# **5. Costs from a business story.** A phone company can call a customer who may be about to leave (class 1), and offer two
# months free. Deciding 1 means calling.
#
# - A call costs 10 in staff time, whatever comes of it.
# - A customer who leaves costs the company twelve monthly bills.
# - A customer who was going to stay anyway always takes the offer.
# - Of those who were going to leave, 30 % take the offer and stay. The others leave all the same, and get no free months.
#
# Write `call_costs(bill)`, which gives the four costs of a customer with that monthly bill. Where chance decides, a cost is the average.


# %% tags=["hide-cell"]
def call_costs(bill):
    """fp_cost, fn_cost, tp_cost and tn_cost, for a customer with this monthly bill."""
    call, offer, loss = 10, 2 * bill, 12 * bill
    fp_cost = call + offer
    fn_cost = loss
    tp_cost = call + 0.3 * offer + 0.7 * loss
    tn_cost = 0
    return fp_cost, fn_cost, tp_cost, tn_cost


# %% tags=["check", "hide-cell"]
for monthly, wasted, gained in [(20, 50, 50), (50, 110, 140)]:  # only stakes matter
    found = call_costs(monthly)
    assert np.shape(found) == (4,), f"Return the four costs, not {found}."
    fp, fn, tp, tn = found
    got = f"For a bill of {monthly}, you gave {found}."
    assert np.isclose(fp - tn, wasted), f"A needless call wastes two things. {got}"
    assert fn - tp < 6 * monthly, f"Most leavers leave even if they are called. {got}"
    hint = "Every call is paid for, but only those who stay get the free months."
    assert np.isclose(fn - tp, gained), f"{hint} {got}"
print("Correct.")

# %% [markdown]
# **6.** Above what chance of leaving should that company call a customer whose bill is 50? And one whose bill is 3?
#
# <details class="edc-solution"><summary>Show the solution</summary>
#
# With a bill of $b$, calling a leaver gains $12 b - (10 + 0.6 b + 8.4 b) = 3 b - 10$, and calling a stayer wastes
# $10 + 2 b$. So a call pays when
#
# $$
# \begin{aligned}
# p\, (3 b - 10) &> (1 - p)(10 + 2 b) \cr
# p &> \frac{10 + 2 b}{5 b}.
# \end{aligned}
# $$
#
# For $b = 50$ that is 0.44. For $b = 3$ it is above 1: the call costs more than it can win back, so never call, not even
# a certain leaver. Here the threshold does depend on the customer, because the price of the call does not grow with the bill.
#
# </details>

# %% [markdown]
# ## What we learned
#
# - The best rule compares two expected costs, case by case. Only the stakes matter.
# - Accuracy can rank rules in the opposite order to money. Savings measure money.
# - The rule needs the posterior *and* the costs of each new case. One can estimate the posterior and
#   then apply (3): that is the **two-step** rule, also called Bayes minimum risk, or BMR. In the library it
#   is `MinimumRiskClassifier`. [The next chapter](parzen_risk.ipynb) learns the decision in one step instead.
