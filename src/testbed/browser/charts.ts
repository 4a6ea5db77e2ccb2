import uPlot from "uplot";
import { formatTime } from "../../base/wording.js";
import { colourNumber, themeColour } from "./colours.js";
import { createLegend, formatValue } from "./legend.js";
import { drawMarks, marksInView, placeLabels } from "./marks.js";
import { make, setState, state } from "./state.js";

const {
  times: timesByRun,
  measured,
  marks,
  charts,
} = JSON.parse(document.getElementById("data").textContent);
export const container = document.getElementById("charts");
const times = [...new Set(timesByRun.flat())].sort((a, b) => a - b);
export const lastTime = times.at(-1) || 1;
const tickSteps = [
  0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21_600, 43_200, 86_400,
  172_800, 864_000,
];

/** The times that the charts show. */
export function viewOf({ from, to }) {
  const [min, max] = [Math.max(0, Number(from)), Math.min(lastTime, Number(to))];
  return min < max ? { min, max } : { min: 0, max: lastTime };
}

// Runs are sampled at different times; on a shared axis each value holds until the line's next sample.
function resample({ run, values }) {
  const at = timesByRun[run];
  let index = 0;
  return times.map((time) => {
    while (at[index + 1] <= time) index++;
    return time > at.at(-1) ? null : values[index];
  });
}

/** In the order of drawing: each group's area is the sum up to it, over the larger sums. The chosen one lies lowest. */
function layersOf(lines) {
  const groups = lines.filter(({ group }) => group !== undefined);
  groups.sort((a, b) => (b.group === state.group) - (a.group === state.group));
  let sums = times.map(() => 0);
  const areas = groups.map((line) => {
    sums = line.samples.map((value, index) => (value === null ? null : sums[index] + value));
    return { line, drawn: sums };
  });
  const others = lines.filter(({ group }) => group === undefined);
  return [...areas.reverse(), ...others.map((line) => ({ line, drawn: line.samples }))];
}

/** Of the measured time in view, so that a warm-up does not flatten it. A sample tells of the time since the one before. */
function highestIn(layers, { min, max }) {
  const isInside = measured && measured.from < max;
  const from = isInside ? measured.from : -Infinity;
  let highest = 0;
  for (const [index, time] of times.entries())
    if (
      (times[index + 1] ?? time) >= min &&
      (times[index - 1] ?? time) >= from &&
      (times[index - 1] ?? time) <= max
    )
      for (const { drawn } of layers) highest = Math.max(highest, drawn[index] ?? 0);
  return highest;
}

function shadeUnmeasured(plot, colour) {
  const { ctx, bbox } = plot;
  const edge = Math.min(bbox.left + bbox.width, plot.valToPos(measured?.from ?? lastTime, "x", true));
  ctx.fillStyle = colour;
  if (edge > bbox.left) ctx.fillRect(bbox.left, bbox.top, edge - bbox.left, bbox.height);
}

function zoomToSelection(plot) {
  const { left, width } = plot.select;
  const [from, to] = [left, left + width].map((x) => plot.posToVal(x, "x").toFixed(2));
  // The plot is still handling the mouse, and is about to be replaced.
  if (width > 4) setTimeout(() => setState({ from, to }));
}

const panels = charts.map((chart, position) => {
  const lines = chart.lines.map((line) => ({ ...line, samples: resample(line) }));
  const legend = createLegend({ ...chart, lines });
  const lane = position === 0 && marks.length > 0 && make("div", { className: "lane" });
  const area = make("div", { role: "img", ariaLabel: `Chart: ${chart.title}` });
  const figure = container.appendChild(make("figure"));
  figure.append(make("h3", { textContent: chart.title }), lane || "", area, legend.element);
  return { ...chart, lines, legend, lane, area, figure, plot: undefined };
});

function drawPanel(panel, width, theme) {
  const { lines, legend, lane, isMoney } = panel;
  const [view, layers] = [viewOf(state), layersOf(lines)];
  const [inView, highest] = [marksInView(marks, view), highestIn(layers, view)];
  const isOther = ({ group }) => group !== undefined && group !== (state.group ?? group);
  const colourOf = (line) =>
    isOther(line) ? theme.faded : line.colour === undefined ? theme.text : colourNumber(line.colour);
  const chosenIndex = state.at === undefined ? -1 : times.findIndex((time) => time >= Number(state.at));
  const isStack = lines.some(({ group }) => group !== undefined);
  const isWhole =
    !isMoney && layers.every(({ drawn }) => drawn.every((value) => Number.isInteger(value ?? 0)));
  const axis = { stroke: theme.routine, grid: { stroke: theme.rule, width: 1 }, ticks: { show: false } };
  const series = layers.map(({ line }) => ({
    stroke: colourOf(line),
    fill: line.group === undefined ? undefined : colourOf(line),
    width: line.group === undefined ? 2 : 0,
    dash: line.run > 0 && !isStack ? [7, 4] : undefined,
    points: { show: false },
    paths: isWhole ? uPlot.paths.stepped({ align: 1 }) : undefined,
  }));
  legend.paint(colourOf);
  legend.show(chosenIndex, times[chosenIndex]);
  panel.area.dataset.highest = highest;
  const options = {
    width,
    height: isStack || panel === panels[0] ? 240 : 140,
    padding: [8, 28, 0, 0],
    legend: { show: false },
    cursor: {
      y: false,
      points: { show: false },
      drag: { setScale: false },
      sync: { key: "time", filters: { pub: (type) => type === "mousemove" || type === "mouseleave" } },
      bind: { dblclick: () => () => setState({ from: undefined, to: undefined }) },
    },
    scales: { x: { time: false, range: [view.min, view.max] }, y: { range: [0, highest * 1.1 || 1] } },
    axes: [
      {
        ...axis,
        size: 28,
        space: view.max > 7200 ? 100 : 76,
        incrs: tickSteps,
        values: (_, ticks) => ticks.map((tick) => formatTime(tick)),
      },
      {
        ...axis,
        size: 58,
        space: 26,
        ...(isWhole && {
          incrs: [0, 1, 2, 3, 4, 5].flatMap((power) => [1, 2, 5].map((each) => each * 10 ** power)),
        }),
        values: (_, ticks) => ticks.map((tick) => formatValue(tick, isMoney)),
      },
    ],
    series: [{}, ...series],
    hooks: {
      draw: [
        (plot) => shadeUnmeasured(plot, theme.shade),
        (plot) => drawMarks(plot, inView, theme),
        (plot) => lane && placeLabels(plot, lane, inView),
      ],
      setCursor: [({ cursor }) => legend.show(cursor.idx ?? chosenIndex, times[cursor.idx ?? chosenIndex])],
      setSelect: [zoomToSelection],
    },
  };
  return new uPlot(options, [times, ...layers.map(({ drawn }) => drawn)], panel.area);
}

/** Draws them all anew. */
export function drawCharts(width = container.clientWidth) {
  const names = ["text", "rule", "faded", "shade", "trouble", "recovery", "phase", "routine", "chosen"];
  const theme = Object.fromEntries(names.map((name) => [name, themeColour(name)]));
  // Without its charts the page would be shorter for a moment, and scroll.
  container.style.minHeight = `${container.offsetHeight}px`;
  for (const panel of panels) {
    panel.plot?.destroy();
    panel.figure.hidden = panel.onlyFor !== undefined && panel.onlyFor !== state.group;
    panel.plot = panel.figure.hidden ? undefined : drawPanel(panel, width, theme);
  }
  queueMicrotask(() => (container.style.minHeight = ""));
}
