// A network that trains on a problem, and the scores that it has had. Nothing here draws.

const TRAINING_CASES = 4000;
const FRESH_POINTS = 10000;
const BATCH = 200;
const EPOCH = TRAINING_CASES / BATCH; // in steps
const RATIOS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100]; // by the slider's position

class Trainer {
  // `settings` holds the values of the panel's controls.
  constructor(classes, seed, settings) {
    this.problem = new Problem(classes);
    this.cases = this.problem.sample(TRAINING_CASES, randomStream(seed));
    this.fresh = this.problem.lattice(FRESH_POINTS);
    this.network = new Network(settings.units, randomStream(seed + 1));
    this.steps = 0;
    this.history = [];
    this.setRisk(settings);
  }

  // Takes new costs or a new kernel, and keeps the weights.
  setRisk({ kernel, ratio, slope1, slope2 }) {
    this.kernel = KERNELS[kernel];
    this.missCost = ({ at }) => RATIOS[ratio] * Math.exp(slope1 * at[0] + slope2 * at[1]);
    for (const one of this.cases) one.cost = one.label ? this.missCost(one) : 1;
    for (const one of this.fresh) one.cost = this.missCost(one);
    this.bayes = this.savingsOf((one) => this.bayesScore(one) > 0);
    this.network.forgetMomentum();
    if (this.steps) this.score();
  }

  // (5): the Bayes rule decides 1 where this is above zero.
  bayesScore(one) {
    return Math.log((one.p1 * this.missCost(one)) / one.p0);
  }

  savingsOf(decides1) {
    return { fresh: savings(this.fresh, decides1), training: sampleSavings(this.cases, decides1) };
  }

  // Savings are measured once for all these steps: a slow device draws less often, and still learns.
  train(steps) {
    for (let n = 0; n < steps; n++) {
      const start = BATCH * (this.steps % EPOCH);
      const { gradient } = this.network.risk(this.cases.slice(start, start + BATCH), this.kernel);
      this.network.step(gradient);
      this.steps += 1;
    }
    this.score();
  }

  score() {
    const network = this.savingsOf((one) => this.network.output(one) >= 0);
    this.history.push({ epoch: this.steps / EPOCH, bayes: this.bayes, network });
  }

  risk() {
    return this.network.risk(this.cases, this.kernel).risk;
  }

  // The risk with every output at its right end. Only the Gaussian still has an area past zero there.
  leastRisk() {
    const meanCost = this.cases.reduce((sum, one) => sum + one.cost, 0) / this.cases.length;
    return meanCost * this.kernel.K(-1);
  }
}
