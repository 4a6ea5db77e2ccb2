import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { mergeSweeps } from "../../src/api/sweep.js";
import { parseComparison } from "../../src/testbed/input/scenario/thresholds.js";
import { writeResultFiles } from "../../src/testbed/report/files.js";
import { runsOf } from "../../src/testbed/sweep/plan.js";
import { endRun, writePlan } from "../../src/testbed/sweep/store.js";
import { scratch } from "./cli.js";
import { story } from "./events.js";

export const hostile = '=HYPERLINK("x")|</title><img src=x onerror=alert(1)> @all `';

/** A run of one node and one pod. A node costs 0.001 a second. */
export function runOf({
  nodeSeconds = 100,
  wait = 10,
  seconds = 200,
  error = undefined as any,
  isBlind = false,
}) {
  const run = story();
  run.step(0, "load", "up");
  run.pod(0, "p");
  run.node(0, "n");
  run.bind(wait, "p", "n");
  if (isBlind) run.emit(30, "gap", { source: "nodes", reason: "reset", since: 20 });
  if (isBlind) run.emit(40, "gap-end", { source: "nodes" });
  if (nodeSeconds < seconds) run.emit(nodeSeconds, "node-gone", { name: "n" });
  if (error) run.emit(seconds, "step", { title: "wait", startsPhase: false });
  if (error) run.emit(seconds, "step-end", { error });
  if (error) run.emit(seconds, "step", { title: "end", startsPhase: false });
  return { result: run.end(seconds), events: run.events };
}

/** A sweep's directory. `variants` holds, by label, each seed's run or the options of `runOf`, or null for one that is not there. */
export async function sweepOf(variants, { limits = [] as string[], mark = "same" } = {}) {
  const out = scratch()();
  const lists = Object.values<any[]>(variants);
  const plan: any = {
    version: 1,
    name: hostile,
    seeds: lists[0].map((_, index) => index + 1),
    variants: Object.keys(variants).map((label) => ({
      label,
      settings: {},
      inputs: { label, "the file day.csv": mark },
    })),
    spanSeconds: 0,
    thresholds: limits.map(parseComparison),
  };
  await writePlan(out, plan);
  for (const { id, variant, seed } of runsOf(plan)) {
    if (!lists[variant][seed - 1]) continue;
    const given = lists[variant][seed - 1];
    const { result, events } = given.events ? given : runOf(given);
    const directory = `${out}/runs/${id}`;
    mkdirSync(directory, { recursive: true });
    writeFileSync(`${directory}/events.jsonl`, events.map((event) => JSON.stringify(event)).join("\n"));
    await writeResultFiles(directory, result);
    await endRun(directory, { inputs: plan.variants[variant].inputs });
  }
  return out;
}

export async function merged(...directories) {
  const out = scratch()();
  const result: any = await mergeSweeps(await Promise.all(directories), { out });
  return { ...result, out, read: (name) => readFileSync(`${out}/${name}`, "utf8") };
}

export const costs = (...seconds) => seconds.map((nodeSeconds) => ({ nodeSeconds }));

/** A story that has ended, as `sweepOf` takes it. */
export const ended = (run, seconds) => ({ result: run.end(seconds), events: run.events });
