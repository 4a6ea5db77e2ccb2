import { join } from "node:path";
import { mergeSweeps, runSweep } from "../api/sweep.js";
import type { SweepOptions } from "../api/sweep.js";
import { describeOutcome } from "../testbed/judge/gate/verdict.js";
import { leadOf } from "../testbed/report/gate-lead.js";
import {
  describeSweep,
  headline,
  meansTable,
  thresholdsTable,
  troubleTable,
} from "../testbed/report/sweep-tables.js";
import type { SweepResult } from "../testbed/sweep/sweep-result.js";
import { exitCodeOf } from "./exit-code.js";
import type { OutputFlags } from "./flags.js";
import { interruptSignal } from "./interrupt.js";
import { printResult, progress, tableText } from "./output.js";

function show(result: SweepResult, flags: OutputFlags & { out: string }): void {
  printResult(flags, result, () => {
    const tables = [meansTable(result, headline), thresholdsTable(result), troubleTable(result)]
      .filter(({ rows }) => rows.length > 0)
      .map(tableText);
    const last = `${result.name}: ${describeOutcome(result)}. Report: ${join(flags.out, "report.html")}`;
    const lead = leadOf(result);
    const opening = lead
      ? [
          `Verdict: ${lead.verdict}`,
          lead.changes.rows.length > 0 && tableText(lead.changes),
          lead.costs.join("\n"),
        ]
      : [];
    return [
      ...opening.filter(Boolean),
      [describeSweep(result), ...result.notes].join("\n"),
      ...tables,
      last,
    ].join("\n\n");
  });
  process.exitCode = exitCodeOf(result, result.strict);
}

export async function sweep(file: string, flags: SweepOptions & OutputFlags): Promise<void> {
  const result = await runSweep(file, { ...flags, progress, signal: interruptSignal() });
  show(result, flags);
  if (!flags.shard || result.outcome !== "incomplete") return;
  progress("This shard is done. `sweep merge` joins it with the others, and judges the thresholds.");
  process.exitCode = 0;
}

export async function merge(
  directories: string[],
  flags: OutputFlags & { out: string; strict?: boolean },
): Promise<void> {
  show(await mergeSweeps(directories, flags), flags);
}
