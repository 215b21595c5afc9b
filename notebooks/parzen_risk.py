# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A risk that a network can descend
#
# **The cost of a classifier jumps each time a decision flips, so it has no useful gradient. How can
# a network be trained on it?**
#
# Paper A's answer is to blur each output a little. This chapter draws that idea, derives the loss,
# Eqs. (7)-(24), and then builds the whole method in one cell of NumPy. It follows
# [the chapter on the Bayes rule](bayes_decisions.ipynb).
#
# > **Run it and change it.** In Jupyter, edit the cell below and run all cells. From a shell:
# > `papermill notebooks/parzen_risk.ipynb out.ipynb -p kernel triangle`.
# > [Rerunning](../book/rerunning.md) has the details.

# %% tags=["parameters"]
kernel = "gaussian"  # the bump to draw: gaussian, uniform, linear, triangle or absolute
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
from functools import partial

import numpy as np
import pandas as pd
import torch
from scipy.integrate import quad

from edcpaper import BayesRiskClassifier, BayesRiskLoss, savings, show
from edcpaper.data.synthetic import PROBLEMS, grid
from edcpaper.kernels import KERNELS, get_kernel
from edcpaper.risk import risk_gradient

show.check_parameters(globals())
tensor = partial(torch.tensor, dtype=torch.float64)
drawn = get_kernel(kernel)

# %% [markdown]
# ## One output and a fixed threshold
#
# A network with weights $\mathbf{w}$ turns a case into one number, and the decision is its sign:
#
# $$
# z = f_\mathbf{w}(\mathbf{x}), \tag{7}
# $$
#
# $$
# \hat{y} = \begin{cases} 1 & \text{if } z \ge 0 \cr 0 & \text{if } z < 0. \end{cases} \tag{8}
# $$
#
# The last unit is a tanh, so $z$ lies in $[-1, 1]$. No cost appears in (8). Training must build the
# costs into the weights, and a new case can then be decided without knowing its costs.
#
# For now let correct decisions be free, and let $c_0$ and $c_1$ be the cost of an error on each
# class. By (8), an error is an output on the wrong side of zero. So each error probability is an area under
# the density of the *output*, which has one dimension however many features there are:
#
# $$
# \Pr(D_1 \mid C_0) = \int_0^\infty p(z \mid C_0)\, dz, \tag{10}
# $$
#
# $$
# \Pr(D_0 \mid C_1) = \int_{-\infty}^0 p(z \mid C_1)\, dz. \tag{11}
# $$
#
# ## Parzen windows
#
# We do not know those densities. We have only the output $z_n$ of each training case $n$. Parzen's
# way to estimate a density is to put a small bump on each sample, and average the bumps. With $S_i$
# the cases of class $i$, and $L_i$ their number,
#
# $$
# \hat{p}(z \mid C_i) = \frac{1}{L_i} \sum_{n \in S_i} k_i(z - z_n), \tag{12}
# $$
#
# $$
# S_i = \{ n : y_n = i \}. \tag{13}
# $$
#
# The bump $k_i$ is called the **kernel**. Here are six cases, three of each class. One of each is on the
# wrong side of zero. (In the code, `drawn` is the kernel chosen at the top of the page, and `tensor` hands
# numbers to PyTorch.)

# %%
y = np.array([0, 0, 0, 1, 1, 1])
z = np.array([-0.8, -0.25, 0.3, -0.35, 0.15, 0.75])
cost = np.array([1, 3, 1, 5, 2, 2])  # of an error on that case
side = 2 * y - 1  # where each output belongs: -1 is left of zero, +1 is right

line = np.linspace(-1.8, 1.8, 721)
bumps = pd.DataFrame(drawn.density(tensor(side * (line[:, None] - z))), line)
cases = pd.DataFrame({"y": y, "z": z, "cost": cost})
alt = "Six outputs on a line, a bump on each, and each class's wrong side shaded."
show.parzen_windows(cases, bumps, alt)

# %% [markdown]
# The dotted bumps add up to the solid curve, which is the estimate (12). Its shaded part estimates
# the chance of an error on that class. Imagine sliding one case along the line. The *count* of errors
# stays put until the case crosses zero, and then jumps. The shaded *area* changes all the way, so it
# has a slope to follow.
#
# A kernel can be any density. The paper draws five and describes them in words; these formulas are our
# reading. Each is class 1's kernel $k_1(u)$, at a distance $u$ from the case. It is zero outside $[-1, 1]$,
# except for the Gaussian, which keeps its tails.
#
# | Kernel | $k_1(u)$ |
# | --- | --- |
# | Gaussian (G) | a normal density of variance $0.15$ |
# | uniform (U) | $1/2$ |
# | linear (L) | $(1 + u)/2$ |
# | triangle (T) | $1 - \lvert u \rvert$ |
# | absolute (A) | $\lvert u \rvert$ |
#
# > **Where the paper slips.** Its text sets $k_0(z) = -k_1(z)$, which is no density. The caption of
# > its Fig. 1 is right: class 0 uses the mirror image, $k_0(z) = k_1(-z)$.
#
# We need areas, so each kernel comes with its integral:
#
# $$
# K_i(z) = \int_{-\infty}^z k_i(a)\, da. \tag{14}
# $$

# %%
u = np.linspace(-1.3, 1.3, 521)
shapes = pd.DataFrame({name: k.density(tensor(u)) for name, k in KERNELS.items()}, u)
areas = pd.DataFrame({name: k.integral(tensor(u)) for name, k in KERNELS.items()}, u)
panels = {"Fig. 1: the kernel k₁": shapes, "its integral K₁": areas}
alt = "The five kernels, and their integrals from 0 to 1."
show.curves(panels, "u", "density, or area", alt)

# %% [markdown]
# The kernels differ a great deal, but every integral is a smooth step from 0 to 1. Substituting
# $a = z - z_n$ gives the part of one bump on each side of the threshold:
#
# $$
# \int_0^\infty k_i(z - z_n)\, dz = 1 - K_i(-z_n), \tag{15}
# $$
#
# $$
# \int_{-\infty}^0 k_i(z - z_n)\, dz = K_i(-z_n). \tag{16}
# $$
#
# So the wrong side of a positive's bump is $K_1(-z_n)$. That of a negative's is $1 - K_0(-z_n)$,
# which the mirror symmetry turns into $K_1(z_n)$. One function serves both classes.
#
# ## The loss
#
# Put (12) into (10) and (11). The integral of a sum is the sum of the integrals, so each case
# contributes the part of its own bump that lies on the wrong side. Give that part the case's own
# cost, and weight each class by an estimate $\hat{P}$ of its prior. That is the **loss** $J$, which training lowers:
#
# $$
# \begin{aligned}
# J(\mathbf{w}) = {} & \frac{\hat{P}_0}{L_0} \sum_{n \in S_0} c_0(\mathbf{x}_n) \big( 1 - K_0(-z_n) \big) \cr
# & + \frac{\hat{P}_1}{L_1} \sum_{n \in S_1} c_1(\mathbf{x}_n)\, K_1(-z_n).
# \end{aligned} \tag{17}
# $$

# %%
cases["wrong"] = drawn.integral(tensor(-side * z))  # (15) and (16)
alt = "Six bumps, each as tall as its case's cost, with the wrong side shaded."
show.priced_bumps(cases, bumps, alt)

# %% [markdown]
# These are the same six cases, one to a row. **The loss is the shaded area**, averaged over the
# cases, and training slides the bumps to shrink it. The dear error in the fourth row dominates. But
# the second case pays too, although it is decided correctly: it is dear, and close to zero.
#
# If the priors are not known otherwise, the shares of the training set estimate them. The class sizes
# then cancel, and one plain sum remains:
#
# $$
# \hat{P}_0 = \frac{L_0}{L}, \qquad \hat{P}_1 = \frac{L_1}{L}, \tag{18}
# $$
#
# $$
# \bar{c}_i(\mathbf{x}) = \frac{c_i(\mathbf{x})}{L}, \tag{19}
# $$
#
# $$
# \begin{aligned}
# J(\mathbf{w}) = {} & \sum_{n \in S_0} \bar{c}_0(\mathbf{x}_n) \big( 1 - K_0(-z_n) \big) \cr
# & + \sum_{n \in S_1} \bar{c}_1(\mathbf{x}_n)\, K_1(-z_n).
# \end{aligned} \tag{20}
# $$
#
# The paper reuses a symbol here. This $\bar{c}_i(\mathbf{x})$ is one case's cost divided by $L$. It
# is not the expected cost $\bar{c}(i \mid \mathbf{x})$ of Eq. (4).
#
# ### The paper's route, and a check
#
# > **Skip on a first reading.** This corrects the paper's way to (17), and confirms that the library's
# > `BayesRiskLoss` is the sum (20).
#
# The paper starts from [the risk (2)](bayes_decisions.ipynb#the-risk-of-a-rule), with
# estimates, marked by hats, in place of the probabilities. $E$ is the average over cases:
#
# $$
# \begin{aligned}
# J(\mathbf{w}) = E \big[ & c_0(\mathbf{x})\, \widehat{\Pr}(D_1 \mid C_0)\, \hat{P}_0 \cr
# & + c_1(\mathbf{x})\, \widehat{\Pr}(D_0 \mid C_1)\, \hat{P}_1 \big].
# \end{aligned} \tag{9}
# $$
#
# > **Where the paper slips.** Like (2), Eq. (9) sets one case's cost before a whole class's
# > probability, so (17) does not follow from it. Eq. (17) is the better formula: it is the sample
# > average of the true risk, with each 0-or-1 error blurred. In (17), (20) and (23) the paper also
# > writes $c(\mathbf{x})$ where $c(\mathbf{x}_n)$ is meant.
#
# To test `BayesRiskLoss`, go the long way round: measure the six shaded areas by
# numerical integration, for each kernel in turn.


# %%
def wrong_side(k, margin):
    """The area left of zero, under a bump that is `margin` to the right of it."""
    corners = [margin - 1, margin]
    return quad(lambda at: k.density(tensor(at - margin)), -5, 0, points=corners)[0]


before_tanh = tensor(np.arctanh(z))  # what the loss takes
for name, k in KERNELS.items():
    shaded = np.mean(cost * [wrong_side(k, margin) for margin in side * z])
    by_20 = BayesRiskLoss(name)(before_tanh, tensor(y), fp_cost=cost, fn_cost=cost).item()
    assert np.isclose(shaded, by_20)
    print(f"{name:9} shaded area {shaded:.5f}, (20) by the library {by_20:.5f}")

# %% [markdown]
# The library goes a little further than (20), in three ways:
#
# - Correct decisions may have a price too. A case then pays for its cheaper decision whatever happens, and
#   (20) applies to the extra cost of the dearer one.
# - If the *wrong* decision is the cheaper one, the case counts as a member of the other class.
# - If the training set's class shares are not the true ones, the argument `class_prior` puts the true ones into (17).
#
# ## The gradient
#
# Gradient descent takes steps of size $\mu$ downhill:
#
# $$
# \mathbf{w} \leftarrow \mathbf{w} - \mu\, \frac{\partial J}{\partial \mathbf{w}}. \tag{21}
# $$
#
# The weights reach $J$ only through the outputs, so by the chain rule case $n$ contributes
#
# $$
# \frac{\partial J}{\partial z_n}\, \frac{\partial z_n}{\partial \mathbf{w}}. \tag{22}
# $$
#
# The second factor is ordinary backpropagation. The first is all that is new, and since $K' = k$, it
# is the kernel itself:
#
# $$
# \frac{\partial J}{\partial z_n} = \begin{cases} -\bar{c}_1(\mathbf{x}_n)\, k_1(-z_n) & \text{if } y_n = 1 \cr +\bar{c}_0(\mathbf{x}_n)\, k_0(-z_n) & \text{if } y_n = 0. \end{cases} \tag{23}
# $$
#
# In the picture, that is the height at which a case's bump crosses zero. PyTorch's automatic
# differentiation knows nothing of (23), so it makes an independent check on the library's `risk_gradient`, which is (23). It gives the slope with respect to
# the last tanh's *input*. So the second factor of (22) is here the slope of that tanh, $1 - z_n^2$.

# %%
before_tanh = tensor(np.arctanh(z), requires_grad=True)
stakes = tensor(side * cost / len(y))  # c-bar of (19), negative for class 0
fourth = {}
for name, k in KERNELS.items():
    risk = BayesRiskLoss(name)(before_tanh, tensor(y), fp_cost=cost, fn_cost=cost)
    [automatic] = torch.autograd.grad(risk, before_tanh)
    by_23 = risk_gradient(k, tensor(z), stakes)
    by_22 = by_23 * tensor(1 - z**2)
    assert torch.allclose(by_22, automatic)
    fourth[name] = [slope[3].item() for slope in (by_23, by_22, automatic)]
slopes = pd.DataFrame(fourth, ["by (23)", "times 1 - z², by (22)", "automatic"]).T
show.table(slopes, "The slope of the loss, for the fourth case.", digits=4)

# %% [markdown]
# The paper adapts $\mu$ after each **epoch**, one pass over the training cases. If $J$ fell, the step
# grows by 5 %. If it rose, the epoch is undone and the step is halved. In the library, that is
# `optimizer="adaptive"`.
#
# ## Build it
#
# That is the whole method, so we can write it. The data are the paper's second synthetic problem,
# whose best boundary is curved. A false alarm costs 1, and a miss costs $e^{x_1}$.

# %%
problem, stream = PROBLEMS["synthetic_2"], np.random.default_rng(seed)
X, y = problem.sample(1000, stream)
cost = np.where(y, np.exp(X["x1"]), 1)


def standardised(points):
    return ((points - X.mean()) / X.std()).to_numpy()


# %% [markdown]
# The network has ten hidden tanh units, with weights `W` and biases `b`. Its output unit has weights
# `v` and bias `d`. The kernel is the linear one. Each step uses all the cases, and the step
# size stays fixed. We draw the first weights just as the library does, so that we can compare the two.

# %%
first = np.random.default_rng([seed, 2, 0])
W, b = first.uniform(-1, 1, (10, 3))[:, :2] * np.sqrt(6 / 12), np.zeros(10)
v, d = first.uniform(-1, 1, 10) * np.sqrt(6 / 11), 0.0

# %%
x = standardised(X)
c = cost / len(y)  # (19)
side = np.where(y, 1, -1)


def forward(x, W, b, v, d):
    h = np.tanh(x @ W.T + b)
    return h, np.tanh(h @ v + d)  # (7)


mu, history = 0.1, []
for _epoch in range(3000):
    # 1. Forward: the outputs, and the loss (20) with K1(u) = (1 + u)^2 / 4.
    h, z = forward(x, W, b, v, d)
    history.append(c @ ((1 - side * z) ** 2 / 4))

    # 2. Backward: (23) with k1(u) = (1 + u) / 2, then (22) through each tanh.
    dz = -side * c * (1 - side * z) / 2
    dout = dz * (1 - z**2)
    dhid = np.outer(dout, v) * (1 - h**2)
    dW, db = dhid.T @ x, dhid.sum(axis=0)
    dv, dd = dout @ h, dout.sum()

    # 3. Update: the step (21).
    W, b = W - mu * dW, b - mu * db
    v, d = v - mu * dv, d - mu * dd

print(f"the loss fell from {history[0]:.3f} to {history[-1]:.3f}")

# %% [markdown]
# Only two lines of the loop know about costs or kernels: the loss, and its slope `dz`. The rest would
# train any network.
#
# Did it learn the right thing? Here the true densities are known, so we can ask the Bayes rule (3), and score
# both on 100,000 new cases.


# %%
def bayes(points):
    """What deciding 1 is expected to save. The Bayes rule follows its sign."""
    p = problem.posterior(points)
    return p * np.exp(points["x1"].to_numpy()) - (1 - p)


def network(points):
    _, z = forward(standardised(points), W, b, v, d)
    return z


X_new, y_new = problem.sample(100_000, stream)
new_costs = {"fp_cost": 1, "fn_cost": np.exp(X_new["x1"])}
rules = {"Bayes rule": bayes, "our network": network}
for name, rule in rules.items():
    print(f"{name:11} saves {savings(y_new, rule(X_new) >= 0, **new_costs):.1%}")

window = grid((-4, 10), (-8, 8), 201)
scores = {name: rule(window) for name, rule in rules.items()}
alt = "The second synthetic problem. The learned boundary follows the Bayes boundary."
show.boundaries(X[:500], y[:500], window, scores, alt)

# %% [markdown]
# The two boundaries are close wherever there are cases. They part where there are none, which costs
# almost nothing. In [the playground](playground.ipynb) you can watch such a network learn.
#
# ### The library does the same
#
# > **Skip on a first reading.** This confirms that `BayesRiskClassifier` takes the very steps of the loop above.
#
# Here is the library, with its additions to the paper switched off. One difference remains. Where (19) divides
# the costs by $L$, the library divides them by the bill of the cheaper trivial policy, (27), so that one step
# size suits any currency. To take the same steps as the loop above, it needs a step size that undoes this.

# %%
trivial = min(c[y].sum(), c[~y].sum())
model = BayesRiskClassifier(
    hidden_layer_sizes=(10,),
    kernel="linear",
    activation="tanh",
    optimizer="fixed",
    learning_rate=mu * trivial,
    max_epochs=3000,
    batch_size=len(y),
    n_estimators=1,  # this and the next four switch the additions off
    dropout=0,
    weight_decay=0,
    patience=None,
    scaling="none",
    dtype="float64",
    random_state=seed,
)
model.fit(x, y, fp_cost=cost, fn_cost=cost)

ours = network(X_new)
library = model.decision_function(standardised(X_new))
assert np.abs(ours - library).max() < 1e-8
print("first outputs, by hand:   ", ours[:4].round(3))
print("first outputs, by library:", library[:4].round(3))

# %% [markdown]
# After 3,000 epochs the two agree on all the new cases, to eight decimals or better.
#
# ## What the kernel does
#
# Eq. (23) says that the kernel decides *which cases pull* on the weights. Below is the pull of a
# positive case, which is misclassified when its output is left of zero.

# %%
out = tensor(np.linspace(-1, 1, 81))
pulls = {name: -risk_gradient(k, out, tensor(1)) for name, k in KERNELS.items()}
pull = pd.DataFrame(pulls, out.numpy())
on_weights = pull.mul(1 - pull.index**2, axis=0)
panels = {"on the output: (23)": pull, "on the weights: (22)": on_weights}
alt = "Each kernel's pull against the output. Through the tanh, every pull fades at both ends."
show.curves(panels, "output z of a positive case", "pull per unit of cost", alt)

# %% [markdown]
# The left panel is the pull on the output. With the Gaussian and the triangle, cases near the boundary pull
# hardest, and distant errors hardly at all. The uniform kernel treats all alike, and the absolute kernel
# favours the extremes. Only with the linear kernel does an error pull harder than a correct case at the same
# distance. The right panel is what reaches the weights. The tanh is flat near its ends, so there every pull
# fades, and even the linear kernel gives up on the worst errors. The slider shows one kernel at a time:

# %% tags=["hide-input"]
frames = [
    (
        f"With the {name} kernel, a bad error (z = -0.8) pulls on the output"
        f" {pull[name].iloc[8] / pull[name].iloc[72]:.1f} times as hard as a safe case (z = 0.8).",
        {title: panel[name].reset_index() for title, panel in panels.items()},
    )
    for name in KERNELS
]
axes = {"output z of a positive case": (-1, 1), "pull per unit of cost": (0, 1.2)}
show.slider("kernel-slider", {"Kernel": (list(KERNELS), 2)}, frames, axes)

# %% [markdown]
# ## Two kernels are familiar losses
#
# > **Skip on a first reading.** The result: with the linear kernel, the loss is cost-weighted squared error. With the
# > uniform kernel, it is the expected cost of a logistic model.
#
# The paper points out that (23) takes no more work than the usual loss, the mean squared error (which it
# calls MMSE). For a target $t_n$, that has the gradient
#
# $$
# \frac{\partial J_{\mathrm{MMSE}}}{\partial z_n} = -2\,(t_n - z_n). \tag{24}
# $$
#
# The likeness goes deeper than the paper says. Give class 1 the target $t_n = +1$, and class 0 the
# target $t_n = -1$. A case's term of (20) is then $\bar{c}\, K_1(-t_n z_n)$ for either class. For the
# linear kernel, since $t_n^2 = 1$,
#
# $$
# \begin{aligned}
# K_1(-t_n z_n) &= \int_{-1}^{-t_n z_n} \frac{1 + u}{2}\, du \cr
# &= \tfrac14 (1 - t_n z_n)^2 \cr
# &= \tfrac14 (t_n - z_n)^2.
# \end{aligned}
# $$
#
# So the **linear kernel is cost-weighted squared error**, and its gradient is a quarter of (24), times
# the cost. For the uniform kernel, write the output as $z = \tanh a$:
#
# $$
# K_1(z) = \frac{1 + \tanh a}{2} = \frac{1}{1 + e^{-2a}}.
# $$
#
# That is the logistic function. Read it as the probability of deciding 1. A negative case then pays
# its cost with that probability, and a positive case with the rest. So the **uniform kernel is the
# expected cost** of a logistic model. That is the objective of cost-sensitive logistic regression, one
# of the paper's own benchmarks.

# %%
assert torch.allclose(KERNELS["linear"].K(-out), (1 - out) ** 2 / 4)
assert torch.allclose(KERNELS["uniform"].K(out.tanh()), torch.sigmoid(2 * out))

# %% [markdown]
# ## Does it find the Bayes rule?
#
# > **Skip on a first reading.** The answer is yes, for every kernel, given enough cases and a large enough network.
#
# Suppose that there are infinitely many cases, and that the network is large enough to choose any $z$ at each
# $\mathbf{x}$. The cases at one $\mathbf{x}$ then share an output, and their part of the loss is
# $A\, K_1(-z) + B\, K_1(z)$, where $A = c_1 \Pr(C_1 \mid \mathbf{x})$ and
# $B = c_0 \Pr(C_0 \mid \mathbf{x})$ are the expected costs (4) of deciding 0 and 1. The Bayes rule decides 1 when
# $A > B$. The figure shows the best $z$ for each balance of the two.

# %%
share = np.linspace(0.005, 0.995, 100)  # A / (A + B)
tried = tensor(np.linspace(-1, 1, 201))
best = {}
for name, k in KERNELS.items():
    risks = tensor(share).outer(k.K(-tried)) + tensor(1 - share).outer(k.K(tried))
    best[name] = tried[risks.argmin(1)].numpy()
    assert ((best[name] >= 0) == (share > 0.5))[np.abs(share - 0.5) > 0.01].all()
alt = "The linear kernel's best output is a straight line. For the other four it is one step."
show.curves(pd.DataFrame(best, share), "A / (A + B)", "best output z", alt)

# %% [markdown]
# Every kernel crosses zero at $A = B$, so every kernel aims at the Bayes rule. The four symmetric
# kernels share one curve, the step. They have $K_1(-z) = 1 - K_1(z)$, so their risk is $A + (B - A) K_1(z)$.
# That is least at $z = 1$ if $A > B$, and at $z = -1$ if $A < B$. A tanh never quite gets there, so
# the weights keep growing.
#
# The linear kernel asks instead for the smooth function $z = (A - B)/(A + B)$, so its output also
# *ranks* the cases. That output is not a probability, because the costs are mixed into it.

# %% [markdown]
# ## Exercises
#
# `edcpaper notebooks homework --exercises` writes these as [a sheet without the solutions](../book/course.md#homework).

# %% [markdown]
# A network's output $z$ lies in $[-1, 1]$, and it decides 1 when $z \ge 0$. A kernel $k_1$ is a density, and $K_1$ is its integral from
# the left. The share of a case's bump that lies on the wrong side of zero is $K_1(-z)$ for a positive, and $K_1(z)$ for a negative. The
# loss (20) is that share times the cost of an error on the case, averaged over all the cases.

# %%
import numpy as np
import torch

from edcpaper import BayesRiskClassifier, BayesRiskLoss, savings
from edcpaper.data.synthetic import PROBLEMS


def draw(rows, seed):
    """Cases of the paper's second problem: features, class and the cost of an error."""
    X, y = PROBLEMS["synthetic_2"].sample(rows, np.random.default_rng(seed))
    return X.to_numpy(), y, np.where(y, np.exp(X["x1"]), 1)


# %% [markdown]
# **1.** The cases at one $\mathbf{x}$ share an output $z$, and their part of the loss is $A\, K_1(-z) + B\, K_1(z)$, where $A$ and $B$
# are the expected costs of deciding 0 and 1. Show that with the linear kernel, $k_1(u) = (1 + u)/2$, the best output is
# $z = (A - B)/(A + B)$.
#
# <details class="edc-solution"><summary>Show the solution</summary>
#
# The linear kernel has $K_1(u) = (1 + u)^2 / 4$, so the risk at one $\mathbf{x}$ is
#
# $$
# R(z) = \tfrac14 A (1 - z)^2 + \tfrac14 B (1 + z)^2.
# $$
#
# Differentiate, and collect the terms in $z$:
#
# $$
# \begin{aligned}
# R'(z) &= -\tfrac12 A (1 - z) + \tfrac12 B (1 + z) \cr
# &= \tfrac12 \big( (A + B)\, z - (A - B) \big).
# \end{aligned}
# $$
#
# The slope is zero at
#
# $$
# z = \frac{A - B}{A + B}.
# $$
#
# This is a minimum, because $R''(z) = (A + B)/2$ is positive. It lies in $[-1, 1]$, because neither
# $A$ nor $B$ is negative.
#
# </details>
#
# **2.** Show that no kernel prefers the wrong side: if $A > B$, then an output $z > 0$ has no more
# risk than its mirror image $-z$.
#
# <details class="edc-solution"><summary>Show the solution</summary>
#
# Write $R(z) = A\, K_1(-z) + B\, K_1(z)$, and subtract:
#
# $$
# \begin{aligned}
# R(-z) - R(z) = {} & A\, K_1(z) + B\, K_1(-z) \cr
# & - A\, K_1(-z) - B\, K_1(z) \cr
# = {} & (A - B) \big( K_1(z) - K_1(-z) \big).
# \end{aligned}
# $$
#
# The first factor is positive. The second is the kernel's area between $-z$ and $z$, which cannot be
# negative. So $R(z) \le R(-z)$, whatever the kernel's shape.
#
# </details>
#
# **3.** Write `parzen_loss(z, y, cost, K)`, the loss (20), in NumPy.


# %% tags=["hide-cell"]
def parzen_loss(z, y, cost, K):
    """The loss, as one number. `K` is the function K1, and takes an array.

    `z`, `y` and `cost` are arrays with a value for each case. `y` is True for class 1.
    """
    wrong_share = np.where(y, K(-z), K(z))
    return np.mean(cost * wrong_share)


# %% tags=["check", "hide-cell"]
trials = {  # z, y and cost, and the right loss
    "A positive at z = 1 is safe, and pays nothing": ([1.0], [True], [1], 0),
    "A negative at z = 1 pays its whole cost": ([1.0], [False], [3], 3),
    "Average over the cases": ([0.0, 0.0], [True, False], [4, 12], 2),
    "Each share goes with its own cost": ([-0.6, 0.2], [True, False], [5, 1], 1.78),
}
for hint, (*arguments, right) in trials.items():
    found = parzen_loss(*map(np.array, arguments), K=lambda u: (1 + u) ** 2 / 4)
    assert np.isscalar(found), f"Return one number, not {found}."
    assert np.isclose(found, right), f"{hint}. Expected {right}, but got {found}."
print("Correct.")

# %% [markdown]
# **4.** Any density on $[-1, 1]$ is a kernel. This one pulls even harder on bad errors than the linear kernel does:
# $k_1(u) = 3 (1 + u)^2 / 8$. Write `quadratic_slope(z, y, cost)`, the derivative of the loss with respect to each output.


# %% tags=["hide-cell"]
def quadratic_slope(z, y, cost):
    """An array of dJ/dz, with a value for each case. The arguments are as in 3."""
    side = np.where(y, 1, -1)
    height = 3 * (1 - side * z) ** 2 / 8  # of the bump, where it crosses zero
    return -side * cost * height / len(y)


# %% tags=["check", "hide-cell"]
z, y, cost = np.array([-0.5, 0.2, 0.6]), np.array([1, 0, 1]) == 1, np.array([4, 2, 1])
found = quadratic_slope(z, y, cost)
right = np.array([-1.125, 0.36, -0.02])
got = f"For {z=}, {y=} and {cost=}, you gave {found}."
assert np.shape(found) == (3,), f"Return a slope for each case. {got}"
assert (found * right > 0).all(), f"A higher output lowers only a positive's loss. {got}"
assert not np.allclose(found, 3 * right), f"The loss is a mean, not a sum. {got}"
assert np.allclose(found, right), f"Use the cost, and k1 at -z for a positive. {got}"
print("Correct.")

# %% [markdown]
# The library takes such a function too. Does the new kernel save more? Try a few values of `random_state` before you answer.

# %%
x, y, cost = draw(1000, seed=0)
x_new, y_new, cost_new = draw(20_000, seed=1)
for name, k in {"linear": "linear", "quadratic": lambda u: 3 * (1 + u) ** 2 / 8}.items():
    model = BayesRiskClassifier(kernel=k, n_estimators=1, dtype="float64", random_state=0)
    model.fit(x, y, fp_cost=cost, fn_cost=cost)
    saved = model.score(x_new, y_new, fp_cost=cost_new, fn_cost=cost_new)
    print(f"{name}: {saved:.1%} saved")

# %% [markdown]
# <details class="edc-solution"><summary>Show the solution</summary>
#
# Another `random_state` can move either figure by a point or more, so a small gap shows nothing. Both kernels aim at the same boundary.
#
# </details>
#
# **5.** The loss works with any torch model. Write `train_line(x, y, cost)`, which trains a `torch.nn.Linear` with
# `BayesRiskLoss()(output, y, fp_cost=cost, fn_cost=cost)`. That loss applies the tanh itself. Start the weights at zero, and
# take 300 steps of Adam with `lr=0.05`.


# %% tags=["hide-cell"]
def train_line(x, y, cost):
    """A trained torch.nn.Linear(2, 1). The arguments are float32 tensors."""
    line = torch.nn.Linear(2, 1)
    for weights in line.parameters():
        torch.nn.init.zeros_(weights)
    optimizer = torch.optim.Adam(line.parameters(), lr=0.05)
    for _step in range(300):
        optimizer.zero_grad()
        risk = BayesRiskLoss()(line(x), y, fp_cost=cost, fn_cost=cost)
        risk.backward()
        optimizer.step()
    return line


# %% tags=["check", "hide-cell"]
x, y, cost = (torch.tensor(part).float() for part in draw(1000, seed=0))
line = train_line(x, y, cost)
assert isinstance(line, torch.nn.Linear), f"Return the trained layer, not {line}."
assert line.weight.any(), "The weights are still zero. Call backward, and then step."
x, y, cost = draw(20_000, seed=1)
decisions = line(torch.tensor(x).float())[:, 0].detach().numpy() >= 0
saved = savings(y, decisions, fp_cost=cost, fn_cost=cost)
got = f"Your line saves {saved:.0%} on new cases."
assert saved > 0.2, f"{got} Does the loss get the costs, and is zero_grad in the loop?"
print(f"Correct. {got} A straight line cannot follow this problem's boundary.")

# %% [markdown]
# ## What we learned
#
# - Blurring each output with a kernel turns the cost of the decisions into a smooth loss, (20).
# - Its gradient is the case's cost times the kernel, (23), so it is as cheap as squared error.
# - Every kernel aims at the Bayes rule.
# - With the linear kernel the loss *is* weighted squared error. The paper finds that kernel best for its
#   networks with a hidden layer, so its best results come from a classical loss, which it derives in a new way.
# - [A later chapter](synthetic.ipynb) tests the method over a hundred samples, beside its rivals.
