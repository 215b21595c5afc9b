// What both panels draw with. Each function returns SVG, and playground.css gives it its colours.

const scale = ([low, high], [from, to]) => (v) => from + ((v - low) / (high - low)) * (to - from);
const spaced = ([low, high], count) => Array.from({ length: count }, (_, n) => low + ((high - low) * n) / (count - 1));
const clamp = (v, limit) => Math.max(-limit, Math.min(limit, v));
const through = (points) => "M" + points.map((point) => point.map((v) => v.toFixed(1))).join("L");
const path = (d, look, more = "") => `<path d="${d}" class="${look}" ${more}/>`;
const label = (words, left, top, look = "") => `<text x="${left}" y="${top}" class="${look}">${words}</text>`;

// A frame inside an SVG, with the ranges `across` and `up`, and its edges in pixels.
function frame(across, up, [left, top, right, bottom]) {
  const [x, y] = [scale(across, [left, right]), scale(up, [bottom, top])];
  const line = (points, look, more) => path(through(points.map(([a, b]) => [x(a), y(b)])), look, more);
  return {
    x,
    y,
    line,
    area: (points, look, more) => line([[points[0][0], 0], ...points, [points.at(-1)[0], 0]], look, more),
    upright: (at, look) => line([[at, up[0]], [at, up[1]]], look),
    level: (at, look) => line([[across[0], at], [across[1], at]], look),
    xAxis: (ticks, name) =>
      ticks.map((v) => label(v, x(v), bottom + 16)).join("") + label(name, (left + right) / 2, bottom + 33),
    yTicks: (ticks) => ticks.map((v) => label(v, left - 5, y(v) + 4, "end")).join(""),
  };
}

// Where the values on a square grid cross zero, by marching squares, in the grid's own units.
function zeroLine(values, side) {
  const pieces = [];
  for (let row = 0; row < side - 1; row++)
    for (let column = 0; column < side - 1; column++) {
      const corners = [[0, 0], [1, 0], [1, 1], [0, 1]].map(([a, b]) => [column + a, row + b]);
      const heights = corners.map(([a, b]) => values[b * side + a]);
      const crossings = corners.flatMap((from, n) => {
        const next = (n + 1) % 4;
        const [here, there] = [heights[n], heights[next]];
        if ((here >= 0) === (there >= 0)) return [];
        const share = here / (here - there);
        return [from.map((v, axis) => v + share * (corners[next][axis] - v))];
      });
      while (crossings.length) pieces.push(crossings.splice(0, 2));
    }
  return pieces;
}
