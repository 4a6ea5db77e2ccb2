import { basename, extname } from "node:path";
import { z } from "zod";
import { InputError } from "../../../../base/errors.js";
import { strict } from "../../../../base/schema.js";
import { slugOf } from "../../../../cloud/fleet/group.js";
import { hasHeader, scaleFactor, traceTime } from "../../trace/columns.js";
import { podColumns, readPodTrace } from "../../trace/pod-trace.js";
import { readSimKube } from "../../trace/simkube.js";
import { checkSpan } from "../../trace/times.js";
import { simplePodSpec } from "../../workload/simple-pods.js";
import { simKubeReplay } from "../simkube-replay.js";
import type { Replay } from "../simkube-replay.js";
import { defineStep } from "../step.js";
import type { Loading } from "../step.js";
import { podEntries, tracedKinds } from "../traced-pods.js";

const schema = strict({
  file: z.string().describe("a pod trace in CSV, or a SimKube trace"),
  from: traceTime.default(0),
  to: traceTime.optional(),
  columns: podColumns.default({}).describe("the file's own names and units"),
  header: hasHeader,
  scale: scaleFactor.describe("multiplies the number of a CSV trace's pods"),
  carryOver: z.boolean().default(false).describe("also start the pods that are still running at `from`"),
  evictable: z
    .boolean()
    .default(false)
    .describe("let the autoscaler move the pods; otherwise each holds its node, as a batch task does"),
}).refine(({ from, to = Infinity }) => from < to, "from is not before to; swap them");

async function csvReplay(
  file: string,
  written: z.output<typeof schema>,
  owner: { name: string; suffix: string },
  { source, warn }: Loading,
): Promise<Replay> {
  const { pods, leftOut } = await readPodTrace(
    file,
    written,
    { ...written, to: written.to ?? Infinity },
    warn,
  );
  if (leftOut > 0)
    warn(
      `${source}: ${leftOut} pods that began earlier and still run at "from" are left out; carryOver: true starts them too`,
    );
  const taken = new Set<string>();
  const traced = pods.map(({ name: own = "", start, end, cpu, memory, gpu }, index) => {
    const isUsable = /^[a-z0-9]([-a-z0-9]{0,50}[a-z0-9])?$/.test(own) && !taken.has(own);
    taken.add(own);
    return {
      name: isUsable ? own + owner.suffix : `${owner.name}.${index + 1}`,
      namespace: "default",
      start,
      end,
      template: () => ({
        spec: simplePodSpec({ cpu: `${Math.round(cpu * 1000)}m`, memory: String(Math.round(memory)), gpu }),
      }),
    };
  });
  const entries = podEntries(owner.name, traced, { isEvictable: written.evictable, source });
  return { entries, workloads: [], podOwners: [owner.name] };
}

export const replay = defineStep({
  schema,
  async resolve(written, loading) {
    const file = loading.pathOf(written.file);
    // Pods may outlast a replay, so the next one must not use their names.
    const use = loading.count("replay");
    const suffix = use > 1 ? `-${use}` : "";
    const base = slugOf(basename(file, extname(file)));
    const name = loading.count(`replay ${base}`) > 1 ? base + suffix : base;
    const to = written.to ?? Infinity;
    const isCsv = /\.(csv|tsv|txt)$/i.test(file);
    if (!isCsv && written.scale !== 1)
      throw new InputError(`${loading.source}: scale works only on a pod trace in CSV; remove it.`);
    const { entries, ...made } = isCsv
      ? await csvReplay(file, written, { name, suffix }, loading)
      : simKubeReplay(
          await readSimKube(file),
          { ...written, to, name, suffix, isEvictable: written.evictable },
          loading,
        );
    if (entries.length === 0)
      throw new InputError(`${loading.source}: ${file} has nothing to replay between from and to.`);
    entries.sort((a, b) => a.at - b.at);
    const seconds = to === Infinity ? (entries.at(-1)?.at ?? 0) : to - written.from;
    if (to === Infinity) checkSpan(`${file}: without "to", the replay lasts`, seconds, loading.warn);
    return {
      ...made,
      title: `replay ${basename(file)}`,
      changesLoad: true,
      seconds,
      kinds: tracedKinds,
      task: {
        do: "replay",
        namespaces: made.workloads.filter(({ kind }) => kind === "Namespace"),
        entries,
        seconds,
      },
    };
  },
});
