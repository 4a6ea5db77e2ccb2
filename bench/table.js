export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

const short = (value) => (value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

export function row(measure, unit, ours, baseline, { atLeast, atMost, ratio = ours / baseline } = {}) {
  const isMet = ratio >= (atLeast ?? 0) && ratio <= (atMost ?? Infinity);
  const target =
    (atLeast ?? atMost)
      ? `${atLeast ? "at least" : "at most"} ${atLeast ?? atMost}x: ${isMet ? "met" : "MISSED"}`
      : "";
  return [measure, `${short(ours)} ${unit}`, `${short(baseline)} ${unit}`, `${ratio.toFixed(2)}x`, target];
}

export const skipped = (measure, reason) => [[measure, "", "", "", `skipped: ${reason}`]];

export async function seconds(action) {
  const startedAt = performance.now();
  await action();
  return (performance.now() - startedAt) / 1000;
}
