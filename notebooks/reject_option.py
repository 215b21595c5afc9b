# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The reject option: an SVM that may say "I don't know"
#
# **If a doubtful case can be handed to a person, at a price, which cases should be?**
#
# To hand a case over is to **reject** it. Paper B (Zheng, Zou, Sun and Chen, *Cost-sensitive SVM with
# Error Cost and Class-dependent Reject Cost*) lets the price depend on the class: delaying a sick patient
# costs more than delaying a healthy one. This chapter derives the method, repeats its experiments, and
# then asks what it is worth once deployed. **Equation numbers here are Paper B's.**
#
# > **Run it and change it.** In Jupyter, edit the cell below and run all cells. From a shell:
# > `papermill notebooks/reject_option.ipynb out.ipynb -p reading closest`.
# > [Rerunning](../book/rerunning.md) has the details.

# %% tags=["parameters"]
positive_reject_cost = 0.4  # rejecting a case that is truly positive
negative_reject_cost = 0.3  # rejecting a case that is truly negative
fp_cost = 1  # an error on a negative case
fn_cost = 1  # an error on a positive case
reading = "written"  # the paper as written, or "closest": see Table I below
realizations = 100  # how many random splits
seed = 0
recompute = False  # True: fit again, whatever is stored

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
from itertools import product

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from edcpaper import RejectClassifier, rejection, show
from edcpaper.experiments.intervals import advice
from edcpaper.experiments.paper_b import reject_table
from edcpaper.experiments.reject_study import RejectStudy

show.check_parameters(globals())

# %% [markdown]
# ## From an SVM to a reliability
#
# Take $k$ training cases, each with $l$ features and a label of $+1$ (positive) or $-1$ (negative):
#
# $$
# (x_1, y_1), \dots, (x_k, y_k), \qquad x_i \in \mathbb{R}^l. \tag{1}
# $$
#
# A support vector machine (SVM) seeks a straight boundary, $\mathbf{w} \cdot x + b = 0$, with a wide empty
# strip around it. The strip's edges lie where $\mathbf{w} \cdot x + b = \pm 1$, so a shorter $\mathbf{w}$
# makes it wider. When the classes overlap, some cases must cross their own edge. A case's **slack** $\xi_i$
# says how far, and $C$ is the price of slack:
#
# $$
# \begin{aligned}
# \min\; & \tfrac12 \lVert \mathbf{w} \rVert^2 + C \sum_i \xi_i \cr
# \text{with}\; & y_i (\mathbf{w} \cdot x_i + b) \ge 1 - \xi_i, \quad \xi_i \ge 0.
# \end{aligned} \tag{2}
# $$

# %%
stream = np.random.default_rng(seed)
positive = np.arange(50) % 2 == 1
points = stream.normal(np.outer(2 * positive - 1, [1.1, 0.5]))
svm = SVC(kernel="linear", C=1).fit(points, positive)
alt = "Two clouds, the SVM's boundary, the strip around it, and the slacks of intruders."
show.svm_strip(points, positive, svm.coef_[0], svm.intercept_[0], alt)

# %% [markdown]
# Each green line is a slack. It joins a case that has crossed its class's edge to that edge. A case
# whose line crosses the boundary is an error. Errors gather near the boundary, and that is the whole idea
# of the reject option: **the nearer a case lies, the less its label can be trusted.**
#
# No cost enters (2). The paper keeps this ordinary SVM, and adds rejection afterwards.
#
# > **Skip on a first reading.** The rest of this section derives a case's **reliability** $\psi$. The result: it is 0 on the
# > boundary, and rises towards 1 with the distance from it.
#
# A case's distance
# from the boundary, counted as negative on the negative side, is
#
# $$
# d(x_i) = (\mathbf{w} \cdot x_i + b) / \lVert \mathbf{w} \rVert. \tag{7}
# $$
#
# A sigmoid of slope $a$ turns the distance into something like a probability for each class, $p$ for
# positive and $n$ for negative:
#
# $$
# P_p^i = \frac{1}{1 + e^{-a\, d(x_i)}}, \tag{8}
# $$
#
# $$
# P_n^i = 1 - P_p^i. \tag{9}
# $$
#
# The **reliability** $\psi$ is 0 when the two are equal, and nears 1 as the larger pulls away:
#
# $$
# \pi_1^i = \max(P_p^i, P_n^i), \quad \pi_2^i = \min(P_p^i, P_n^i), \tag{10}
# $$
#
# $$
# \psi^i = 1 - \pi_2^i / \pi_1^i. \tag{11}
# $$
#
# These steps collapse into one. On either side of the boundary, (8) to (10) give
#
# $$
# \pi_1 = \frac{1}{1 + e^{-a \lvert d \rvert}}, \qquad \pi_2 = \frac{e^{-a \lvert d \rvert}}{1 + e^{-a \lvert d \rvert}}.
# $$
#
# The denominators cancel in (11), which leaves
#
# $$
# \psi = 1 - e^{-a \lvert d \rvert}.
# $$
#
# So reliability is distance under another name, and "reject below a threshold" means "reject within a
# band around the boundary". The paper does not give the slope $a$. It changes which threshold describes
# a band, but not which band is best.
#
# ## Two thresholds
#
# Now each case carries a reject cost $r_i$ and an error cost $m_i$:
#
# $$
# (x_i,\, y_i,\, r_i,\, m_i), \qquad i = 1, \dots, k. \tag{3}
# $$
#
# The paper takes one error cost $m_0$, and a reject cost for each class, $r_n$ and $r_p$. (The library
# also accepts one of each per row.) Adding up what is paid gives the average cost,
#
# $$
# P_r^n\, r_n + P_r^p\, r_p + P_e\, m_0. \tag{4}
# $$
#
# The three rates are the shares of all cases that are rejected negatives, rejected positives, and errors
# that were kept. To count them, give each case three flags, of which exactly one is 1: $a_i$ marks a
# rejected negative, $b_i$ a rejected positive, and $c_i$ a case that is **kept**, whether it is right or
# wrong. Write $f(x_i)$ for the SVM's label, and $[\cdot]$ for 1 if a statement is true and 0 if not:
#
# $$
# \begin{aligned}
# P_r^n &= \frac1k \sum_i a_i, \quad P_r^p = \frac1k \sum_i b_i, \cr
# P_e &= \frac1k \sum_i c_i\, [f(x_i) \ne y_i].
# \end{aligned} \tag{5}
# $$
#
# A case is rejected when its reliability is below the threshold of its class, $\sigma_n$ or $\sigma_p$:
#
# $$
# \begin{aligned} a_i &= [\psi^i < \sigma_n \text{ and } y_i = n], \cr b_i &= [\psi^i < \sigma_p \text{ and } y_i = p], \cr c_i &= 1 - a_i - b_i. \end{aligned} \tag{6}
# $$
#
# (The paper prints $\le$ here and says "lower than" later. We use $<$, so that zero rejects nothing.)
# The best thresholds are those of lowest average cost:
#
# $$
# \begin{aligned}
# (\sigma_n^*, \sigma_p^*) = {} & \arg\min_{0 \le \sigma_n, \sigma_p \le 1} \cr
# & \big( P_r^n\, r_n + P_r^p\, r_p + P_e\, m_0 \big).
# \end{aligned} \tag{12}
# $$
#
# No search over pairs is needed. Only one threshold applies to each case, so each class is solved alone.
# Rejecting a case gains $m_i - r_i$ if the SVM has it wrong, and loses $r_i$ otherwise. So sort the class by
# reliability, add up the gains, and stop at the peak. Here are 200 made-up distances, under the paper's
# costs: $m_0 = 1$, $r_p = 0.4$ and $r_n = 0.3$.

# %%
positive = stream.random(200) < 0.5
distance = stream.normal(np.where(positive, 0.6, -0.6))
reliability = 1 - np.exp(-np.abs(distance))
wrong = (distance > 0) != positive
price = np.where(positive, 0.4, 0.3)  # of rejecting each case


def best_threshold(rows):
    order = np.argsort(reliability[rows])
    gains = (wrong - price)[rows][
        order
    ]  # of rejecting each case, the least reliable first
    totals = np.cumsum([0, *gains])  # of rejecting none, one, two...
    thresholds = [*reliability[rows][order], 1]  # that reject none, one, two...
    return thresholds[totals.argmax()]


def average_cost(thresholds):
    rejected = reliability < np.where(positive, thresholds[1], thresholds[0])  # (6)
    return np.where(rejected, price, wrong).mean()  # (4), as an error costs 1


by_hand = average_cost([best_threshold(~positive), best_threshold(positive)])
print(f"no rejection {average_cost([0, 0]):.4f}, best thresholds {by_hand:.4f}")

# %% [markdown]
# A search through every pair of thresholds finds nothing better, and the library agrees.

# %%
pairs = product([*reliability, 1], repeat=2)
by_search = min(average_cost(pair) for pair in pairs)
costs = rejection.RejectCosts(error=np.ones(200), reject=price)
by_library = average_cost(rejection.best_thresholds(reliability, positive, wrong, costs))
assert np.allclose([by_search, by_library], by_hand)
print(f"by search {by_search:.4f}, by the library {by_library:.4f}")

# %% [markdown]
# Two special cases are familiar. Zero thresholds give the plain SVM. Equal thresholds give **Chow's rule**
# (1970), which rejects a case when even the likelier class is not likely enough: see [exercise 2](#exercises).
#
# ## The catch
#
# Look again at (6). It picks the threshold by the **true** label $y_i$, and a new case does not come with
# one. The paper says to use the predicted label then, but that is a different rule from the one that was
# optimised. Take a positive case that lies just on the negative side, so that the SVM gets it wrong. While
# the thresholds are chosen, it is compared with $\sigma_p$. Once they are deployed, it is compared with
# $\sigma_n$. The two rules differ on exactly the errors, which are the cases that rejection is for.
#
# What would an ideal rule do without the label? Let $p$ be the true chance that a case is positive. Each of
# the three actions has an expected cost that is a straight line in $p$:

# %%
m0, rp, rn = 1, 0.4, 0.3
p = np.linspace(0, 1, 1001)
lines = {
    "decide negative": m0 * p,
    "decide positive": m0 * (1 - p),
    "reject": rp * p + rn * (1 - p),
}
alt = "Three lines of expected cost. Rejecting is the lowest in a band around p = 0.5."
show.cost_lines(pd.DataFrame(lines, p), "p, the chance that the case is positive", alt)

# %% [markdown]
# The ideal rule takes the lowest line, so it rejects in the shaded band.
#
# > **Skip on a first reading.** The next three formulas only work out the band's two edges.
#
# Suppose that a rejection is cheaper than an error. Rejecting beats deciding negative when
#
# $$
# \begin{aligned}
# r_p\, p + r_n (1 - p) &< m_0\, p \cr
# r_n &< (m_0 + r_n - r_p)\, p,
# \end{aligned}
# $$
#
# and it beats deciding positive when
#
# $$
# \begin{aligned}
# r_p\, p + r_n (1 - p) &< m_0 (1 - p) \cr
# (m_0 - r_n + r_p)\, p &< m_0 - r_n.
# \end{aligned}
# $$
#
# Together, these give the band:
#
# $$
# \frac{r_n}{m_0 + r_n - r_p} < p < \frac{m_0 - r_n}{m_0 - r_n + r_p}.
# $$
#
# With one reject cost $r$, it runs from $r/m_0$ to $1 - r/m_0$, evenly about $p = 1/2$. Unequal reject costs
# make it lopsided, with an edge of its own on each side of the boundary. So **two thresholds, chosen by the
# predicted label, are the right form**, provided that they are fitted for that use.
#
# `RejectClassifier` fits them so. It splits its training cases at random, trains an SVM on one part, and
# finds the thresholds on the other. As in the paper's section IV-D, it repeats this and averages the
# thresholds. Averaging the SVMs too is our choice. We test it on two Gaussian classes, where $p$ is known.

# %%
y = np.arange(200_000) % 2
x = stream.normal(0.6 * (2 * y - 1))[:, None]
papers = dict(fp_cost=m0, fn_cost=m0, positive_reject_cost=rp, negative_reject_cost=rn)
rule = RejectClassifier(**papers, random_state=seed).fit(x[:3000], y[:3000])

x, y = x[3000:], y[3000:]
p = 1 / (1 + np.exp(-1.2 * x[:, 0]))  # by Bayes' theorem
rejected = {
    "no rejection": np.zeros(len(y), dtype=bool),
    "the ideal band": (rn / (m0 + rn - rp) < p) & (p < (m0 - rn) / (m0 - rn + rp)),
    "RejectClassifier": rule.rejects(x),
    "by true label": rule.rejects_by_true_label(x, y),
}
if_rejected = np.where(y, rp, rn)
if_kept = np.where(rule.predict(x) == y, 0, m0)
for name, mask in rejected.items():
    paid = np.where(mask, if_rejected, if_kept)
    print(f"{name:17} rejects {mask.mean():5.1%}, average cost {paid.mean():.4f}")

# %% [markdown]
# `RejectClassifier` comes close to the ideal band. No rule that sees only $x$ can do better than that band,
# so whatever the true-label rule gains beyond it comes from knowing the answer.
# [The playground](playground.ipynb#paper-b-the-reject-band) draws both rules, under costs that you set.
#
# ## Figs 1 and 2
#
# That is the method. The next three sections repeat the paper's experiments. If you came only for the idea, go on to
# [what it is worth once deployed](#what-it-is-worth-once-deployed).
#
# The paper tests on two [credit data sets](../book/data.md), and calls the positive class of each
# "fraudulent". Neither is about fraud.
#
# - In **German Credit**, a positive is one of the 300 bad credit risks among 1,000 borrowers.
# - In **Australian Credit**, a positive is one of the 307 card applications marked "+" among 690. That is
#   usually read as *approved*.
#
# Each random split draws 150 cases of each class to train, and 150 others of each to test. The paper gives no
# $C$, and says only that the inputs are normalized. Reading it **as written**, we take $C = 1$, and scale each
# column to run from 0 to 1. (With `reading = "closest"`, the figures show [another reading](#the-closest-reading).)

# %%
study = RejectStudy(
    reading,
    realizations,
    recompute,
    seed=seed,
    fp_cost=fp_cost,
    fn_cost=fn_cost,
    positive_reject_cost=positive_reject_cost,
    negative_reject_cost=negative_reject_cost,
)
count = study.card(reading)["realizations"].min()
splits = show.counted(count)


def figure(data):
    if data in study.data_sets:
        alt = f"{study.data_sets[data]} Credit: costs and errors against reject rates."
        return show.reject_panels(*study.curves(data), alt)


figure("german_numeric")

# %% tags=["remove-input"]
show.say(
    f"**Fig. 1, German Credit, over {splits}.** Each class's test cases are rejected in order, the least",
    "reliable first. A dot marks each minimum.",
)

# %% [markdown]
# - Panels (a) and (b) show the average cost of a case of one class. It falls while the cases being rejected
#   are wrong more often than $r/m_0$, and then rises. With everything rejected, it is the reject cost. (The
#   paper's text says that it reaches 1.)
# - Panel (c) adds (a) and (b), for every pair of reject rates. The paper calls this sum the **global cost**.
#   Read it like a map: each line joins pairs of equal cost, and the dot is the bottom of the valley. It lies
#   at the two rates that are best in (a) and (b), because neither class's cost depends on the other's rate.
# - Panel (d) shows that rejecting more always leaves fewer errors. Only the cost says where to stop.

# %%
figure("australian")

# %% tags=["remove-input"]
caption = (
    f"**Fig. 2, Australian Credit, over {splits}.** Where a minimum lies at zero, rejecting that class never pays,"
    " and the best rule rejects only the other. A deployed model cannot tell which cases those are."
)
if "australian" not in study.data_sets:
    caption = "Fig. 2 needs Australian Credit, which was skipped."
show.say(caption)

# %% [markdown]
# ## Table I
#
# The paper's table does not follow (5). It divides each class's counts by that class's size, so its global
# cost is twice (4) on these balanced samples. We follow the table; `RejectClassifier.measures` gives either
# convention. *SVM* rejects nothing, and *CSVM*, the cost-sensitive SVM, is the paper's rule, by true label. The *closest* columns are
# explained in the next section.

# %% tags=["hide-input"]
caption = f"Table I, over {splits}. The closest reading was fitted to it."
if not study.comparable:
    caption += " The published numbers are for other costs."
show.table(study.table_one(), caption, 4)

# %% [markdown]
# For the chosen `reading`, the next table adds each cell's spread, and [the scorecard's](scorecard.ipynb)
# verdict.

# %% tags=["hide-output"]
show.compared(study.card(reading), f'Table I, reading "{reading}".', digits=3)

# %% [markdown]
# Under the paper's costs, **the reading as written misses the published table**. On Australian Credit our SVM
# is far cheaper than the published one, with or without rejection.
#
# ## The closest reading
#
# > **Skip on a first reading.** The result: we come close to the published table only with a needlessly weak SVM.
#
# What did the authors run, then? We compared about fifty settings with the published numbers, and four changes
# came out of that search. **The result is a fit to the table, not an independent confirmation of it.**
#
# 1. **Rows normalised.** Divide each *case* by its own largest value, instead of scaling each column. A few
#    large columns then drown the rest, and the SVM is much weaker.
# 2. **C = 10.**
# 3. **Labels exchanged.** On Australian Credit, call the 383 other cases positive. This contradicts the paper's
#    own count of 307 positives.
# 4. **Tuned on test rows.** Train one SVM on all the training cases, and set its thresholds on the very cases
#    that are reported. The paper hints at this: its table's entries for the positive class are the minima of
#    its curves. It flatters the rule, so we do it only to reconstruct the table.
#
# Below, the changes are added one at a time, and then each of the first three is left out. The **gap** is the mean
# distance from the published cells, over both data sets. It leaves out the plain SVM's four reject rates of
# zero, and the misprint described below.

# %% tags=["hide-input"]
steps = study.changes()
show.table(steps, "The gap, and the global costs. Paper's costs, 100 splits.", 3)

# %% tags=["remove-input"]
gap, australian = steps["both", "gap"], steps["Australian"]
show.say(
    f"The four changes bring the gap from {gap['as written']:.3f} to {gap['+ tuned on test rows']:.3f}. Each of the first",
    f"three is needed, and normalising rows most of all. The fourth is not: without it the gap is {gap['+ labels exchanged']:.3f}.",
    "Tuning on each split's own test rows gains more than the paper reports. The paper's four reject rates are",
    "all whole multiples of 1/150, so it may have read one rate for all splits from its averaged curves. That too",
    "uses the test rows, but flatters less.",
)

# %% [markdown]
# > **The misprint.** For the Australian negatives, the published SVM rejects nothing and has an error rate of
# > 0.0605, yet costs 0.3864. With $m_0 = 1$ the two should be equal. **The error rate is the misprint.** The
# > printed global cost is the sum $0.2628 + 0.3864$, and over 100 splits the closest reading's error rate is near 0.3864.
# > There is a smaller slip too: with rejection, $0.0583 + 0.3 \times 0.62$ is 0.2443, where 0.2483 is printed.

# %% tags=["remove-input"]
theirs, plain = australian.loc["published"], australian.at["as written", "SVM"]
show.say(
    f"**What follows for the paper's claim.** On Australian Credit it reports that rejection lowers the cost from {theirs['SVM']:.3f}",
    f"to {theirs['CSVM']:.3f}. But an ordinary SVM, with its columns scaled, costs {plain:.3f} and rejects nothing. So the",
    f"published gain starts from an SVM that is {theirs['SVM'] / plain:.1f} times as dear as an ordinary one, and ends at",
    f"{theirs['CSVM'] / plain:.1f} times. Scaling the columns is worth more there than the reject option.",
)

# %% [markdown]
# ## What it is worth once deployed
#
# Back to the `reading` and the costs at the top of the page. In this section, thresholds always come from the
# training cases. The *global cost* is the sum of the two classes' average costs. Three rules share each split and each SVM:
#
# - **true label**: the paper's thresholds, applied as in (6). This rule needs the answer, so it cannot be deployed.
# - **predicted label**: the same thresholds, deployed as the paper says.
# - **refitted**: thresholds fitted for the predicted label, as in `RejectClassifier`.

# %% tags=["hide-input"]
worth = study.deployed()
caption = f"Global cost on test rows over {splits}, and its change from no rejection."
if count > 1:
    caption += " Low and high are the ends of a 95 % interval."
show.table(worth.loc[:, :"high"], caption, 3)

# %% tags=["hide-input"]
changes = worth.drop("no rejection", level=1)
alt = f"The change in global cost from each way of rejecting, over {splits}."
named = changes.set_axis(changes.index.map(": ".join))
show.intervals(named, f"change in global cost from no rejection, over {splits}", alt)

# %% tags=["remove-input"]
findings = [found for _, found in changes.assign(n=count).iterrows()]
bars = (
    "A bar that lies wholly left of zero would show that rejection pays. All the splits reuse the same few hundred cases,"
    f" so {splits} say much less than as many new data sets would, and the intervals are"
    " [widened for that](scorecard.ipynb)."
)
if count == 1:
    bars = "The dots have no bars, since one split gives no interval."
show.say(
    bars,
    advice(*findings, data="german_numeric"),
    "The next table asks only what happened on these particular cases.",
)

# %% tags=["hide-input"]
caption = f"How often rejection is cheaper or dearer than none, in % of {splits}."
show.table(changes[["cheaper", "dearer"]], f"{caption} The rest are ties.", 0)

# %% [markdown]
# ## Move the reject costs
#
# The curves count one split's test cases of German Credit, by their distance from the boundary. Distances are
# scaled so that their mean is 1. The shaded band is the cheapest one for these very cases, when an error costs 1.
# Drag the two costs, or use the arrow keys.

# %%
split = reject_table("german_numeric").trial(0)
train, test = split.train, split.test
rule = RejectClassifier(**papers, random_state=seed).fit(train.features, train.positive)
distance = rule.decision_function(test.features)
show.reject_slider(distance / np.abs(distance).mean(), test.positive)

# %% [markdown]
# Cheaper rejection widens the band. Once the two reject costs add up to the cost of an error, a guess is as
# cheap as a rejection even on the boundary. Any band that remains is fitted to the luck of this sample.
#
# ## The choices that the paper leaves open
#
# > **Skip on a first reading.** This repeats the comparison above with seven other SVMs.
#
# Do the conclusions depend on our choice of SVM? The table repeats the experiment with eight of them, always
# under the paper's costs. Each row gives the SVM's kind, its $C$, and how the columns are scaled. The first is the
# paper as written. The second squares the slacks, and is `RejectClassifier`'s default. An "rbf" SVM has a curved
# boundary. "Min-max" scales each column to run from 0 to 1, and "standard" to a mean of 0 and a variance of 1.

# %% tags=["hide-input"]
choices = study.choices()
show.table(choices, "Mean global cost on test rows, over 100 splits.", 3)

# %% tags=["remove-input"]
plain = choices["no rejection"]
helps = choices["refitted"] < plain
show.say(
    *(
        f"On {name} Credit the plain SVM costs from {plain[name].min():.3f} to {plain[name].max():.3f}, and the"
        f" refitted rule lowers the cost for {helps[name].sum()} of the {len(helps[name])} SVMs."
        for name in choices.index.unique(0)
    )
)

# %% [markdown]
# ## Exercises
#
# `edcpaper notebooks homework --exercises` writes these as [a sheet without the solutions](../book/course.md#homework).

# %% [markdown]
# An error costs $m_0$. Rejecting a case costs $r_p$ if it is truly positive, and $r_n$ if it is truly negative. A correct decision is free.

# %%
import numpy as np
from sklearn.naive_bayes import GaussianNB

from edcpaper import RejectClassifier
from edcpaper.experiments.paper_b import reject_table

german = reject_table("german_numeric").trial(0)  # one split of German Credit

# %% [markdown]
# **1.** Let each reject cost be less than $m_0$. The ideal rule rejects a case when its chance $p$ of being positive lies in the band
#
# $$
# \frac{r_n}{m_0 + r_n - r_p} < p < \frac{m_0 - r_n}{m_0 - r_n + r_p}.
# $$
#
# Show that the band is empty when $r_p + r_n \ge m_0$.
#
# <details class="edc-solution"><summary>Show the solution</summary>
#
# The band is empty when its lower edge is not below its upper edge:
#
# $$
# \frac{r_n}{m_0 + r_n - r_p} \ge \frac{m_0 - r_n}{m_0 - r_n + r_p}.
# $$
#
# Both denominators are positive, so multiply by them. The term $r_n (m_0 - r_n)$ then appears on both sides,
# and cancels:
#
# $$
# \begin{aligned}
# r_n\, r_p &\ge (m_0 - r_n)(m_0 - r_p) \cr
# 0 &\ge m_0^2 - m_0\, r_p - m_0\, r_n \cr
# r_p + r_n &\ge m_0.
# \end{aligned}
# $$
#
# In the figure of the three lines, the two decisions cross at a cost of $m_0/2$. A rejection costs
# $(r_p + r_n)/2$ there, so its line passes at or above the crossing.
#
# </details>
#
# **2.** The paper rejects a case when its reliability, $\psi = 1 - \pi_2 / \pi_1$, is below its class's threshold. Here $\pi_1$ and $\pi_2$ are the
# larger and the smaller of the two classes' probabilities. Show that equal thresholds, $\sigma_n = \sigma_p = \sigma$, give Chow's rule: reject a case when the
# larger of its two probabilities is below a fixed level.
#
# <details class="edc-solution"><summary>Show the solution</summary>
#
# With one threshold the label drops out of (6), and a case is rejected when $\psi < \sigma$. The two
# probabilities add up to 1, so (11) becomes
#
# $$
# \psi = 1 - \frac{1 - \pi_1}{\pi_1} = 2 - \frac{1}{\pi_1}.
# $$
#
# Put that into the condition, and solve for $\pi_1$:
#
# $$
# \begin{aligned}
# 2 - 1/\pi_1 &< \sigma \cr
# 2 - \sigma &< 1/\pi_1 \cr
# \pi_1 &< \frac{1}{2 - \sigma}.
# \end{aligned}
# $$
#
# The level is $1/2$ at $\sigma = 0$, which rejects nothing, and 1 at $\sigma = 1$, which rejects everything.
#
# </details>
#
# **3.** Write `cheapest_action(p, m0, rp, rn)`, the ideal rule for one case.


# %% tags=["hide-cell"]
def cheapest_action(p, m0, rp, rn):
    """One of "negative", "positive" and "reject", for a chance `p` of being positive."""
    expected_costs = {
        "negative": m0 * p,
        "positive": m0 * (1 - p),
        "reject": rp * p + rn * (1 - p),
    }
    return min(expected_costs, key=expected_costs.get)


# %% tags=["check", "hide-cell"]
trials = {  # p, m0, rp and rn, and the right action
    "Deciding negative is an error only on a positive": ((0.1, 1, 0.4, 0.3), "negative"),
    "A nearly certain case needs no review": ((0.9, 1, 0.4, 0.3), "positive"),
    "A doubtful case is worth a cheap review": ((0.5, 1, 0.4, 0.3), "reject"),
    "rp is paid with probability p": ((0.2, 1, 0.5, 0.05), "reject"),
    "The band is lopsided": ((0.7, 1, 0.5, 0.05), "positive"),
    "An error need not cost 1": ((0.1, 10, 0.4, 0.3), "reject"),
}
for hint, (arguments, right) in trials.items():
    found = cheapest_action(*arguments)
    assert found == right, f"{hint}. For {arguments=}, you gave {found!r}."
print("Correct.")

# %% [markdown]
# **4.** A deployed SVM decides positive where a case's distance from the boundary is above zero. It rejects a case that is nearer to the
# boundary than its threshold. It has one threshold for each class, but does not know the true class. Write
# `deployed_cost(distance, positive, thresholds, m0, rp, rn)`, its mean cost on some cases.


# %% tags=["hide-cell"]
def deployed_cost(distance, positive, thresholds, m0, rp, rn):
    """The mean cost of these cases. `positive` is True for those that truly are.

    `thresholds` holds two distances: the negative class's, then the positive class's.
    """
    predicted = distance > 0
    rejected = np.abs(distance) < np.where(predicted, thresholds[1], thresholds[0])
    if_rejected = np.where(positive, rp, rn)
    if_kept = np.where(predicted == positive, 0, m0)
    return np.where(rejected, if_rejected, if_kept).mean()


# %% tags=["check", "hide-cell"]
trials = {  # the distances and the true classes, and the right cost
    "A kept case that is right is free": ([2.0, -0.5], [True, False], 0),
    "A kept case that is wrong costs m0": ([2.0], [False], 5),
    "Return the mean over the cases": ([0.5, -0.1], [True, False], 1.5),
    "The predicted class picks the threshold": ([-0.5], [True], 5),
    "The true class sets the price of a rejection": ([0.1], [False], 1),
}
for hint, (distances, classes, right) in trials.items():
    found = deployed_cost(np.array(distances), np.array(classes), (0.2, 1), 5, 2, 1)
    got = f"For {distances=} and {classes=}, expected {right} but got {found}."
    assert np.isscalar(found) and np.isclose(found, right), f"{hint}. {got}"
print("Correct.")

# %% [markdown]
# **5.** The method needs only a score. Write `cautious_bayes(X, y)`, which fits a `RejectClassifier` around `GaussianNB`, with $m_0 = 1$,
# $r_p = 0.4$ and $r_n = 0.3$. Give those to the constructor, and let it predict "review" for a rejected case.
# `help(RejectClassifier)` lists the arguments.


# %% tags=["hide-cell"]
def cautious_bayes(X, y):
    """A fitted RejectClassifier, whose `predict` gives "review" for a rejected case."""
    rule = RejectClassifier(
        GaussianNB(),
        fp_cost=1,
        fn_cost=1,
        positive_reject_cost=0.4,
        negative_reject_cost=0.3,
        reject_label="review",
        random_state=0,
    )
    return rule.fit(X, y)


# %% tags=["check", "hide-cell"]
rule = cautious_bayes(german.train.features, german.train.positive)
assert hasattr(rule, "thresholds_"), f"Fit the classifier and return it, not {rule}."
assert isinstance(rule.estimator, GaussianNB), "Pass GaussianNB() as the estimator."
given = rule.fp_cost, rule.fn_cost, rule.positive_reject_cost, rule.negative_reject_cost
assert given == (1, 1, 0.4, 0.3), f"Both errors cost m0, and rp is a positive's: {given}"
answers = list(rule.predict(german.test.features))
assert "review" in answers, "predict abstains only if it has a reject_label."
reviews = f"{answers.count('review')} of {len(answers)} test cases"
print(f"Correct. It sends {reviews} to review.")

# %% [markdown]
# ## What we learned

# %% tags=["remove-input"]
change = changes["difference"]
clear = (changes["high"] < 0) | (changes["low"] > 0)
verdict = f"Over {splits}, {clear.sum() or 'none'} of these {len(clear)} changes can be told from zero at 95 %. The data sets are small."
if count == 1:
    verdict = "One split cannot tell any of these changes from zero."
show.say(
    "- Two thresholds on the distance from the boundary are the right form for class-dependent reject",
    "costs, and sorting finds them exactly.\n",
    "- We come close to Table I only with a needlessly weak SVM. That is a fit, and no confirmation.\n",
    *(
        f"- On {name} Credit, the paper's rule changes the global cost by {change[name, 'true label']:+.3f} when"
        f" it may see the true label, and by {change[name, 'predicted label']:+.3f} when it may not. Thresholds"
        f" fitted for the predicted label change it by {change[name, 'refitted']:+.3f}.\n"
        for name in changes.index.unique(0)
    ),
    f"- {verdict}",
)
