import { importCluster } from "../api/import.js";
import type { ImportOptions } from "../api/import.js";
import { plural } from "../base/wording.js";
import type { Totals } from "../testbed/input/import/comparison.js";
import type { OutputFlags } from "./flags.js";
import { printResult, progress, table } from "./output.js";

const totalLabels: Record<keyof Totals, string> = {
  nodes: "Nodes",
  pods: "Pods",
  daemonPods: "DaemonSet and static pods",
  cpu: "CPUs requested",
  memoryGiB: "GiB of memory requested",
  gpus: "GPUs requested",
  costPerHour: "Cost per hour",
};

export async function importDump(flags: ImportOptions & OutputFlags & { file?: string[] }): Promise<void> {
  const summary = await importCluster({ ...flags, files: flags.file, progress });
  printResult(flags, summary, () => {
    for (const note of summary.notes) progress(`note: ${note}`);
    const { history } = summary;
    const groups = table(
      ["GROUP", "NODES", "MIN", "MAX", ...(history ? ["AT THE START"] : [])],
      summary.groups.map(({ id, nodes, min, max }) => [
        id,
        nodes,
        min,
        max,
        ...(history ? [history.sizes[id] ?? 0] : []),
      ]),
    );
    const { dump, model } = summary.comparison;
    const totals = table(
      ["", "DUMP", "MODEL", ""],
      Object.entries(totalLabels).map(([name, label]) => {
        const [real, ours] = [dump, model].map((each) => Number(each[name as keyof Totals].toFixed(2)));
        return [label, real ?? 0, ours ?? 0, real === ours ? "" : "differs"];
      }),
    );
    const replayed = history
      ? `It replays ${history.from} to ${history.to}, and starts with ${plural(history.nodes, "node")}: the replicas of ${plural(history.byReplicas, "workload")}, and the CPU use of ${history.byCpu}.\n`
      : "";
    return `${groups}\n\n${totals}\n\n${replayed}${summary.pods} pods. Wrote ${summary.files.join(", ")}.`;
  });
}
