import { figureTable } from "../judge/figures/figures.js";
import type { SweepFigure, SweepResult } from "../sweep/sweep-result.js";
import { escapeMarkup } from "./markup.js";
import { paragraph } from "./page.js";

const frame = { left: 64, right: 620, top: 16, bottom: 340 };
const colours = ["#1f6fd0", "#d9661f", "#2c9a5b", "#b0389a", "#7a5ac8", "#0e8f99", "#9a7b16", "#c23a3a"];

interface Axis {
  place(value: number): string;
  ticks: number[];
}

const endsOf = ({ mean, interval }: SweepFigure): [number, number] => [
  Math.max(0, interval?.[0] ?? mean),
  interval?.[1] ?? mean,
];

function axisOf(figures: SweepFigure[], start: number, end: number): Axis {
  const values = figures.flatMap(endsOf);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = (most - least || most || 1) * 0.1;
  const rough = (most - least + 2 * margin) / 7;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10);
  const [first, last] = [Math.max(0, Math.floor((least - margin) / step)), Math.ceil((most + margin) / step)];
  return {
    place: (value) => (start + ((value / step - first) / (last - first)) * (end - start)).toFixed(1),
    ticks: Array.from({ length: last - first + 1 }, (_, index) =>
      Number(((first + index) * step).toPrecision(10)),
    ),
  };
}

/** Each variant's mean cost and mean pod wait, with their intervals. */
export function sweepPlot({ variants, seeds, plotted }: SweepResult): string {
  const points = variants.flatMap(({ label, unbeaten, figures: { cost, [plotted]: wait } }, index) =>
    cost && wait
      ? [{ label, unbeaten, cost, wait, number: index + 1, colour: colours[index % colours.length] }]
      : [],
  );
  const against = plotted === "unservedCpuSeconds" ? "unserved demand" : "pod wait";
  if (points.length === 0) return paragraph("No variant has both a cost and a pod wait to plot.");
  const { left, right, top, bottom } = frame;
  const x = axisOf(
    points.map(({ cost }) => cost),
    left,
    right,
  );
  const y = axisOf(
    points.map(({ wait }) => wait),
    bottom,
    top,
  );
  const grid = [
    ...x.ticks.map(
      (tick) =>
        `<path d="M${x.place(tick)} ${top}V${bottom}"/><text x="${x.place(tick)}" y="${bottom + 18}" text-anchor="middle">${tick}</text>`,
    ),
    ...y.ticks.map(
      (tick) =>
        `<path d="M${left} ${y.place(tick)}H${right}"/><text x="${left - 8}" y="${y.place(tick)}" dy="4" text-anchor="end">${tick}</text>`,
    ),
    `<text x="${(left + right) / 2}" y="${bottom + 38}" text-anchor="middle">Cost</text>`,
    `<text transform="translate(14 ${(top + bottom) / 2}) rotate(-90)" text-anchor="middle">${figureTable[plotted].label}${figureTable[plotted].unit === "seconds" ? ", in seconds" : ""}</text>`,
  ];
  const marks = points.map(({ label, unbeaten, cost, wait, number, colour }) => {
    const [atX, atY] = [x.place(cost.mean), y.place(wait.mean)];
    const [across, up] = [endsOf(cost).map((end) => x.place(end)), endsOf(wait).map((end) => y.place(end))];
    return `<g class="variant${unbeaten ? " unbeaten" : ""}" color="${colour}"><title>${escapeMarkup(label)}</title>
<path d="M${across.join(` ${atY}H`)}M${atX} ${up.join("V")}"/><circle cx="${atX}" cy="${atY}" r="6"/><text x="${atX}" y="${atY}" dx="9" dy="-8">${number}</text></g>`;
  });
  const legend = points.map(({ label, unbeaten, cost, wait, number, colour }) => {
    const remarks = [
      number === 1 && "baseline",
      !(cost.trusted && wait.trusted) && "untrusted",
      wait.kind === "at-least" && "its wait is a lower bound",
    ]
      .filter(Boolean)
      .join(", ");
    return `<li><b style="color:${colour}">${unbeaten ? "●" : "○"} ${number}</b> ${escapeMarkup(label)}${remarks && ` (${remarks})`}</li>`;
  });
  return `<h2>Cost against ${against}</h2><figure id="plot"><svg viewBox="0 0 640 390" role="img" aria-label="Cost against ${against}"><g class="grid">${grid.join("\n")}</g>${marks.join("\n")}</svg>
<figcaption><ul>${legend.join("")}</ul>${paragraph(`A point is filled unless another is better on one figure and as good on the other.${seeds.length > 1 ? " Lines are 95% intervals of the means." : ""}`)}</figcaption></figure>`;
}
