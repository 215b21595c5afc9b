// Paper A's network, with no drawing: the kernels, the output (7), the risk (20) and its descent.
// A case is { x1, x2, label, cost }, where `cost` is paid if the case is decided wrongly.

const VARIANCE = 0.15; // of the Gaussian kernel
const [BETA_1, BETA_2] = [0.9, 0.99]; // how long Adam remembers the gradient, and its square
const [RATE, HALVED_AFTER] = [0.025, 1500]; // the first step size, and the steps that halve it

// By its Taylor series, which is exact to rounding for the |x| < 2 that a tanh can ask for.
function erf(x) {
  let sum = 0;
  let term = x;
  for (let n = 0; Math.abs(term) > 1e-16; n++) {
    sum += term / (2 * n + 1);
    term *= (-x * x) / (n + 1);
  }
  return (sum * 2) / Math.sqrt(Math.PI);
}

// Class 1's bump k on [-1, 1], and its integral K, Eq. (14). Class 0 has the mirror image.
const KERNELS = {
  gaussian: {
    k: (u) => Math.exp((-u * u) / (2 * VARIANCE)) / Math.sqrt(2 * Math.PI * VARIANCE),
    K: (u) => (1 + erf(u / Math.sqrt(2 * VARIANCE))) / 2,
    tails: true,
  },
  uniform: { k: () => 0.5, K: (u) => (1 + u) / 2 },
  linear: { k: (u) => (1 + u) / 2, K: (u) => (1 + u) ** 2 / 4 },
  triangle: { k: (u) => 1 - Math.abs(u), K: (u) => 0.5 + u - (u * Math.abs(u)) / 2 },
  absolute: { k: (u) => Math.abs(u), K: (u) => (1 + u * Math.abs(u)) / 2 },
};

const tanh = (a) => 1 - 2 / (1 + Math.exp(2 * a)); // faster than Math.tanh

// One layer of tanh units, or none, and a tanh output. The weights lie as in the library: for each
// hidden unit its two weights and its bias, then the output's weights and its bias.
class Network {
  constructor(units, random) {
    const glorot = (fanIn, fanOut) => (2 * random() - 1) * Math.sqrt(6 / (fanIn + fanOut));
    this.units = units;
    this.signals = new Float64Array(units || 2); // what the output unit sees
    const hidden = Array.from({ length: units }, () => [glorot(2, units), glorot(2, units), 0]);
    const last = this.signals.map(() => glorot(this.signals.length, 1));
    this.weights = Float64Array.from([...hidden.flat(), ...last, 0]);
    this.forgetMomentum();
  }

  output({ x1, x2 }) {
    const { units, signals, weights: w } = this;
    if (!units) signals.set([x1, x2]);
    for (let j = 0; j < units; j++) signals[j] = tanh(w[3 * j] * x1 + w[3 * j + 1] * x2 + w[3 * j + 2]);
    let sum = w[w.length - 1];
    for (let j = 0; j < signals.length; j++) sum += w[3 * units + j] * signals[j];
    return tanh(sum);
  }

  // The risk (20) of the cases, and its gradient by (22) and (23).
  risk(cases, kernel) {
    const { units, signals, weights: w } = this;
    const gradient = new Float64Array(w.length);
    let risk = 0;
    for (const one of cases) {
      const z = this.output(one);
      const target = one.label ? 1 : -1;
      const share = one.cost / cases.length; // (19)
      risk += share * kernel.K(-target * z);
      const slope = -target * share * kernel.k(-target * z) * (1 - z * z);
      gradient[w.length - 1] += slope;
      for (let j = 0; j < signals.length; j++) gradient[3 * units + j] += slope * signals[j];
      for (let j = 0; j < units; j++) {
        const back = slope * w[3 * units + j] * (1 - signals[j] * signals[j]);
        gradient[3 * j] += back * one.x1;
        gradient[3 * j + 1] += back * one.x2;
        gradient[3 * j + 2] += back;
      }
    }
    return { risk, gradient };
  }

  // The update (21), with Adam's step sizes, which do not depend on the unit of the costs.
  step(gradient) {
    const { weights, mean, square } = this;
    const rate = RATE / (1 + this.steps / HALVED_AFTER);
    this.steps += 1;
    gradient.forEach((g, i) => {
      mean[i] += (1 - BETA_1) * (g - mean[i]);
      square[i] += (1 - BETA_2) * (g * g - square[i]);
      const spread = Math.sqrt(square[i] / (1 - BETA_2 ** this.steps)) + 1e-8;
      weights[i] -= (rate * mean[i]) / (1 - BETA_1 ** this.steps) / spread;
    });
  }

  // After a change of costs, the old gradients describe another risk, and long steps are needed again.
  forgetMomentum() {
    this.steps = 0;
    this.mean = new Float64Array(this.weights.length);
    this.square = new Float64Array(this.weights.length);
  }
}
