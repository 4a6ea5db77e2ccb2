import { existsSync } from "node:fs";
import { explainCluster, explainRun } from "../api/report.js";
import { InputError } from "../base/errors.js";
import { describeExplanation } from "../testbed/judge/explain/explanation.js";
import { isSubject } from "../testbed/judge/explain/subject.js";
import type { InstalledProviderFlags, OutputFlags } from "./flags.js";
import { printResult } from "./output.js";

export async function explain(
  first: string | undefined,
  second: string | undefined,
  flags: InstalledProviderFlags & OutputFlags & { file?: string[] },
): Promise<void> {
  const isLive =
    flags.kubeconfig !== undefined || first === undefined || (isSubject(first) && !existsSync(first));
  if (isLive && second !== undefined)
    throw new InputError("Name a run's directory or pass --kubeconfig, not both; and at most one subject.");
  const explanations = await (isLive
    ? explainCluster({ ...flags, files: flags.file }, first)
    : explainRun(first ?? "", second));
  printResult(flags, explanations, () => explanations.map(describeExplanation).join("\n\n"));
}
