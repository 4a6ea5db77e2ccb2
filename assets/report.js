/* global uPlot */
const colours = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#6b4c9a", "#555555"];
const container = document.getElementById("charts");

function markFaults(plot, faults, withLabels) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.strokeStyle = ctx.fillStyle = "#b42318";
  ctx.lineWidth = devicePixelRatio;
  ctx.font = `${11 * devicePixelRatio}px system-ui, sans-serif`;
  ctx.setLineDash([3, 3]);
  faults.forEach(({ at, label }, index) => {
    const x = plot.valToPos(at, "x", true);
    if (x < bbox.left || x > bbox.left + bbox.width) return;
    ctx.beginPath();
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + bbox.height);
    ctx.stroke();
    const side = x > bbox.left + bbox.width * 0.7 ? -1 : 1;
    ctx.textAlign = side < 0 ? "right" : "left";
    if (withLabels) ctx.fillText(label, x + 4 * side, bbox.top + (8 + 13 * (index % 6)) * devicePixelRatio);
  });
  ctx.restore();
}

// Runs are sampled at different times; on a shared axis each value holds until the line's next sample.
function resample({ at, values }, times) {
  let index = 0;
  return times.map((time) => {
    while (at[index + 1] <= time) index++;
    return time > at.at(-1) ? null : values[index];
  });
}

JSON.parse(document.getElementById("data").textContent).forEach(({ title, lines, faults }, position) => {
  container.appendChild(document.createElement("h2")).textContent = title;
  const times = [...new Set(lines.flatMap(({ at }) => at))].sort((a, b) => a - b);
  const size = () => ({ width: container.clientWidth, height: 180 });
  const series = lines.map(({ label, dashed }, index) => ({
    label,
    stroke: colours[index % colours.length],
    width: 2,
    dash: dashed ? [7, 4] : undefined,
    points: { show: false },
    value: (_, value) => value ?? "--",
  }));
  const options = {
    ...size(),
    cursor: { sync: { key: "time" } },
    scales: { x: { time: false }, y: { range: (_, min, max) => [0, max * 1.05 || 1] } },
    axes: [
      { size: 30, values: (_, ticks) => ticks.map((tick) => `${tick} s`) },
      { size: 60, values: (_, ticks) => ticks },
    ],
    series: [{ label: "seconds" }, ...series],
    hooks: { draw: [(plot) => markFaults(plot, faults, position === 0 && faults.length <= 12)] },
  };
  const plot = new uPlot(options, [times, ...lines.map((line) => resample(line, times))], container);
  addEventListener("resize", () => plot.setSize(size()));
});
