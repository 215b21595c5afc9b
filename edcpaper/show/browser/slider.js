// Draws the frame that the range inputs select. sliders.py supplies the element and the data.
function slider(root, data) {
  const inputs = [...root.querySelectorAll("input")];
  const svg = root.querySelector("svg");
  const [across, up] = data.axes;
  const scale = ([low, high], from, to) => (v) => from + ((v - low) / (high - low)) * (to - from);
  const x = scale(across.range, 52, 428);
  const y = scale(up.range, 262, 10);
  const inside = ([left, top]) => left >= 51 && left <= 429 && top >= 9 && top <= 263;
  const text = (words, left, top, more = 'text-anchor="middle"') =>
    `<text x="${left}" y="${top}" fill="currentColor" font-size="15" ${more}>${words}</text>`;
  const marks = {
    o: "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "*": "m0-5.5l3.2 10l-8.4-6.2h10.4l-8.4 6.2z",
  };

  function shape(points, { colour, mark, dash, band }) {
    if (mark)
      return points.map((p) => `<path d="M${p}${marks[mark]}" fill="${colour}" opacity=".6"/>`).join("");
    return `<polyline points="${points}" fill="${band ? colour : "none"}" fill-opacity=".18"
      stroke="${colour}" stroke-width="${band ? 1 : 2.5}" stroke-dasharray="${dash}"/>`;
  }

  function legendPoints({ mark, band }) {
    if (mark) return ["14,7"];
    if (band) return ["3,1", "3,13", "25,13", "25,1"];
    return ["0,7", "28,7"];
  }

  function draw() {
    let position = 0;
    inputs.forEach((input, n) => {
      const value = data.values[n][input.value];
      position = position * data.values[n].length + Number(input.value);
      input.parentNode.querySelector("b").textContent = value;
      input.setAttribute("aria-valuetext", value);
    });
    const [sentence, moving] = data.frames[position];
    const legend = [];
    const parts = [
      '<path d="M52 10V262H428" fill="none" stroke="currentColor"/>',
      ...across.ticks.map((v) => text(v, x(v), 281)),
      ...up.ticks.map((v) => text(v, 46, y(v) + 5, 'text-anchor="end"')),
      text(across.label, 240, 304),
      text(up.label, -136, 13, 'text-anchor="middle" transform="rotate(-90)"'),
    ];
    for (const [name, points] of Object.entries({ ...data.still, ...moving })) {
      const look = data.looks[name];
      parts.push(shape(points.map(([a, b]) => [x(a), y(b)]).filter(inside), look));
      legend.push(`<span style="display:inline-block;margin-right:1em">
        <svg width="28" height="14" aria-hidden="true">${shape(legendPoints(look), look)}</svg> ${name}</span>`);
    }
    svg.innerHTML = parts.join("");
    svg.setAttribute("aria-label", sentence);
    root.querySelector("small").innerHTML = legend.join("");
    root.querySelector("p").textContent = sentence;
  }

  for (const input of inputs) {
    ignoreScrolling(input);
    input.addEventListener("input", draw);
  }
  // A notebook moves between its cells on the arrow keys, which here must move the slider.
  root.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
  draw();
}
