import { formatMoney } from "../../base/wording.js";
import { figureTable } from "../judge/figures/figures.js";
import { formatFigure, nameInWords } from "../judge/figures/format.js";
import { isDoubted } from "../sweep/rivals.js";
import type { SweepFigure, SweepResult } from "../sweep/sweep-result.js";
import { lines, markup, paragraph } from "./markup.js";
import type { Markup } from "./markup.js";
import { costScaleOf } from "./sweep-tables.js";

const frame = { left: 104, right: 500, top: 24, bottom: 290 };

interface Axis {
  place(value: number): string;
  ticks: number[];
}

const endsOf = ({ mean, interval }: SweepFigure): [number, number] => [
  Math.max(0, interval?.[0] ?? mean),
  interval?.[1] ?? mean,
];

const scaled = (figure: SweepFigure, hours: number): SweepFigure => ({
  ...figure,
  mean: figure.mean * hours,
  interval: figure.interval && [figure.interval[0] * hours, figure.interval[1] * hours],
});

function axisOf(figures: SweepFigure[], start: number, end: number): Axis {
  const values = figures.flatMap(endsOf);
  const least = Math.min(...values);
  const most = Math.max(...values);
  const margin = (most - least || most || 1) * 0.1;
  const rough = (most - least + 2 * margin) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10);
  const first = Math.max(0, Math.floor((least - margin) / step));
  const last = Math.ceil((most + margin) / step);
  return {
    place: (value) => (start + ((value / step - first) / (last - first)) * (end - start)).toFixed(1),
    ticks: Array.from({ length: last - first + 1 }, (_, index) =>
      Number(((first + index) * step).toPrecision(10)),
    ),
  };
}

/** Plots each variant's mean cost against a figure of how its pods fared, with the intervals of both. */
export function sweepPlot({ variants, seeds, plotted }: SweepResult): Markup {
  const { hours, title } = costScaleOf({ variants });
  const points = variants.flatMap(
    ({ label, unbeaten, figures: { costPerHour: cost, [plotted]: wait } }, index) =>
      cost && wait ? [{ label, unbeaten, cost: scaled(cost, hours), wait, number: index + 1 }] : [],
  );
  const against = nameInWords(plotted);
  if (points.length === 0) return paragraph(`No variant has figures for both cost and ${against} to plot.`);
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
  const isGuessed = points.some(({ cost }) => cost.guessed);
  const grid = [
    ...x.ticks.map(
      (tick) =>
        markup`<path d="M${x.place(tick)} ${top}V${bottom}"/><text x="${x.place(tick)}" y="${bottom + 25}" text-anchor="middle">${formatMoney(tick, isGuessed)}</text>`,
    ),
    ...y.ticks.map(
      (tick) =>
        markup`<path d="M${left} ${y.place(tick)}H${right}"/><text x="${left - 8}" y="${y.place(tick)}" dy="4" text-anchor="end">${formatFigure(plotted, tick)}</text>`,
    ),
    markup`<text x="${(left + right) / 2}" y="${bottom + 45}" text-anchor="middle">${title}</text>`,
    markup`<text transform="translate(14 ${(top + bottom) / 2}) rotate(-90)" text-anchor="middle">${figureTable[plotted].label}</text>`,
  ];
  const marks = points.map(({ label, unbeaten, cost, wait, number }) => {
    const atX = x.place(cost.mean);
    const atY = y.place(wait.mean);
    const across = endsOf(cost).map((end) => x.place(end));
    const up = endsOf(wait).map((end) => y.place(end));
    return markup`<g class="variant${unbeaten ? " unbeaten" : ""}"><title>${label}</title>
<path d="M${across.join(` ${atY}H`)}M${atX} ${up.join("V")}"/><circle cx="${atX}" cy="${atY}" r="6"/><text x="${atX}" y="${atY}" dx="9" dy="-8">${number}</text></g>`;
  });
  const legend = points.map(({ label, unbeaten, wait, number }) => {
    const remarks = [
      number === 1 && "baseline",
      ["costPerHour" as const, plotted].some((name) => isDoubted({ variants }, number - 1, name)) &&
        "untrusted",
      wait.kind === "at-least" && "a lower bound for pods",
    ]
      .filter(Boolean)
      .join(", ");
    return markup`<li><b>${unbeaten ? "●" : "○"} ${number}</b> ${label}${remarks && ` (${remarks})`}</li>`;
  });
  return markup`<section><h2>Cost against ${against}</h2><figure id="plot"><svg viewBox="0 0 540 340" role="img" aria-label="Cost against ${against}"><g class="grid">${lines(grid)}</g>${lines(marks)}</svg>
<figcaption><ul>${legend}</ul>${paragraph(`A point is filled unless another is better on one figure and as good on the other.${seeds.length > 1 ? " Lines are 95% intervals of the means." : ""}`, "small")}</figcaption></figure></section>`;
}
