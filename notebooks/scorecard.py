# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The scorecard
#
# **Are the two papers' results real?**
#
# There are two questions in that. Can each *number* be reproduced? And does each *claim* survive
# our own versions of its rivals, once we allow for chance? This chapter answers both, from the results that
# ship with the package. `edcpaper scorecard --csv` prints every number.
#
# > **Run it and change it.** In Jupyter, edit the cell below and run all cells. From a shell:
# > `papermill notebooks/scorecard.ipynb out.ipynb -p verdict "ours higher" -p reading closest`.
# > [Rerunning](../book/rerunning.md) has the details.

# %% tags=["parameters"]
verdict = "ours lower"  # list the cells that have this verdict
reading = "written"  # under this reading: "written" or "closest"

# %%
from edcpaper import reproduction, show
from edcpaper.experiments import claims, scorecard, store

show.check_parameters(globals())

# %% [markdown]
# ## The numbers
#
# A **cell** is one number in a published table. Paper A's cells are [savings](synthetic.ipynb) in %, and higher is better.
# Paper B's are error rates, reject rates and costs, and lower is better. Each is a mean over random splits of the data, or **realizations**.
# The **benchmarks** are the 24 rivals that Paper A compares its method with.
#
# A cell *agrees* if our mean is within 1.5 percentage points of the published one, or within the 95 % sampling error of
# the two means. Otherwise ours is *higher* or *lower*. A cell is *not comparable* if the paper withholds its
# costs. Paper B gives no standard deviations, so ours stand in for them.
#
# We read each paper in two ways. **As written** follows its text. The **closest reading** is our guess at what its
# authors did, for Table V, Telco and Paper B's table. We [found it by looking at the published numbers](deviations.ipynb#two-readings),
# so it is a fit. Its agreement shows that the numbers *can* arise, and does not confirm them.

# %%
written = scorecard.scorecard()
closest = scorecard.closest(written)
splits = show.counted(written["realizations"].min())
show.table(
    scorecard.counts(written),
    f"Cells, by verdict. As written, each is a mean over {splits}.",
)

# %%
alt = "Every published cell against ours, as written. Points on the diagonal agree."
show.published_against_ours(scorecard.groups(written), alt)

# %% [markdown]
# *As written.* A cell on the diagonal is reproduced. Four of Paper B's agree trivially: they are the reject rates, zero, of an SVM that never rejects.

# %%
alt = "The same cells under the closest reading. Paper B's now lie near the diagonal."
show.published_against_ours(scorecard.groups(closest), alt)

# %% [markdown]
# *The closest reading.* The one cell of Paper B that stays far off is [a misprint](reject_option.ipynb#the-closest-reading).

# %% tags=["remove-input"]
own, rivals, _ = scorecard.groups(written).values()
far = rivals["mean"] - rivals["published_mean"] > 10
show.say(
    f"- **Paper A's method.** As written, {scorecard.standing(own)}. Under the closest reading,",
    f"{scorecard.standing(scorecard.closest(own))}.",
    "That reading [averages over dropout masks](deviations.ipynb#the-gap-in-table-v) and trains on more rows.",
    "Table IV agrees partly because we [chose its missing values](deviations.ipynb#missing-values) to match it.",
    f"\n- **Its benchmarks.** Ours is lower in {rivals['verdict'].eq('ours lower').sum() or 'none'} of the {len(rivals)} cells, and over ten points higher",
    f"in {far.sum()}. [The deviations](deviations.ipynb#why-some-published-benchmarks-are-so-low) suggest why.",
    "Eight cells of Tables I and II would be lower with [today's versions of LR and CSDT](deviations.ipynb#the-software-behind-lr-and-csdt).",
    f"\n- **Paper B.** Leaving out the zeros and the misprint, our cells are on average {scorecard.paper_b_gap(written):.3f} from the published",
    f"ones as written, and {scorecard.paper_b_gap(closest):.3f} under the closest reading.",
)

# %% tags=["hide-output"]
listed = scorecard.having(written, verdict, reading)
listed = listed.rename(lambda label: label.replace("_", " "))
listed.columns = ["published", "its sd", "ours as written", "closest reading"]
caption = f"The cells whose verdict is “{verdict}” under the {reading} reading"
show.table(listed, f"{caption}. As written, each is a mean over {splits}.")

# %% [markdown]
# ## The claims
#
# We turn each claim into a few comparisons, and test them on the papers as written. The closest readings cannot serve: one gives the
# networks more rows than their rivals, and another lets the SVM see the test labels.
#
# **The gain over the best benchmark** means the same in every chapter. On one side is the MLP, the paper's network with a hidden layer, whose kernel and size do best on each
# realization's validation rows. On the other is the benchmark with the highest mean on the test rows, since the claim is to beat them all. Both use
# the same splits, so we subtract within each. On HMEQ, the claims use the paper's strongest models: the ensemble of Table V that validates best.
# A single MLP of Table IV [clearly loses there](hmeq.ipynb#table-iv-one-hidden-layer).
#
# The 95 % intervals are widened twice:
#
# - **Splits of one data set share rows**, so $n$ splits are not $n$ independent experiments. Following Nadeau and Bengio, we multiply the variance
#   of the differences by $1/n + n_\text{test}/n_\text{train}$, and not by $1/n$. Here $n_\text{test}$ and $n_\text{train}$ count rows. The
#   interval then asks whether a difference would hold on *new* data of the same kind.
# - **Seven data sets are seven chances of a fluke.** So the 5 % risk of error is shared equally among a claim's comparisons (Bonferroni's rule).
#
# A comparison is *for* or *against* a claim if its interval lies wholly on that side of zero, and is otherwise *undecided*.
# A claim **holds** if all its comparisons are for it, and is **contradicted** if any is against it. It **holds in part** if
# some are for it, and is **not shown** if none is. Not shown does not mean false.

# %%
evidence = claims.evidence()
verdicts = claims.verdicts(evidence)
show.table(verdicts, f"The papers' claims in our words, each tested on {splits}.")

# %% [markdown]
# A4 and A7 are stronger than the paper's words. It says only that the method needs no costs to decide, and that it can
# be used with depth and ensembles. Both are true by construction, so we test whether they pay. As written, our deep networks carry
# [a bias from switching dropout off](deviations.ipynb#the-slope-how-dropout-is-switched-off), which counts against depth in A7; without it,
# [depth still does not pay](hmeq.ipynb#table-v-depth-dropout-and-ensembles). Paper B's data sets are small, so its
# intervals are wide, though rejection by true label wins [in most splits](reject_option.ipynb#what-it-is-worth-once-deployed).
#
# The claim that matters most is A2, that the network beats every benchmark.

# %%
alt = "For each data set, the MLP's gain over the best benchmark, with a 95 % interval."
show.intervals(evidence.loc["A2"], "A2: gain over the best benchmark (points)", alt)

# %% [markdown]
# On most real sets the mean favours the benchmark, but no interval excludes zero. PAKDD's would, if it were the only test.
# Weak published benchmarks are not the whole reason that the paper found otherwise. Its own leads on PAKDD and Bank Marketing are
# under 0.1 points, and our networks save a little less than its networks do.
#
# BMR is told each new case's costs, and the network is not. Claim A4 leaves BMR out, so that neither side knows them.

# %%
alt = "For each data set, the MLP's gain over the best benchmark that needs no costs."
show.intervals(evidence.loc["A4"], "A4: gain over the best that needs no costs", alt)

# %% [markdown]
# All the evidence is folded below, in points of savings. A5 subtracts the standard deviation across the five kernels for
# the MLPs from that for the linear models. Paper B's differences are in hundredths of a cost or a rate.

# %% tags=["hide-output"]
show.table(
    evidence, "Each comparison's mean difference over n splits, and its 95 % interval."
)

# %% [markdown]
# Paper A also says that the method extends to several classes, and leaves that undone.
# [The review queue](review_queue.ipynb) does it.
#
# ## What the reproduction costs
#
# These are the experiments of `edcpaper reproduce`. A core-hour is an hour of one processor core. [Rerunning](../book/rerunning.md) explains how to check
# them on your own machine, where they may take longer. For most of Table V and some other runs, we made torch's matrix library use its
# faster Intel routines on an AMD processor, which changes only the rounding.

# %%
hours = reproduction.core_hours()[["realizations", "core-hours"]]
show.table(hours, "Processor time of the shipped results.")

# %% tags=["remove-input"]
made = store.provenance()
show.say(
    f"That is {hours['core-hours'].sum():.1f} core-hours in all. The results were computed on",
    f"{show.listed(made['machines'])}, with {show.listed(made['versions'])}.",
)

# %% [markdown]
# ## What we learned

# %% tags=["remove-input"]
tally = "\n- {claim} ({for} for, {undecided} undecided, {against} against)."
show.say(
    *(
        f"\n\n**{name.capitalize()}:**\n" + "".join(group.apply(tally.format_map, axis=1))
        for name, group in verdicts.groupby("verdict")
    )
)

# %% [markdown]
# That the network beats every benchmark is clear only on the two synthetic problems. A number can be right while the ranking
# drawn from it is left to chance. [The next chapter](deviations.ipynb) looks into why the benchmarks moved.
