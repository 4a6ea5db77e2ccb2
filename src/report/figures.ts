export type Unit = "seconds" | "count" | "share" | "amount";

/** Every figure of a run. The keys are those of result.json and of thresholds. */
export const figureTable = {
  pods: ["Pods", "count"],
  podsNeverBound: ["Pods never bound", "count"],
  podWaitP50: ["Pod wait, p50", "seconds"],
  podWaitP90: ["Pod wait, p90", "seconds"],
  podWaitP99: ["Pod wait, p99", "seconds"],
  podWaitMax: ["Pod wait, max", "seconds"],
  scaleUp50: ["Up to 50% of nodes", "seconds"],
  scaleUp90: ["Up to 90% of nodes", "seconds"],
  scaleUp100: ["Up to 100% of nodes", "seconds"],
  scaleDown50: ["Down by 50% of nodes", "seconds"],
  scaleDown90: ["Down by 90% of nodes", "seconds"],
  scaleDown100: ["Down by 100% of nodes", "seconds"],
  peakNodes: ["Peak nodes", "count"],
  cpuUtilisation: ["CPU utilisation", "share"],
  memoryUtilisation: ["Memory utilisation", "share"],
  nodeHours: ["Node-hours", "amount"],
  cost: ["Cost", "amount"],
  failedLaunches: ["Failed launches", "count"],
  interruptions: ["Interruptions", "count"],
  loops: ["Autoscaler loops", "count"],
  loopMean: ["Loop time, mean", "seconds"],
  loopProviderMean: ["Loop time calling the provider (est.)", "seconds"],
  providerCalls: ["Calls to the provider", "count"],
  duration: ["Duration", "seconds"],
} as const satisfies Record<string, readonly [string, Unit]>;

export type FigureName = keyof typeof figureTable;
export const figureNames = Object.keys(figureTable) as FigureName[];

/** Null where a figure could not be measured, or the event never came. */
export type Figures = Record<FigureName, number | null>;

export function formatFigure(name: FigureName, value: number | null): string {
  if (value === null) return "-";
  const short = Math.abs(value) >= 1000 ? String(Math.round(value)) : String(Number(value.toPrecision(3)));
  return {
    seconds: `${short} s`,
    count: String(value),
    share: `${(value * 100).toFixed(1)}%`,
    amount: short,
  }[figureTable[name][1]];
}
