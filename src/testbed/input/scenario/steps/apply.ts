import { z } from "zod";
import { InputError } from "../../../../base/errors.js";
import { inParallel } from "../../../../base/in-parallel.js";
import { readSource } from "../../../../base/read-source.js";
import { waitFor } from "../../../../base/wait-for.js";
import { flattenLists, parseDocuments } from "../../../../base/yaml.js";
import { keys } from "../../../../cloud/config/keys.js";
import { noteLoad } from "../../../run/steps/load-change.js";
import { demandOf, idOf, parseWorkload } from "../../workload/workload.js";
import type { Workload } from "../../workload/workload.js";
import { defineStep } from "../step.js";
import type { Action, Loading, RunContext } from "../step.js";

const manifests = z.union([z.string(), z.record(z.string(), z.unknown())]);

const waveOf = (workload: Workload | undefined): string | undefined =>
  workload && "manifest" in workload ? workload.manifest.metadata.annotations?.[keys.wave] : undefined;

/** Waits until the scheduler has placed what it can, which shows as no pod having come or been bound for a while. */
async function settle({ history: { census }, signal }: RunContext): Promise<void> {
  let [state, since] = ["", 0];
  const isQuiet = (): boolean => {
    const { pending, bound, usedCpu } = census.total;
    const now = `${census.pods.size} ${bound.value} ${usedCpu.value}`;
    if (now !== state) [state, since] = [now, performance.now()];
    return performance.now() - since > (pending.value === 0 ? 300 : 3000);
  };
  await waitFor(isQuiet, { timeoutMs: Infinity, everyMs: 50, signal, onTimeout: () => "" });
}

/** Neighbours of one kind go together. Kinds keep their order, as a namespace must come before what is in it. */
function batches(workloads: Workload[]): Workload[][] {
  const list: Workload[][] = [];
  let ids = new Set<string>();
  for (const workload of workloads) {
    const first = list.at(-1)?.[0];
    if (first?.kind !== workload.kind || waveOf(first) !== waveOf(workload) || ids.has(idOf(workload)))
      [list[list.length], ids] = [[], new Set()];
    list.at(-1)?.push(workload);
    ids.add(idOf(workload));
  }
  return list;
}

export function applyAction(title: string, workloads: Workload[], { applied }: Loading): Action {
  for (const workload of workloads) applied.set(idOf(workload), workload);
  return {
    title,
    workloads,
    changesLoad: true,
    async perform(context) {
      const countOf = (workload: Workload | undefined): number =>
        (workload && demandOf(workload)?.count) ?? 0;
      const changes = workloads.map(
        (workload) => countOf(workload) - countOf(context.workloads.applied.get(idOf(workload))),
      );
      // What does not say how many pods it wants, such as a CronJob, can only add some.
      noteLoad(
        context,
        changes.reduce((sum, change) => sum + change, 0) || Number(changes.every((change) => change === 0)),
      );
      let wave: string | undefined;
      for (const batch of batches(workloads)) {
        if (wave !== undefined && wave !== waveOf(batch[0])) await settle(context);
        wave = waveOf(batch[0]);
        await inParallel(
          batch,
          (workload) => context.workloads.apply(workload, context.signal),
          context.signal,
        );
      }
    },
  };
}

export const apply = defineStep({
  schema: z
    .union([manifests, z.array(manifests)], "write a file name, a manifest, or a list of them")
    .describe("plain manifests or pools"),
  async resolve(written, loading) {
    const workloads: Workload[] = [];
    for (const entry of [written].flat()) {
      const file = typeof entry === "string" ? await readSource(loading.pathOf(entry)) : undefined;
      for (const document of flattenLists(file ? parseDocuments(file) : [entry]))
        workloads.push(parseWorkload(document, file?.name ?? loading.source, "default"));
    }
    if (workloads.length === 0) throw new InputError(`${loading.source}: apply holds no manifest; add one.`);
    return applyAction(
      `apply ${workloads
        .slice(0, 6)
        .map(({ name }) => name)
        .join(", ")}`,
      workloads,
      loading,
    );
  },
});
