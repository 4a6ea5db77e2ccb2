import { describeOutcome } from "../judge/gate/verdict.js";
import { speedOf } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import type { Table } from "./table.js";

export const labNamesTable = ({ labNames }: Result): Table => ({
  title: "The dump's nodes in the lab",
  header: ["In the dump", "In the lab and its logs"],
  rows: Object.entries(labNames),
  isFolded: true,
});

export function setupTable(names: string[], results: Result[]): Table {
  const row = (label: string, cell: (result: Result) => string): string[] => [label, ...results.map(cell)];
  const programs = [...new Set(results.flatMap(({ versions }) => Object.keys(versions)))];
  const rows = [
    row("Scenario", ({ name }) => name),
    row("Outcome", describeOutcome),
    row("Started", ({ startedAt }) => startedAt),
    row("Seed", ({ seed }) => String(seed)),
    row("Speed", speedOf),
    row("Idle loops left out", ({ clock }) => String(clock?.loopsLeftOut ?? 0)),
    ...programs.map((program) => row(program, ({ versions }) => versions[program] ?? "-")),
    row("Autoscaler build", ({ autoscalerDigest = "-" }) => autoscalerDigest),
    row("Autoscaler flags", ({ autoscalerFlags }) => autoscalerFlags.join("\n")),
  ];
  return { title: "Set-up", header: ["Setting", ...names], rows, isFolded: true };
}
