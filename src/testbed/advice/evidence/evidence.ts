import { join } from "node:path";
import type { Config } from "../../../cloud/config/config.js";
import { configOf } from "../../../cloud/config/input.js";
import type { Input } from "../../../cloud/config/documents.js";
import { priceKeyOf } from "../../input/prices/price-list.js";
import type { Scenario } from "../../input/scenario/scenario.js";
import type { History } from "../../judge/history/history.js";
import type { Span } from "../../judge/history/level.js";
import { measuredSpanOf } from "../../judge/result/result-schema.js";
import type { Result } from "../../judge/result/result-schema.js";
import { resultIn } from "../../judge/result/stored-result.js";
import { logName, readLog } from "../../record/log-file.js";
import { floorOf } from "./floor.js";
import { sampleRun } from "./samples.js";
import type { Sample } from "./samples.js";

export interface SampledRun {
  result: Result;
  history: History;
  span: Span;
  samples: Sample[];
}

/** All that is known of today's set-up, from its scenario and from one run of it. */
export interface Evidence extends SampledRun {
  scenario: Scenario;
  input: Input;
  config: Config;
  costPerHour: number;
  floorPerHour: number;
  /** The groups that may have spot nodes. */
  spotGroups: string[];
}

export async function readSampledRun(directory: string): Promise<SampledRun> {
  const result = await resultIn(join(directory, "result.json"));
  const span = measuredSpanOf(result) ?? { from: 0, to: 0 };
  return { result, span, ...(await sampleRun(readLog(join(directory, logName)), span)) };
}

export function evidenceOf(run: SampledRun, scenario: Scenario, input: Input): Evidence {
  const config = configOf(input);
  const spot = config.groups.filter(({ offerings }) =>
    offerings.some(
      ({ template: { labels, status } }) => priceKeyOf(labels, status.capacity).capacityType === "spot",
    ),
  );
  const costPerHour = run.result.figures.costPerHour ?? 0;
  return {
    ...run,
    scenario,
    input,
    config,
    costPerHour,
    floorPerHour: floorOf(run.history, run.samples),
    spotGroups: spot.map(({ id }) => id),
  };
}
