import { randomUUID } from "node:crypto";
import { readdir, readFile, rm, stat, utimes } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { join } from "node:path";
import { digestOf } from "../../base/digest.js";
import { InputError } from "../../base/errors.js";
import { identify, isAlive, pidSpace } from "../../base/process-id.js";
import type { ProcessId } from "../../base/process-id.js";
import type { Plan } from "./plan.js";
import { writeWhole } from "./store.js";

/** What a process is about to do in a sweep's directory. */
export interface Work {
  plan: Plan | "advice";
  /** The ids of the runs that it may write or remove. */
  runs: string[];
}

interface Claim {
  process: ProcessId | undefined;
  /** Where that pid means something: a machine, or a container on it. */
  place: string;
  plan: string;
  runs: string[];
}

const prefix = ".at-work-";
const beatMs = 2000;

/** A process somewhere else shows that it lives by touching its claim. */
async function isBeating(file: string): Promise<boolean> {
  const touchedAt = async (): Promise<number | undefined> =>
    (await stat(file).catch(() => undefined))?.mtimeMs;
  const first = await touchedAt();
  for (let waitedMs = 0; first !== undefined && waitedMs < 5 * beatMs; waitedMs += 250) {
    await sleep(250);
    const now = await touchedAt();
    if (now !== first) return now !== undefined;
  }
  return false;
}

/**
 * Does `work` unless a live process has the directory for another plan, or for one of the same runs.
 * Each leaves its claim before it looks for others, so two cannot both miss each other.
 */
export async function withClaim<Result>(
  out: string,
  { plan, runs }: Work,
  work: () => Promise<Result>,
): Promise<Result> {
  const name = `${prefix}${randomUUID()}.json`;
  const place = await pidSpace();
  const own: Claim = { process: await identify(process.pid), place, plan: digestOf(plan), runs };
  await writeWhole(join(out, name), own);
  const beat = setInterval(
    () => void utimes(join(out, name), new Date(), new Date()).catch(() => {}),
    beatMs,
  ).unref();
  try {
    for (const other of await readdir(out)) {
      if (other === name || !other.startsWith(prefix) || !other.endsWith(".json")) continue;
      const claim = await readFile(join(out, other), "utf8")
        .then((text) => JSON.parse(text) as Claim)
        .catch(() => undefined);
      if (!claim || !(await (claim.place === place ? isAlive(claim.process) : isBeating(join(out, other)))))
        await rm(join(out, other), { force: true });
      else if (claim.plan !== own.plan || claim.runs.some((id) => runs.includes(id)))
        throw new InputError(
          `--out ${out}: process ${claim.process?.pid} is already running ${claim.plan === own.plan ? "this" : "another"} sweep there. Wait for it, or choose another directory; shards of one sweep can share one.`,
        );
    }
    return await work();
  } finally {
    clearInterval(beat);
    await rm(join(out, name), { force: true });
  }
}
