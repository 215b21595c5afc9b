# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The leaderboard: does the method still win?
#
# > **This chapter is ours.** Neither paper makes these comparisons.
#
# **Against today's methods, is there still a reason to use Paper A's network?**
#
# The paper's own baselines were [weak, some through a fault](deviations.ipynb). Here its network meets seven of today's
# methods on [fifteen data sets](../book/data.md), thirteen of them real. You can
# [enter a method of your own](../book/benchmark.md) with one call.
#
# > **Run it and change it.** In Jupyter, edit the cell below and run all cells. From a shell:
# > `papermill notebooks/stronger_baselines.ipynb out.ipynb -p data pakdd -p fp_cost 200 -p realizations 10`.
# > That takes three or four minutes on two cores. [Rerunning](../book/rerunning.md) has the details.

# %% tags=["parameters"]
data = "all"  # or one data set's name, such as pakdd
fp_cost = None  # None: the data set's own; else a number, or a formula over its columns
fn_cost = None
tp_cost = None
tn_cost = None
realizations = None  # None: all that are shipped, or three under new settings
seed = 0
recompute = False  # True: train again, whatever is stored

# %% tags=["hide-input"]
from edcpaper import leaderboard, show
from edcpaper.benchmark import figures
from edcpaper.benchmark.standings import Board

show.check_parameters(globals())
costs = dict(fp_cost=fp_cost, fn_cost=fn_cost, tp_cost=tp_cost, tn_cost=tn_cost)

# %% [markdown]
# ## The field
#
# There are two ways to use costs. A *two-step* method estimates each case's probability, and then takes the decision with the
# lower expected cost. That second step is [the Bayes minimum-risk rule](bayes_decisions.ipynb), or BMR. The other way is to
# *train on the costs*, so that the model gives a decision and no probability. The first two methods below are this package's.
# We call them *the blend* and *the network*, and the other six *the rivals*.
#
# | Name | What it is | Its settings |
# | --- | --- | --- |
# | blend + BMR | `MinimumRiskClassifier`: a blend of logistic regression, extra trees and boosted trees | its defaults |
# | network, defaults | `BayesRiskClassifier`: Paper A's loss, with [a better recipe](#what-the-networks-defaults-add) | its defaults |
# | logistic + BMR | logistic regression | C of 0.03 or 3 |
# | boosting + BMR | scikit-learn's boosted trees | 6 or 31 leaves |
# | forest + BMR | a random forest of 100 trees | leaves of 1 or 20 rows |
# | weighted boosting | boosted trees, with each row weighted by what an error on it costs | 6 or 31 leaves |
# | CSLogit | the empulse package's linear model, trained on the costs | almost no penalty, or C of 10 |
# | CSBoost | empulse's boosted trees, trained on the costs | depth 2 or 5 |
#
# A *realization* is one split, which all methods share: half of the rows to train, a quarter to validate and a quarter to test.
# The validation rows choose between each rival's two settings, and *calibrate* a two-step rival's probabilities: they correct them
# to match how often such cases turn out positive. The blend and the network never see those rows.
#
# ### Equal terms
#
# - **Splits that do not pay for memory.** Most sets are split at random. HMEQ's loans come in *families* of near-copies, so it is split
#   by family. Hotel Bookings is split by arrival date. [The next chapter](when_a_split_flatters.ipynb) shows why.
# - **The same knowledge.** On those two sets, every method that samples or holds out rows by itself is told which rows belong together:
#   the blend, the network and the forest. The others rely on the validation rows, which are split off in the same way as the test rows.
# - **The same care.** Each of the three boosters adds trees until its loss on the validation rows has not fallen for ten rounds, up to 300.
#   Like the blend's, each has a penalty on its leaves and tries 30 % of the inputs at each cut. On a table of three columns or fewer,
#   where that is less than one column, the validation rows may choose all of them instead.
# - **A cap.** On Taiwan Cards, Hotel Bookings, Lending Club and KDD-98, each realization first draws 10,000 rows.
#
# ## The ranking
#
# *Savings* are the share of the cost that a method avoids, compared with the cheaper of never acting and always acting. A *point*
# is one percentage point of savings. We rank the methods on each real data set by their mean savings, and average the ranks.

# %%
board = Board(data, realizations, recompute, seed=seed, **costs)
ranking = leaderboard(board.rows)
sets, splits = ranking.attrs["sets"], show.counted(board.realizations)
caption = (
    f"Savings in % on {show.counted(sets, 'set')}, with {splits} a set, and their difference from the"
    " leader's in points. Its 95 % interval is for that one comparison."
)
show.table(ranking, caption, 2)

# %% tags=["hide-input"]
blend, network = "blend + BMR", "network, defaults"
alt = "The methods' mean ranks. Bars join those that the data sets cannot tell apart."
figures.ranks(ranking, alt) if sets > 1 else None

# %% [markdown]
# We judge our own method as we judge [the papers' claims](scorecard.ipynb). It must beat the best of the others, not a typical one.
# Any of the seven could have come out best, so the interval is widened until all seven comparisons would hold at once.

# %% tags=["remove-input"]
lead, place = board.headline(), ranking["mean rank"].rank(method="min")
verdict = "So the two cannot be told apart."
if lead["low"] > 0:
    verdict = "That is a clear lead."
elif lead["high"] < 0:
    verdict = "That is a clear loss."
apart = ranking["mean rank"] - ranking["mean rank"].min() >= ranking.attrs["critical"]
show.say(
    f"**By mean rank, the blend is number {place[blend]:.0f} of {len(ranking)}, and the network number {place[network]:.0f}.**",
    f"Of the blend's seven competitors, the one that saves most is {lead.name}. Beside that, the blend's savings are {show.difference(lead)}.",
    verdict,
    board.advice(),
    f"\n\nTwo mean ranks must be {ranking.attrs['critical']:.1f} places apart before chance is an unlikely cause. That is the"
    f" *critical difference* (Nemenyi's test, at 5 %). By it, {ranking.index[0]} is ahead of"
    f" {show.listed(ranking.index[apart], 'no other method')}."
    if sets > 1
    else "",
)

# %% [markdown]
# ### Set by set
#
# A method looks better on the data that shaped it. We chose settings on validation rows, but those are test rows in other
# splits. So the first column says whose settings were chosen with that set in view: the **N**etwork's, the **B**lend's or the
# **R**ivals'. **Hotel Bookings and Lending Club had no say in any design.** They were not wholly unseen: the pilot study that led
# us to try a blend ran on all of the last six sets. Iranian Churn had a say in the blend too, and [is not ranked](../book/data.md#why-iranian-churn-is-not-ranked).

# %% tags=["hide-input"]
means = board.savings()
show.table(means, f"Mean test savings in %, over {splits}.", 1)

# %% tags=["remove-input"]
ahead = board.over_network().sort_values()
show.say(
    f"The blend is ahead of the network on {(ahead > 0).sum()} of the {sets} real sets. Its largest leads are on"
    f" {show.listed(f'{name} ({gap:.1f} points)' for name, gap in ahead[:-3:-1].items())}, and on the rest it averages"
    f" {ahead[:-2].mean():.1f}. On the two sets that had no say, it is"
    f" {show.listed(f'{gap:+.1f} ({name})' for name, gap in ahead[['Hotel Bookings', 'Lending Club']].items())}."
    if data == "all"
    else ""
)

# %% [markdown]
# The synthetic sets are not ranked. Their costs span many orders of magnitude, which can derail the two boosters that train on them.
#
# The next figure sets the blend and the network against the best rival on each set. That rival is picked with hindsight, by
# its test mean, which favours the rivals. The bars are 95 % intervals, widened because the splits share rows, but not for the number of sets.
# All of Hotel Bookings' splits test on the same last months, so its interval says nothing of other seasons.

# %% tags=["hide-input"]
leads = board.leads()
alt = "The lead of the blend and of the network over the best rival on each data set."
figures.leads(leads, f"lead over the best rival (points), over {splits}", alt)


# %% tags=["remove-input"]
def standing(name, lead):
    gaps = lead["difference"]
    if sets == 1:
        return f"- Beside those of {lead['best'].iloc[0]}, **{name}**'s savings are {show.difference(lead.iloc[0])}.\n"
    return (
        f"- **{name.capitalize()}** is ahead of the best rival, or within one point, on {(gaps >= -1).sum()} of {sets} sets."
        f" By the intervals it is clearly ahead on {show.listed(lead.index[lead['low'] > 0], 'no set')}, and clearly behind on"
        f" {show.listed(lead.index[lead['high'] < 0], 'no set')}. Its worst result is {gaps.min():+.1f} points, on {gaps.idxmin()}.\n"
    )


show.say(*(standing(name, lead) for name, lead in leads.items()))

# %% [markdown]
# ### Savings against time
#
# A rival is charged for all of its settings. The times are processor time, not time on the clock. They were taken in several runs on
# busy machines, which slows a processor too, so read them as rough.

# %% tags=["hide-input"]
figures.savings_against_time(
    ranking, "Each method's mean savings against its time to fit."
)

# %% [markdown]
# ### Is the blend worth more than its parts?
#
# Its three members (logistic regression, extra trees and an average of boosters) are each a two-step method too, calibrated
# in the same way. We set the blend two targets:
# to come within one point of the best member on every real set, and to be no worse than any member over all sets.

# %% tags=["remove-input"]
lead, members = board.members()
gaps, best = lead["difference"], members["savings"].idxmax()
missed = show.listed(
    f"{name} ({gap:+.2f} points)" for name, gap in gaps[gaps < -1].items()
)
each_set = (
    f"It is ahead, or within one point, on {(gaps >= -1).sum()} of {sets} sets.",
    f"It misses that target on {missed}."
    if (gaps < -1).any()
    else f"Its worst result is {gaps.min():+.1f} points, on {gaps.idxmin()}.",
)
show.say(
    *(each_set if sets > 1 else ()),
    f"The member that saves most is {best}. Beside the blend's, its savings are {show.difference(members.loc[best])}.",
)

# %% tags=["remove-input", "hide-output"]
caption = f"The blend's lead over its best member, in points, with its 95 % interval over {splits}."
show.table(lead[["best", "difference", "low", "high"]], caption, 1)

# %% [markdown]
# ## When a case's costs are not known
#
# Paper A's selling point is that its network decides without the new case's costs, while BMR needs them. But a second model can
# estimate them from the features.
#
# ### Known only afterwards
#
# Nobody knows a gift, or an insurance claim, until it is made. So on KDD-98 Donors and Auto Claims, **no method sees the amount
# when it decides**, here or in the ranking above. All train on the amounts that were paid. The two-step methods then decide on an
# estimate, which is learned from those amounts and is the same for all of them.

# %% tags=["hide-input"]
late = board.afterwards()
alt = "Each method's lead over the network where the amount is known only afterwards."
figures.leads(
    late, f"lead over the network (points), over {splits}", alt
) if late else None

# %% tags=["remove-input"]
show.say(
    *(
        f"On {name}, beside the network's, the blend's savings are {show.difference(table.loc['blend + BMR'])}."
        for name, table in late.items()
    ),
    "" if late else "This section needs kdd98 or auto_claims.",
)

# %% [markdown]
# ### Known, but withheld
#
# On the other sets we can vary what BMR is told. *Noisy* costs are each off by a random factor, typically 2.7 either way. With
# *unknown* costs it must use the average. *Estimated* ones come from the features, which is what the blend does by itself when it is
# given none.

# %% tags=["hide-input"]
by_knowledge, others = board.by_knowledge(), show.counted(sets - len(late), "set")
caption = f"Mean test savings in % on {others}, with {splits} a set, by what is known of a case's costs."
if late:
    caption += f" The ranking's means differ, because they include {show.listed(late)}."
show.table(by_knowledge, caption, 1) if len(by_knowledge) else None

# %% tags=["remove-input"]
show.say(
    "Our third target was that the blend, given no costs when it decides, be level with the network or ahead.",
    f"Over all {sets} real sets, its" if sets > 1 else "Here its",
    f"savings are {show.difference(board.without_costs())}.",
)

# %% [markdown]
# Withholding is the easier test. On most of these sets the features all but fix the costs. And where the two costs keep one
# ratio, as on HMEQ, BMR needs only that ratio. [A later chapter](when_costs_matter.ipynb) varies the costs themselves.
#
# ## What the network's defaults add
#
# `BayesRiskClassifier` keeps Paper A's loss and its linear kernel, and changes the recipe around them.
#
# - **Inputs.** A missing value gets a flag. A skewed number is replaced by the normal score of its rank. The rivals get these too.
# - **Ramps.** Each number also becomes up to twelve inputs, each rising from 0 to 1 between two of its quantiles
#   {cite:p}`gorishniy2022`. One weight can then bend one stretch of a column, as a tree's split does. The two linear rivals get these too.
# - **Training.** Adam, 25 ReLU units and light dropout. The weight decay shrinks as the rarer class grows, and a penalty on
#   the first layer's absolute weights silences useless inputs.
# - **Five networks.** Each stops on a different fifth of the rows, so together they learn from all of them.
#
# We chose these from dozens of trials, where a rival has two. On the other hand, one recipe must serve every set.

# %% tags=["remove-input"]
gains = board.recipes()
show.say(
    f"On Paper A's data and its random splits, these defaults change the savings of its best one-layer network by"
    f" {show.span(gains['defaults'], '+z.1f')} points. A second setting to choose from (tanh units, no dropout) would change"
    f" them by a further {show.span(gains['tuning'], '+z.1f')}."
    if len(gains)
    else ""
)

# %% [markdown]
# ## Which method, when
#
# | Your situation | Start with |
# | --- | --- |
# | You know each new case's costs | [`MinimumRiskClassifier`](../book/library.md), the blend. It needs no tuning, gives a probability, and follows new costs with no retraining. |
# | A case's costs are known only afterwards | `MinimumRiskClassifier`. Give it the costs when you fit, and it estimates them when it decides. |
# | Many rows are near-copies, and new cases will not be | Either estimator, with `fit(X, y, groups=...)`. [Test on whole groups](when_a_split_flatters.ipynb#check-your-own-table) too. |
# | You already have well-tuned boosted trees | Keep them. Calibrate their probabilities, and decide by BMR. |
# | The model must be small, or fast to fit | Logistic regression with BMR: `MinimumRiskClassifier(LogisticRegression())`. |
# | You already train a neural network | `BayesRiskLoss`, in place of its loss. |
# | A person can review some cases | [The review queue](review_queue.ipynb). |
#
# Whatever you choose, keep related rows on one side of the split, and check the costs. Either can move savings by more than the
# choice of method does.
# [`your_data`](your_data.ipynb) tries both of our estimators on your own file.
