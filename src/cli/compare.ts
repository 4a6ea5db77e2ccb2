import { join } from "node:path";
import { parseComparison } from "../testbed/input/scenario/thresholds.js";
import { describeOutcome, describeVerdict } from "../testbed/judge/gate/verdict.js";
import {
  comparisonHtml,
  differences,
  differencesTable,
  judgePair,
  settingDifferences,
  settingsTable,
  singleRuns,
} from "../testbed/report/comparison.js";
import { readResult } from "../testbed/report/files.js";
import { openOut, writeFiles } from "../testbed/report/out-directory.js";
import { exitCodeOf } from "./exit-code.js";
import type { OutputFlags } from "./flags.js";
import { printResult, progress, tableText } from "./output.js";

export async function compare(
  first: string,
  second: string,
  flags: OutputFlags & { out: string; threshold?: string[]; strict?: boolean },
): Promise<void> {
  const limits = (flags.threshold ?? []).map(parseComparison);
  const [a, b] = [await readResult(first), await readResult(second)];
  await openOut(flags.out, ["compare.html"]);
  const thresholds = judgePair(a, b, limits);
  printResult(
    flags,
    {
      a: a.name,
      b: b.name,
      differences: differences(a, b),
      settings: settingDifferences(a, b),
      thresholds,
      note: singleRuns,
    },
    () => {
      const tables = [settingsTable(a, b), differencesTable(a, b)].map((each) =>
        each.rows.length > 0 ? tableText(each) : "No flag or setting differs.",
      );
      const verdicts = thresholds.map((each) => `${each.title}: ${describeVerdict(each)} (${each.detail})`);
      return [
        `A: ${a.name} (${describeOutcome(a)})\nB: ${b.name} (${describeOutcome(b)})`,
        ...tables,
        [...verdicts, singleRuns].join("\n"),
      ].join("\n\n");
    },
  );

  await writeFiles(flags.out, { "compare.html": comparisonHtml(a, b, thresholds) });
  progress(`Timelines: ${join(flags.out, "compare.html")}`);
  process.exitCode = exitCodeOf({ thresholds }, flags.strict);
}
