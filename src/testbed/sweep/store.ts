import { randomUUID } from "node:crypto";
import { cp, mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { messageOf } from "../../base/errors.js";
import { readJson } from "../../base/json-file.js";
import { check } from "../../base/schema.js";
import { changedInputs, planSchema, runsOf } from "./plan.js";
import type { Plan } from "./plan.js";
import { withoutNeedlessRuns } from "./values-gate.js";

/** run.json, which is written last: a run without one is unfinished. */
const recordSchema = z.object({
  /** Tells a copy of a run from a second run with the same settings. */
  uid: z.string(),
  inputs: z.record(z.string(), z.string()),
  /** Why the run has no result. */
  error: z.string().optional(),
});
export type RunRecord = z.output<typeof recordSchema>;

export interface StoredRun extends RunRecord {
  id: string;
  directory: string;
}

const fix = "Pass a directory that `sweep` wrote.";
export const runDirectory = (out: string, id: string): string => join(out, "runs", id);

export async function writeWhole(file: string, value: unknown): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  try {
    await writeFile(draft, `${JSON.stringify(value, null, 2)}\n`, { flush: true });
    await rename(draft, file);
  } catch (cause) {
    await rm(draft, { force: true });
    throw new Error(
      `${file} could not be written: ${messageOf(cause)}. The finished runs are kept, and the same command goes on from there.`,
      { cause },
    );
  }
}

export const writePlan = (out: string, plan: Plan): Promise<void> => writeWhole(join(out, "plan.json"), plan);

export async function readPlan(out: string): Promise<Plan> {
  const file = join(out, "plan.json");
  // A stored plan may list seeds for which it was never going to start a lab.
  return withoutNeedlessRuns(check(planSchema, await readJson(file, fix), file, { keepNulls: true }));
}

const namesIn = (directory: string): Promise<string[]> => readdir(directory).catch(() => []);

async function readRun(out: string, id: string): Promise<StoredRun | undefined> {
  const directory = runDirectory(out, id);
  if (!(await namesIn(directory)).includes("run.json")) return undefined;
  const file = join(directory, "run.json");
  return {
    ...check(recordSchema, await readJson(file, "Delete this run's directory to repeat it."), file),
    id,
    directory,
  };
}

export async function storedRuns(out: string): Promise<StoredRun[]> {
  const runs: StoredRun[] = [];
  for (const id of (await namesIn(join(out, "runs"))).sort()) {
    const run = await readRun(out, id);
    if (run) runs.push(run);
  }
  return runs;
}

/** Returns a function that says why a run does not belong to the plan, if it does not. */
export function foreignTo(plan: Plan): (run: StoredRun) => string | undefined {
  const planned = new Map(runsOf(plan).map(({ id, variant }) => [id, plan.variants[variant]?.inputs]));
  return ({ id, inputs }) => {
    const wanted = planned.get(id);
    if (!wanted) return "this sweep has no such variant or seed";
    const changed = changedInputs(wanted, inputs);
    return changed.length > 0 ? `it differs in ${changed.join(", ")}` : undefined;
  };
}

/** Empties a run's directory. */
export async function beginRun(out: string, id: string): Promise<string> {
  const directory = runDirectory(out, id);
  await removeRun(directory);
  await mkdir(directory, { recursive: true });
  return directory;
}

/** A run is unfinished until this has been called. */
export const endRun = (directory: string, record: Omit<RunRecord, "uid">): Promise<void> =>
  writeWhole(join(directory, "run.json"), { uid: randomUUID(), ...record });

export async function removeRun(directory: string): Promise<void> {
  await rm(join(directory, "run.json"), { force: true });
  await rm(directory, { recursive: true, force: true });
}

export async function copyRun({ id, directory, ...record }: StoredRun, out: string): Promise<void> {
  const copy = runDirectory(out, id);
  await removeRun(copy);
  await cp(directory, copy, { recursive: true, filter: (path) => path !== join(directory, "run.json") });
  await writeWhole(join(copy, "run.json"), record);
}
