/* global uPlot */
const colours = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#6b4c9a", "#555555"];
const markColours = { "scale-up": "#16713a", "scale-down": "#667085" };
const { times: timesByRun, marks, charts } = JSON.parse(document.getElementById("data").textContent);
const container = document.getElementById("charts");
const colourOf = ({ kind }) => markColours[kind] ?? "#b42318";

function formatTime(seconds, longest) {
  const [size, unit] = longest >= 10_800 ? [3600, "h"] : longest >= 600 ? [60, "min"] : [1, "s"];
  return `${Number((seconds / size).toFixed(2))} ${unit}`;
}

/** Trouble gets a line across the chart, and a routine decision a tick at its top. */
function drawMarks(plot) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.lineWidth = devicePixelRatio;
  for (const mark of marks) {
    const x = plot.valToPos(mark.at, "x", true);
    if (x < bbox.left || x > bbox.left + bbox.width) continue;
    const isRoutine = mark.kind in markColours;
    ctx.strokeStyle = colourOf(mark);
    ctx.setLineDash(isRoutine ? [] : [3, 3]);
    ctx.beginPath();
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + (isRoutine ? 7 * devicePixelRatio : bbox.height));
    ctx.stroke();
  }
  ctx.restore();
}

/** Labels go into four rows above the first chart, trouble first. One that finds no room is left to the list. */
function placeLabels(plot, lane) {
  lane.replaceChildren();
  const rows = [[], [], [], []];
  const [left, width] = [plot.bbox.left / devicePixelRatio, plot.bbox.width / devicePixelRatio];
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = getComputedStyle(lane).font;
  for (const mark of marks) {
    const x = plot.valToPos(mark.at, "x");
    const size = ruler.measureText(mark.label).width + 10;
    const isFlipped = x + size > width;
    const from = isFlipped ? x - size : x;
    const row = rows.findIndex((taken) =>
      taken.every((other) => from >= other.to || from + size <= other.from),
    );
    if (
      x < 0 ||
      x > width ||
      row < 0 ||
      rows.flat().some((other) => other.label === mark.label && Math.abs(other.from - from) < size)
    )
      continue;
    rows[row].push({ from, to: from + size, label: mark.label });
    const label = lane.appendChild(document.createElement("span"));
    label.textContent = mark.label;
    label.className = isFlipped ? "mark flipped" : "mark";
    Object.assign(label.style, {
      left: `${left + from}px`,
      width: `${size}px`,
      bottom: `${row * 15}px`,
      color: colourOf(mark),
    });
  }
}

// Runs are sampled at different times; on a shared axis each value holds until the line's next sample.
function resample({ run, values }, times) {
  const at = timesByRun[run];
  let index = 0;
  return times.map((time) => {
    while (at[index + 1] <= time) index++;
    return time > at.at(-1) ? null : values[index];
  });
}

const times = [...new Set(timesByRun.flat())].sort((a, b) => a - b);
charts.forEach(({ title, lines }, position) => {
  container.appendChild(document.createElement("h2")).textContent = title;
  const lane = position === 0 && marks.length > 0 && container.appendChild(document.createElement("div"));
  if (lane) lane.className = "lane";
  const size = () => ({ width: container.clientWidth, height: position < 2 ? 170 : 120 });
  const series = lines.map(({ label, run }, index) => ({
    label,
    stroke: colours[index % colours.length],
    width: 2,
    dash: run > 0 ? [7, 4] : undefined,
    points: { show: false },
    value: (_, value) => value ?? "--",
  }));
  const longest = times.at(-1);
  const steps = [
    0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400, 864_000,
  ];
  const options = {
    ...size(),
    padding: [4, 24, 0, 0],
    cursor: { sync: { key: "time" } },
    scales: { x: { time: false }, y: { range: (_, min, max) => [0, max * 1.1 || 1] } },
    axes: [
      {
        size: 30,
        space: 70,
        incrs: steps,
        values: (_, ticks) => ticks.map((tick) => formatTime(tick, longest)),
      },
      { size: 60, space: 24, values: (_, ticks) => ticks },
    ],
    series: [
      { label: "time", value: (_, value) => (value === null ? "--" : formatTime(value, longest)) },
      ...series,
    ],
    hooks: { draw: [drawMarks, (plot) => lane && placeLabels(plot, lane)] },
  };
  const plot = new uPlot(options, [times, ...lines.map((line) => resample(line, times))], container);
  addEventListener("resize", () => plot.setSize(size()));
});

const happenings = document.getElementById("happenings");
if (happenings) {
  const rows = [...happenings.querySelectorAll("tbody tr")];
  const kind = Object.assign(document.createElement("select"), { ariaLabel: "Kind" });
  const words = Object.assign(document.createElement("input"), {
    type: "search",
    placeholder: "Filter by words",
    ariaLabel: "Filter",
  });
  kind.append(
    new Option("all kinds", ""),
    ...[...new Set(rows.map(({ cells }) => cells[1].textContent))].map((name) => new Option(name)),
  );
  kind.oninput = words.oninput = () => {
    for (const row of rows) {
      const isOtherKind = kind.value !== "" && row.cells[1].textContent !== kind.value;
      row.hidden = isOtherKind || !row.textContent.toLowerCase().includes(words.value.toLowerCase());
    }
  };
  happenings.before(kind, " ", words);
}
