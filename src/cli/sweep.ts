import { join } from "node:path";
import { mergeSweeps, runSweep } from "../api/sweep.js";
import type { SweepOptions } from "../api/sweep.js";
import { sweepStory } from "../testbed/report/sweep-story.js";
import type { SweepResult } from "../testbed/sweep/sweep-result.js";
import { exitCodeOf } from "./exit-code.js";
import type { OutputFlags } from "./flags.js";
import { interruptSignal } from "./interrupt.js";
import { printResult, progress, storyText } from "./output.js";

function show(result: SweepResult, flags: OutputFlags & { out: string }): void {
  printResult(flags, result, () => storyText(sweepStory(result), join(flags.out, "report.html")));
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
