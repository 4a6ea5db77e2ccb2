import { join } from "node:path";
import { parseComparison } from "../testbed/input/scenario/thresholds.js";
import { changesBetween } from "../testbed/judge/result/changes.js";
import { comparisonHtml } from "../testbed/report/comparison-page.js";
import { comparisonStory, singleRuns } from "../testbed/report/comparison-story.js";
import { differences, judgePair, settingDifferences } from "../testbed/report/comparison.js";
import { readCurrentResult } from "../testbed/report/files.js";
import { openOut, writeFiles } from "../testbed/report/out-directory.js";
import { exitCodeOf } from "./exit-code.js";
import type { OutputFlags } from "./flags.js";
import { printResult, storyText } from "./output.js";

export async function compare(
  first: string,
  second: string,
  flags: OutputFlags & { out: string; threshold?: string[]; strict: boolean },
): Promise<void> {
  const limits = (flags.threshold ?? []).map(parseComparison);
  const a = await readCurrentResult(first);
  const b = await readCurrentResult(second);
  await openOut(flags.out, ["compare.html"]);
  const gate = judgePair(a, b, limits);
  const story = comparisonStory(a, b, gate, [first, second]);
  printResult(
    flags,
    {
      a: a.name,
      b: b.name,
      outcome: story.outcome,
      verdict: story.verdict,
      differences: differences(a, b),
      settings: settingDifferences(a, b),
      changes: changesBetween(a.applied, b.applied),
      thresholds: gate.thresholds,
      unproven: gate.unproven,
      note: singleRuns,
    },
    () => storyText(story, join(flags.out, "compare.html")),
  );

  await writeFiles(flags.out, { "compare.html": comparisonHtml(a, b, story) });
  process.exitCode = exitCodeOf(gate, flags.strict) || Number(story.outcome === "failed");
}
