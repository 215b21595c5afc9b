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
# ## The risk of a rule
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
# A rule gives some share $\Pr(D_i \mid C_j)$ of class $j$ the decision $i$. Weighting each of the four
# outcomes by its probability gives the rule's expected cost, which the paper calls the **Bayes risk**:
#
# $$
# \mathcal{R}(\mathbf{x}) = \sum_j \Big( \sum_i c_{ij}(\mathbf{x}) \Pr(D_i \mid C_j) \Big) P_j. \tag{2}
# $$
#
# > **Where the paper slips.** Eq. (2) multiplies the cost of *one* case by the error probability of
# > a *whole class*. That is the expected cost only if costs do not vary. When they do, the cost must
# > stay inside the average, because a good rule makes its errors where they are cheap:
#
# $$
# \mathcal{R} = \sum_j P_j \int c_{d(\mathbf{x}),\,j}(\mathbf{x})\; p(\mathbf{x} \mid C_j)\, d\mathbf{x},
# $$
#
# where $d(\mathbf{x})$ is the decision that the rule makes at $\mathbf{x}$.
#
# Our running example is the paper's first synthetic problem:
# two equally likely Gaussian clouds, centred at $x_1 = 0$ and $x_1 = 6$. By default a false alarm costs
# 1 and a miss costs $e^{x_1}$. Summing over a fine grid measures both versions of the risk, for the
# rule "decide 1 if $x_1 > 1$". In the code, `prices(points)` works out the four costs at each point, and
# `costs.paid(j, i)` is $c_{ij}$: the class comes first, then the decision.

# %%
points = grid((-13.975, 23.975), points=760)  # x1 = 1 lies midway between two nodes
costs, decision = prices(points), points["x1"].to_numpy() > 1
# For each class j, the chance that a case is of that class and lies at each point.
masses = [density / density.sum() / 2 for density in problem.densities(points)]

expected = sum(mass @ costs.paid(j, decision) for j, mass in enumerate(masses))
as_written = sum(  # the class's mean cost, times the chance of that class and decision
    np.average(costs.paid(j, i), weights=mass) * mass[decision == i].sum()
    for j, mass in enumerate(masses)
    for i in (0, 1)
)
print(f"the expected cost: {expected:.2f}")
print(f"Eq. (2), averaged over each class: {as_written:.2f}")

# %% [markdown]
# Eq. (2) charges each miss the mean cost of its whole class, even if the rule misses only the cheap
# cases. Constant costs would make the two agree. The slip does no harm later, because the formula
# that the method trains on, Eq. (17) in [the next chapter](parzen_risk.ipynb), keeps each cost with
# its own case.
#
# ## The best rule
#
# The **posterior** $\Pr(C_j \mid \mathbf{x})$ is the chance of class $j$ once we have seen the case.
# Bayes' theorem says $P_j\, p(\mathbf{x} \mid C_j) = \Pr(C_j \mid \mathbf{x})\, p(\mathbf{x})$. Put that
# into the integral above, and the risk becomes an average over cases of each case's own expected cost.
# The decision for one case does not affect the cost of another. So the best rule, the **Bayes rule**,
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
# Replace each posterior by $P_j\, p(\mathbf{x} \mid C_j) / p(\mathbf{x})$. The denominators cancel:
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
# Only the *differences* between the two decisions appear. We call such a difference the case's
# **stake**: what deciding 1 saves over deciding 0. It is $c_{01} - c_{11}$ for a positive and
# $c_{00} - c_{10}$ for a negative. The best rule decides 1 where the *expected* stake is above zero.
# Here is its boundary, beside that of the rule which ignores costs and picks the likelier class.

# %%
sample, positive = problem.sample(400, np.random.default_rng(seed))
window = grid((-8, 12), (-10, 10), 201)
chance = problem.posterior(window)
rules = {
    "lowest cost": prices(window).expected_stakes(chance),
    "fewest errors": chance - 0.5,
}
alt = "Two clouds of points, with the boundary of lowest cost and that of fewest errors."
show.boundaries(sample, positive, window, rules, alt)

# %% [markdown]
# Each rule decides 1 on the side of its line where class 1 lies. The gap between the lines holds the
# cases for which the likelier class is not the cheaper decision. A check on the same grid confirms
# that (3) and (5) agree wherever the condition holds.

# %%
c, (p0, p1) = prices(window), problem.densities(window)
holds = c.fn_cost > c.tp_cost
ratio = (c.fp_cost - c.tn_cost)[holds] / (c.fn_cost - c.tp_cost)[holds]  # P0 = P1 here
by_5, by_3 = (p1 / p0)[holds] > ratio, rules["lowest cost"][holds] > 0
clear = ~np.isclose((p1 / p0)[holds], ratio)  # not on the boundary itself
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
# Let $S_0$ and $S_1$ be the cases of each class. With free correct decisions, write $c_0 = c_{10}$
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
# policies, and the two rules of the figure. (`**vars(bill)` passes the four costs by name.)

# %%
X, y = problem.sample(100_000, np.random.default_rng([seed, 1]))
p, bill = problem.posterior(X), prices(X)
policies = {"always 0": p < 0, "always 1": p >= 0, "fewest errors": p > 0.5}
policies["lowest cost"] = bill.expected_stakes(p) > 0

# %%
scores = pd.DataFrame(columns=["accuracy (%)", "total cost", "savings (%)"], dtype=float)
for name, d in policies.items():
    paid, saved = total_cost(y, d, **vars(bill)), savings(y, d, **vars(bill))
    scores.loc[name] = 100 * np.mean(d == y), paid, 100 * saved
show.table(scores, "Four policies on 100,000 cases.", digits=1)

# %% tags=["remove-input"]
right, saved = scores["accuracy (%)"], scores["savings (%)"]
show.say(
    f"The most accurate rule is right {right['fewest errors']:.1f} % of the time and saves {saved['fewest errors']:.1f} %.",
    f"The Bayes rule is right {right['lowest cost']:.1f} % of the time and saves {saved['lowest cost']:.1f} %.",
    f"In the long run it would save {100 * problem.savings(points, costs):.2f} %, which no rule can beat.",
)

# %% [markdown]
# ## Move the costs
#
# Drag the slider, or use the arrow keys, to multiply the cost of a missed positive. At 1, the two
# lines are those of the figure above.

# %% tags=["hide-input"]
everywhere, frames = grid(points=301), {}
for times in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100):
    near, wide = (replace(k, fn_cost=times * k.fn_cost) for k in (c, prices(everywhere)))
    sentence = f"The Bayes rule saves {100 * problem.savings(everywhere, wide):.1f} %."
    frames[times] = sentence, near.expected_stakes(chance)
show.cost_slider(sample, positive, window, rules, frames)

# %% [markdown]
# The dearer a miss, the further the boundary moves into class 0, and the closer the best rule comes
# to "always decide 1".
#
# ## Exercises
#
# **1.** With free correct decisions, show that the Bayes rule decides 1 when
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
# **3.** Check your answer to 2 on the 100,000 cases above.

# %% tags=["hide-cell"]
with_fee = replace(bill, **{name: cost + 1 for name, cost in vars(bill).items()})
decisions = with_fee.expected_stakes(p) > 0
changed, saved = decisions != policies["lowest cost"], with_fee.savings(y, decisions)
print(f"{changed.sum()} decisions change, as no stake has changed.")
print(f"Savings become {100 * saved:.1f} %, as the yardstick has grown.")

# %% [markdown]
# ## What we learned
#
# - The best rule compares two expected costs, case by case. Only the stakes matter.
# - Accuracy can rank rules in the opposite order to money. Savings measure money.
# - The rule needs the posterior *and* the costs of each new case. One can estimate the posterior and
#   then apply (3): that is the **two-step** rule, also called Bayes minimum risk, or BMR. In the library it
#   is `MinimumRiskClassifier`. [The next chapter](parzen_risk.ipynb) learns the decision in one step instead.
