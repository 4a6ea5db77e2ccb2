import { diagnose } from "../testbed/run/doctor/diagnose.js";
import { withCluster } from "./cluster.js";
import type { InstalledProviderFlags, OutputFlags } from "./flags.js";
import { printResult } from "./output.js";

export async function doctor(
  flags: InstalledProviderFlags & OutputFlags & { file?: string[]; serviceAccount?: string },
): Promise<void> {
  const diagnosis = await withCluster(flags, (client) =>
    diagnose(client, { ...flags, files: flags.file ?? [] }),
  );
  const { name, namespace, findings } = diagnosis;
  printResult(flags, diagnosis, () => {
    const verdict = findings.length === 0 ? "no problems found" : `${findings.length} to fix`;
    const details = findings.map(({ check, problem, fix }) => `\n[${check}] ${problem}\n  Fix: ${fix}`);
    return [`Provider "${name}" in namespace ${namespace}: ${verdict}.`, ...details].join("\n");
  });
  if (findings.length > 0) process.exitCode = 1;
}
