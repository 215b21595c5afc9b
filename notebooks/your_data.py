# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Your data, your costs

# %% [markdown] tags=["not-on-page"]
# **What would a model have saved on your own cases, and can you defend that figure?**
#
# Give this notebook a table of past cases, the column with their outcome, and what each mistake costs. It
# trains on three quarters of the rows, reports in money on the other quarter, the *held-out* rows, and
# [advises](../book/report.md#the-advice) you to adopt the model, to trial it, or to keep today's way. Name a date
# in `split_by`, and it [retrains period by period](../book/report.md#a-backtest), as you would. With no file, it
# runs on German Credit, a public table of loans, and decides which to refuse. The costs matter more than the
# model, so read [stating costs](../book/stating_costs.md) first.
#
# One command runs this chapter on your file, and writes it as a page that you can send:
#
# ```sh
# edcpaper report loans.csv --target BAD --pos-label 1 --fn-cost "0.75 * LOAN" --fp-cost "0.15 * LOAN" \
#     --action refuse --currency USD
# ```
#
# There are two models. The command saves the *blend*, which [wins more often](stronger_baselines.ipynb) and
# takes new costs without retraining. This notebook saves Paper A's *network*, unless you set `model` to
# "blend". Both show the other model beside their own.
#
# > **Run it and change it.** In Jupyter, edit the cell below and run all cells. From a shell:
#
# ```sh
# papermill notebooks/your_data.ipynb out.ipynb -p data loans.csv -p target BAD -p pos_label 1 \
#     -p fn_cost "0.75 * LOAN" -p fp_cost "0.15 * LOAN" -p model blend
# ```
#
# [The guide](../book/report.md) explains every parameter.

# %% tags=["parameters"]
data = None  # a CSV, TSV, xlsx or Parquet file; None is German Credit
target = None  # the column of the outcome
pos_label = None  # the outcome to act on; needed unless it is 1
fp_cost = None  # acting on a negative case: a number, or a formula over the columns
fn_cost = None  # not acting on a positive case
tp_cost = None  # acting on a positive case; None is free
tn_cost = None  # not acting on a negative case; None is free
review_cost = None  # adds a third action: a review, which finds the right decision
known_afterwards = None  # the costs known only after the outcome; found if not given
action = None  # your verb for acting on a case, such as "refuse" or "call"
currency = None  # the unit of the costs, such as "EUR"
model = "network"  # the one to measure and save: "network" or "blend"
refit = False  # save a model that has learned from all the rows
exclude = None  # columns not to learn from, separated by commas
include = None  # columns to learn from, though they look like identifiers or leaks
identifier = None  # the column that names the rows; found if not given
split_by = None  # a customer column to keep together, or a date to backtest by
delay = 0  # the periods that an outcome takes to become known
current_decision = None  # today's policy: a column of its decisions, or a condition
group_by = None  # a column by which to break the results down
capacity = None  # the largest share of cases that you can act on, from 0 to 1
read_options = None  # for an ambiguous file: the arguments of load_table, as JSON
output_dir = None  # where to write; None is "results" if data is given
seed = 0  # another seed gives another random split

# %% tags=["hide-input"]
# Read the file
from edcpaper import show
from edcpaper.report.problem import read_problem
from edcpaper.report.sections import Report
from edcpaper.report.study import Study

show.check_parameters(globals())
problem = read_problem(
    data,
    target,
    pos_label,
    fp_cost=fp_cost,
    fn_cost=fn_cost,
    tp_cost=tp_cost,
    tn_cost=tn_cost,
    review_cost=review_cost,
    known_afterwards=known_afterwards,
    exclude=exclude,
    include=include,
    identifier=identifier,
    split_by=split_by,
    delay=delay,
    current_decision=current_decision,
    group_by=group_by,
    action=action,
    currency=currency,
    read_options=read_options,
    seed=seed,
)

# %%
# Train the model, and try it on rows that it has not seen
precision = "float64" if data is None else "float32"
study = Study(problem, capacity, model, refit=refit, dtype=precision)
report = Report(study)

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
report.answer()

# %% tags=["remove-input"]
report.terms()

# %% tags=["remove-input"]
report.periods_in_words()

# %% tags=["remove-input"]
report.periods()

# %% [markdown]
# ## What the model adds

# %% tags=["remove-input"]
report.yardsticks()

# %% tags=["remove-input"]
report.yardsticks_in_words()

# %% [markdown]
# An interval covers chance, but not wrong costs or a future unlike the past.
#
# ## How many cases to act on
#
# A line shows the saving if you act on the best so many cases. The model stops where it expects no more gain. A
# higher point nearby may be luck.

# %% tags=["remove-input"]
# Compare the rankings
report.money_by_count()

# %% tags=["remove-input"]
report.capacity_in_words()

# %% [markdown]
# ## Who is acted on

# %% tags=["remove-input"]
report.groups()

# %% tags=["remove-input"]
report.groups_in_words()

# %% [markdown]
# A case's **score** estimates the money that acting on it would save. Its **reasons** are the columns that
# speak most for its decision.

# %% tags=["remove-input"]
# Find the reasons for each decision
report.first_decisions()

# %% tags=["remove-input"]
report.review()

# %% [markdown]
# ## Which columns matter
#
# A column is worth what the model loses when it is shuffled among the cases. Similar columns share the credit,
# and none of this shows a cause.

# %% tags=["remove-input"]
# Measure what the columns are worth
report.importance()

# %% tags=["remove-input"]
report.importance_in_words()

# %% [markdown]
# ## If the costs are off
#
# Suppose that you keep these decisions, but that an error does less or more **harm** than you stated. Its harm is
# what it costs beyond the right decision.

# %% tags=["remove-input"]
report.sensitivity()

# %% tags=["remove-input"]
report.sensitivity_in_words()

# %% [markdown]
# ## Would another model do better?
#
# The **blend** estimates each case's chance of being positive, and then takes
# [the decision that costs less on average](bayes_decisions.ipynb). It combines three simpler models, and the
# table also shows each of them alone. The **network** [learns the decisions straight from the costs](parzen_risk.ipynb).

# %% tags=["remove-input"]
# Compare with other models
report.models()

# %% tags=["remove-input"]
report.models_in_words()

# %% [markdown]
# ## Can the chances be trusted?
#
# Of the cases that are given a chance of 20 %, about 20 % should turn out positive.

# %% tags=["remove-input"]
report.calibration()

# %% tags=["remove-input"]
report.calibration_in_words()

# %% [markdown]
# ## For the analyst

# %% tags=["remove-input"]
report.reading()

# %% tags=["remove-input"]
report.columns()

# %% [markdown]
# A feature is a column that the model learns from. Check the list: each must be known at the moment of the
# decision, and lawful to use for it.

# %% [markdown] tags=["not-on-page"]
# ## What to do next

# %% tags=["not-on-page"]
folder = output_dir or (None if data is None else "results")
if folder:
    print(f"Wrote {show.listed(study.write(folder))} to {folder}.")

# %% [markdown] tags=["not-on-page"]
# Given a file or an `output_dir`, that cell saves the model measured above (with `refit`, one that has learned
# from all the rows), and the decisions on the held-out rows.
# The first command below [applies it to new cases](../book/next_month.md),
# and the second turns this notebook into a page to send.
#
# ```sh
# edcpaper decide results/model.npz february.csv --output decisions.csv
# edcpaper page out.ipynb
# ```
