import { randomUUID } from "node:crypto";
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { digestOf } from "../../base/digest.js";
import { InputError } from "../../base/errors.js";
import { identify, isAlive } from "../../base/process-id.js";
import type { ProcessId } from "../../base/process-id.js";
import type { Plan } from "./plan.js";
import { writeWhole } from "./store.js";

/** What a process is about to do in a sweep's directory. */
export interface Work {
  plan: Plan;
  /** The ids of the runs that it may write or remove. */
  runs: string[];
}

interface Claim {
  process: ProcessId | undefined;
  plan: string;
  runs: string[];
}

const prefix = ".at-work-";

/**
 * Does `work` unless a live process on this machine has the directory for another plan, or for one of the same runs.
 * Each leaves its claim before it looks for others, so two cannot both miss each other.
 */
export async function withClaim<Result>(
  out: string,
  { plan, runs }: Work,
  work: (isShared: boolean) => Promise<Result>,
): Promise<Result> {
  const name = `${prefix}${randomUUID()}.json`;
  const own: Claim = { process: await identify(process.pid), plan: digestOf(plan), runs };
  await writeWhole(join(out, name), own);
  try {
    let isShared = false;
    for (const other of await readdir(out)) {
      if (other === name || !other.startsWith(prefix) || !other.endsWith(".json")) continue;
      const claim = await readFile(join(out, other), "utf8")
        .then((text) => JSON.parse(text) as Claim)
        .catch(() => undefined);
      if (!claim || !(await isAlive(claim.process))) await rm(join(out, other), { force: true });
      else if (claim.plan === own.plan && !claim.runs.some((id) => runs.includes(id))) isShared = true;
      else
        throw new InputError(
          `--out ${out}: process ${claim.process?.pid} is already running ${claim.plan === own.plan ? "this" : "another"} sweep there. Wait for it, or choose another directory; shards of one sweep can share one.`,
        );
    }
    return await work(isShared);
  } finally {
    await rm(join(out, name), { force: true });
  }
}
