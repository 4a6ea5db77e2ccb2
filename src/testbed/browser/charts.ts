import uPlot from "uplot";
import { formatTime } from "../../base/wording.js";
import type { Chart, Charts, Line, Values } from "../report/chart-data.js";
import { colourNumber, readTheme } from "./colours.js";
import type { Theme } from "./colours.js";
import { elementById, make } from "./elements.js";
import { createLegend, formatValue } from "./legend.js";
import type { Legend, SampledLine } from "./legend.js";
import { drawMarks, marksInView, placeLabels } from "./marks.js";
import type { View } from "./marks.js";
import { setState, state } from "./state.js";
import type { State } from "./state.js";

interface Layer {
  line: Line;
  /** The heights at which the line is drawn, which for a group include the groups below. */
  drawn: Values;
}

/** A chart with its elements on the page. */
interface Panel extends Chart {
  lines: SampledLine[];
  legend: Legend;
  /** Holds the marks' labels, above the first chart only. */
  lane?: HTMLElement;
  area: HTMLElement;
  figure: HTMLElement;
  plot?: uPlot;
}

const { times: timesByRun, measured, marks, charts } = JSON.parse(elementById("data").textContent) as Charts;
export const container = elementById("charts");
const times = [...new Set(timesByRun.flat())].sort((a, b) => a - b);
export const lastTime = times.at(-1) || 1;
const tickSteps = [
  0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21_600, 43_200, 86_400,
  172_800, 864_000,
];

export function viewOf({ from, to }: State): View {
  const min = Math.max(0, Number(from));
  const max = Math.min(lastTime, Number(to));
  return min < max ? { min, max } : { min: 0, max: lastTime };
}

// Runs are sampled at different times; on a shared axis each value holds until the line's next sample.
function resample({ run, values }: Line): Values {
  const at = timesByRun[run] ?? [];
  let index = 0;
  return times.map((time) => {
    while ((at[index + 1] ?? Infinity) <= time) index++;
    return time > (at.at(-1) ?? 0) ? null : (values[index] ?? null);
  });
}

/** Lists the layers in the order of drawing. A group's area covers the lower part of the next, and the chosen group lies lowest. */
function layersOf(lines: SampledLine[]): Layer[] {
  const groups = lines.filter(({ group }) => group !== undefined);
  groups.sort((a, b) => Number(b.group === state.group) - Number(a.group === state.group));
  let sums: Values = times.map(() => 0);
  const areas = groups.map((line) => {
    sums = line.samples.map((value, index) => (value === null ? null : (sums[index] ?? 0) + value));
    return { line, drawn: sums };
  });
  const others = lines.filter(({ group }) => group === undefined);
  return [...areas.reverse(), ...others.map((line) => ({ line, drawn: line.samples }))];
}

/**
 * Finds the highest value of the measured time in view, so that a warm-up does not flatten the chart.
 * Each sample tells of the time since the previous sample.
 */
function highestIn(layers: Layer[], { min, max }: View): number {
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

function shadeUnmeasured(plot: uPlot, colour: string): void {
  const { ctx, bbox } = plot;
  const edge = Math.min(bbox.left + bbox.width, plot.valToPos(measured?.from ?? lastTime, "x", true));
  ctx.fillStyle = colour;
  if (edge > bbox.left) ctx.fillRect(bbox.left, bbox.top, edge - bbox.left, bbox.height);
}

function zoomToSelection(plot: uPlot): void {
  const { left, width } = plot.select;
  const from = plot.posToVal(left, "x").toFixed(2);
  const to = plot.posToVal(left + width, "x").toFixed(2);
  // The plot is still handling the mouse, and is about to be replaced.
  if (width > 4) setTimeout(() => setState({ from, to }, true));
}

const panels = charts.map((chart, position): Panel => {
  const lines = chart.lines.map((line) => ({ ...line, samples: resample(line) }));
  const legend = createLegend(lines, chart.isMoney);
  const lane = position === 0 && marks.length > 0 ? make("div", { className: "lane" }) : undefined;
  const area = make("div", { role: "img", ariaLabel: `Chart: ${chart.title}` });
  const figure = container.appendChild(make("figure"));
  figure.append(make("h3", { textContent: chart.title }), lane ?? "", area, legend.element);
  return { ...chart, lines, legend, lane, area, figure };
});

function drawPanel(panel: Panel, width: number, theme: Theme): uPlot {
  const { lines, legend, lane, isMoney } = panel;
  const view = viewOf(state);
  const layers = layersOf(lines);
  const inView = marksInView(marks, view);
  const highest = highestIn(layers, view);
  const isOther = ({ group }: Line): boolean => group !== undefined && group !== (state.group ?? group);
  const colourOf = (line: Line): string =>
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
    paths: isWhole ? uPlot.paths.stepped?.({ align: 1 }) : undefined,
  }));
  legend.paint(colourOf);
  legend.show(chosenIndex, times[chosenIndex]);
  panel.area.dataset.highest = String(highest);
  const options: uPlot.Options = {
    width,
    height: isStack || panel === panels[0] ? 240 : 140,
    padding: [8, 28, 0, 0],
    legend: { show: false },
    cursor: {
      y: false,
      points: { show: false },
      drag: { setScale: false },
      sync: { key: "time", filters: { pub: (type) => type === "mousemove" || type === "mouseleave" } },
      bind: {
        dblclick: () => () => {
          setState({ from: undefined, to: undefined }, true);
          return null;
        },
      },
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

/** Draws every chart anew. */
export function drawCharts(width: number): void {
  const theme = readTheme();
  // Without its charts the page would be shorter for a moment, and scroll.
  container.style.minHeight = `${container.offsetHeight}px`;
  for (const panel of panels) {
    panel.plot?.destroy();
    panel.figure.hidden = panel.onlyFor !== undefined && panel.onlyFor !== state.group;
    panel.plot = panel.figure.hidden ? undefined : drawPanel(panel, width, theme);
  }
  queueMicrotask(() => (container.style.minHeight = ""));
}
