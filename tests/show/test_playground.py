"""The playground's JavaScript computes what the library does. built_site.py tests its page."""

import numpy as np
import pytest
import torch

from edcpaper import BayesRiskLoss, rejection, savings
from edcpaper.costs import Costs
from edcpaper.data.synthetic import PROBLEMS, grid
from edcpaper.kernels import KERNELS


@pytest.mark.parametrize("units", [0, 3])
def test_the_risk_and_its_gradient_are_the_librarys_for_every_kernel(run, units):
    stream = np.random.default_rng(0)
    x, labels, costs = stream.normal(size=(60, 2)), np.arange(60) % 2, stream.lognormal(size=60)
    start = stream.normal(size=3 * units + (units or 2) + 1)
    answers = run(
        """const network = new Network(units, Math.random);
        network.weights.set(start);
        const cases = rows.map(([x1, x2, label, cost]) => ({ x1, x2, label, cost }));
        return Object.entries(KERNELS).map(([name, kernel]) => {
          const { risk, gradient } = network.risk(cases, kernel);
          return [name, risk, [...gradient]];
        });""",
        units=units,
        start=start.tolist(),
        rows=np.c_[x, labels, costs].tolist(),
    )
    assert [name for name, *_ in answers] == list(KERNELS)
    for kernel, risk, gradient in answers:
        weights, signals = torch.tensor(start, requires_grad=True), torch.tensor(x)
        if units:
            hidden = weights[: 3 * units].view(units, 3)
            signals = torch.tanh(signals @ hidden[:, :2].T + hidden[:, 2])
        output = signals @ weights[3 * units : -1] + weights[-1]
        loss = BayesRiskLoss(kernel)(output, torch.tensor(labels), fp_cost=costs, fn_cost=costs)
        loss.backward()
        assert risk == pytest.approx(loss.item(), abs=1e-12)
        assert gradient == pytest.approx(weights.grad.tolist(), abs=1e-12)


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_savings_are_the_librarys_to_the_ends_of_the_sliders(run, name):
    problem, points = PROBLEMS[name], grid((-14, 24), (-24, 24), 500)
    settings = [(1, 1, 0), (1, 0, 0), (100, -1, 0), (0.01, 1, 1), (0.01, 0, -1), (1, -1, 1)]
    answers = run(
        """const lattice = new Problem(classes).lattice(10000);
        return settings.map(([ratio, a, b]) => {
          for (const one of lattice) one.cost = ratio * Math.exp(a * one.at[0] + b * one.at[1]);
          return savings(lattice, (one) => one.p1 * one.cost > one.p0);
        });""",
        classes=[problem.negative, problem.positive],
        settings=settings,
    )
    for (ratio, *slopes), answer in zip(settings, answers, strict=True):
        costs = Costs.of(len(points), 1, ratio * np.exp(points @ slopes), 0, 0)
        assert answer == pytest.approx(100 * problem.savings(points, costs), abs=0.1)


@pytest.mark.parametrize("prices", [(1, 1, 0.4, 0.3), (2, 0.7, 0.1, 0.5), (1, 1, 1, 0.05)])
def test_the_reject_rules_are_the_librarys(run, prices):
    """The panel sums over densities, and the library over cases at their quantiles."""
    fp, fn, rp, rn = prices
    answers = run(
        "return Object.values(RULES).map((rule) => solve(twoClasses(0.6), costs, rule).cost);",
        costs={"error": [fp, fn], "reject": [rn, rp]},
    )
    normal = torch.special.ndtri((torch.arange(20_000).double() + 0.5) / 20_000).numpy()
    distance, positive = np.r_[normal - 0.6, normal + 0.6], np.arange(40_000) >= 20_000
    sure, guess = rejection.reliability(distance), distance > 0
    costs, wrong = rejection.RejectCosts.of(positive, *prices), guess != positive
    sides = [(positive, positive), (positive, guess), (guess, guess)]
    for (fit, use), answer in zip(sides, answers, strict=True):
        thresholds = rejection.best_thresholds(sure, fit, wrong, costs)
        paid = costs.paid(wrong, rejection.is_rejected(sure, use, thresholds))
        assert answer == pytest.approx(paid.mean(), abs=0.002)


def test_a_samples_savings_are_the_librarys(run):
    stream = np.random.default_rng(0)
    labels, decisions = stream.integers(2, size=(2, 50))
    costs = stream.lognormal(size=50)
    answer = run(
        """const cases = rows.map(([label, cost, decision]) => ({ label, cost, decision }));
        return sampleSavings(cases, (one) => one.decision === 1);""",
        rows=np.c_[labels, costs, decisions].tolist(),
    )
    assert answer == pytest.approx(100 * savings(labels, decisions, fp_cost=costs, fn_cost=costs))
