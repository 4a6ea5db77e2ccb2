import { join } from "node:path";
import {
  comparisonHtml,
  differences,
  differencesTable,
  settingDifferences,
  settingsTable,
} from "../report/comparison.js";
import { makeDirectory, readResult, writeFiles } from "../report/files.js";
import type { OutputFlags } from "./flags.js";
import { printResult, progress, table } from "./output.js";

export async function compare(
  first: string,
  second: string,
  flags: OutputFlags & { out: string },
): Promise<void> {
  const [a, b] = [await readResult(first), await readResult(second)];
  printResult(
    flags,
    { a: a.name, b: b.name, differences: differences(a, b), settings: settingDifferences(a, b) },
    () => {
      const tables = [settingsTable(a, b), differencesTable(a, b)].map(({ header, rows }) =>
        rows.length > 0 ? table(header, rows) : "No flag or setting differs.",
      );
      return [`A: ${a.name} (${a.outcome})\nB: ${b.name} (${b.outcome})`, ...tables].join("\n\n");
    },
  );
  await makeDirectory(flags.out);
  await writeFiles(flags.out, { "compare.html": comparisonHtml(a, b) });
  progress(`Timelines: ${join(flags.out, "compare.html")}`);
}
