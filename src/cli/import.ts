import { importCluster } from "../api/import.js";
import type { ImportOptions } from "../api/import.js";
import type { OutputFlags } from "./flags.js";
import { printResult, progress, table } from "./output.js";

export async function importDump(flags: ImportOptions & OutputFlags & { file?: string[] }): Promise<void> {
  const summary = await importCluster({ ...flags, files: flags.file });
  printResult(flags, summary, () => {
    for (const note of summary.notes) progress(`note: ${note}`);
    const groups = table(
      ["GROUP", "NODES", "MIN", "MAX"],
      summary.groups.map(({ id, nodes, min, max }) => [id, nodes, min, max]),
    );
    return `${groups}\n\n${summary.pods} pods. Wrote ${summary.files.join(", ")}.`;
  });
}
