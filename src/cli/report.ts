import { join } from "node:path";
import { rebuildReport } from "../api/report.js";
import { describeOutcome } from "../testbed/judge/gate/verdict.js";
import type { Result } from "../testbed/judge/result/result-schema.js";
import { fidelityNotes, figuresTable } from "../testbed/report/tables.js";
import { print, progress, table } from "./output.js";

export function showResult(result: Result, out: string): void {
  const { header, rows } = figuresTable(result);
  print(
    `${table(header, rows)}\n\n${result.summary.join("\n")}\n\n${result.name}: ${describeOutcome(result)}. Report: ${join(out, "report.html")}`,
  );
  for (const note of fidelityNotes(result)) progress(`fidelity: ${note}`);
  for (const { title, error } of result.steps) if (error) progress(`error: ${title}: ${error}`);
}

export async function report(directory: string): Promise<void> {
  showResult(await rebuildReport(directory), directory);
}
