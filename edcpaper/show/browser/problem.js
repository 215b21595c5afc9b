// A synthetic problem of Paper A: two equally likely classes, each an even mixture of Gaussians.

// Uniform numbers in (0, 1) from Park and Miller's generator, so that every visit sees the same cases.
function randomStream(seed) {
  let state = ((seed + 1) * 1234567) % 2147483647;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

class Problem {
  // `classes` lists each class's components, as [[mean of x1, of x2], [variance of x1, of x2]].
  constructor(classes) {
    this.classes = classes;
    // The square that holds the clouds. The network sees positions in it, from -2 to 2.
    const ends = [0, 1].map((axis) => {
      const reach = classes.flat().flatMap(([mean, variance]) =>
        [-2.8, 2.8].map((deviations) => mean[axis] + deviations * Math.sqrt(variance[axis])));
      return [Math.min(...reach), Math.max(...reach)];
    });
    this.centre = ends.map(([low, high]) => (low + high) / 2);
    this.half = Math.max(...ends.map(([low, high]) => (high - low) / 2));
    this.window = this.centre.map((middle) => [middle - this.half, middle + this.half]);
  }

  // A position, with the network's inputs there, and a number in proportion to each class's density.
  point(at) {
    const [x1, x2] = at.map((value, axis) => (2 * (value - this.centre[axis])) / this.half);
    const gaussian = ([[m1, m2], [v1, v2]]) =>
      Math.exp(-((at[0] - m1) ** 2 / v1 + (at[1] - m2) ** 2 / v2) / 2) / Math.sqrt(v1 * v2);
    const [p0, p1] = this.classes.map((parts) => parts.reduce((sum, part) => sum + gaussian(part), 0) / parts.length);
    return { at, x1, x2, p0, p1, label: 0, cost: 1 };
  }

  inWindow(at) {
    return at.every((value, axis) => Math.abs(value - this.centre[axis]) < this.half);
  }

  // Cases of the two classes in turn, by Box and Muller's method.
  sample(count, random) {
    return Array.from({ length: count }, (_, n) => {
      const label = n % 2;
      const components = this.classes[label];
      const [mean, variance] = components[Math.floor(n / 2) % components.length];
      const radius = Math.sqrt(-2 * Math.log(random()));
      const angle = 2 * Math.PI * random();
      const normal = [radius * Math.cos(angle), radius * Math.sin(angle)];
      return { ...this.point(mean.map((m, axis) => m + Math.sqrt(variance[axis]) * normal[axis])), label };
    });
  }

  // Points spread evenly over twice the window, in a lattice with no rows for a boundary to hide between.
  // A random sample would miss the rare cases that cost most.
  lattice(count) {
    const golden = (Math.sqrt(5) - 1) / 2;
    return Array.from({ length: count }, (_, n) => {
      const shares = [(n + 0.5) / count, (n * golden) % 1];
      return this.point(shares.map((share, axis) => this.centre[axis] + (4 * share - 2) * this.half));
    });
  }

  // `side` rows of `side` points that cover the window, from its top left corner.
  grid(side) {
    const [[left], [, top]] = this.window;
    const gap = (2 * this.half) / (side - 1);
    return Array.from({ length: side * side }, (_, n) =>
      this.point([left + gap * (n % side), top - gap * Math.floor(n / side)]));
  }
}

// Savings (25)-(27), in %, of a rule that says whether to decide 1. Each point of the lattice stands for
// both classes, as often as they occur there. A false alarm costs 1, and a miss the point's `cost`.
function savings(lattice, decides1) {
  let [paid, always0, always1] = [0, 0, 0];
  for (const one of lattice) {
    always0 += one.p1 * one.cost;
    always1 += one.p0;
    paid += decides1(one) ? one.p0 : one.p1 * one.cost;
  }
  return 100 * (1 - paid / Math.min(always0, always1));
}

// The same for a sample, in which each case has one label and the `cost` of deciding it wrongly.
function sampleSavings(cases, decides1) {
  const classCosts = [0, 0];
  let paid = 0;
  for (const one of cases) {
    classCosts[one.label] += one.cost;
    if (Number(decides1(one)) !== one.label) paid += one.cost;
  }
  return 100 * (1 - paid / Math.min(...classCosts));
}
