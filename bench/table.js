export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

export const meanOf = (runs, name) => mean(runs.map(({ figures }) => figures[name] ?? NaN));

const short = (value) => (value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

export function row(
  measure,
  unit,
  ours,
  baseline,
  { atLeast, atMost, within, ratio = ours / baseline } = {},
) {
  const isMet =
    ratio >= (atLeast ?? 0) && ratio <= (atMost ?? Infinity) && Math.abs(ratio - 1) <= (within ?? Infinity);
  const goal =
    (within && `within ${within * 100}%`) ??
    (atLeast && `at least ${atLeast}x`) ??
    (atMost && `at most ${atMost}x`);
  const target = goal ? `${goal}: ${isMet ? "met" : "MISSED"}` : "";
  return [
    measure,
    `${short(ours)} ${unit}`.trim(),
    `${short(baseline)} ${unit}`.trim(),
    `${ratio.toFixed(2)}x`,
    target,
  ];
}

export const skipped = (measure, reason) => [[measure, "", "", "", `skipped: ${reason}`]];

export async function seconds(action) {
  const startedAt = performance.now();
  await action();
  return (performance.now() - startedAt) / 1000;
}

export const check = (measure, ours, baseline, goal, isMet) => [
  measure,
  ours,
  baseline,
  "",
  `${goal}: ${isMet ? "met" : "MISSED"}`,
];

export const withAutoscaler = (title, rows) => () =>
  process.env.CLUSTER_AUTOSCALER ? rows(title) : skipped(title, "CLUSTER_AUTOSCALER is not set");
