import { z } from "zod";
import { prioritiesIn, priorityConfigMap } from "../../../../autoscaler/clues.js";
import { checkPriorities } from "../../../../autoscaler/priorities.js";
import { InputError } from "../../../../base/errors.js";
import { readSource } from "../../../../base/read-source.js";
import { someOf } from "../../../../base/wording.js";
import { flattenLists, isFields, parseDocuments } from "../../../../base/yaml.js";
import { idOf, parseWorkload } from "../../workload/workload.js";
import type { Workload } from "../../workload/workload.js";
import { defineStep } from "../step.js";
import type { Action, Loading } from "../step.js";

const manifests = z.union([z.string(), z.record(z.string(), z.unknown())]);

export function applyAction(
  title: string,
  written: Workload[],
  { applied, change }: Loading,
): Action & { workloads: Workload[] } {
  const workloads = written.map(change);
  for (const workload of workloads) applied.set(idOf(workload), workload);
  return {
    title,
    workloads,
    changesLoad: true,
    task: { do: "apply", workloads },
  };
}

export const applySchema = z
  .union([manifests, z.array(manifests)], "write a file name, a manifest, or a list of them")
  .describe("plain manifests or pools");

export async function readWorkloads(
  written: z.output<typeof applySchema>,
  loading: Loading,
): Promise<Workload[]> {
  const workloads: Workload[] = [];
  for (const entry of [written].flat()) {
    const file = typeof entry === "string" ? await readSource(loading.pathOf(entry)) : undefined;
    for (const document of flattenLists(file ? parseDocuments(file) : [entry]))
      workloads.push(parseWorkload(document, file?.name ?? loading.source, "default"));
  }
  return workloads;
}

function checkIfPriorities(workload: Workload): void {
  if (!("manifest" in workload) || workload.kind !== "ConfigMap" || workload.name !== priorityConfigMap)
    return;
  const where = `${workload.source}: ConfigMap ${workload.name}: data.priorities`;
  const { data } = workload.manifest as { data?: unknown };
  const text = isFields(data) ? data.priorities : undefined;
  if (!text)
    throw new InputError(
      `${where}: holds no priorities; write lines such as 50: [".*spot.*"], or {} for none.`,
    );
  checkPriorities(prioritiesIn(text, workload.source), where);
}

export const apply = defineStep({
  schema: applySchema,
  async resolve(written, loading) {
    const workloads = await readWorkloads(written, loading);
    if (workloads.length === 0) throw new InputError(`${loading.source}: apply holds no manifest; add one.`);
    workloads.forEach(checkIfPriorities);
    const names = workloads.map(({ name }) => name);
    return applyAction(`apply ${someOf(names, 6)}`, workloads, loading);
  },
});
