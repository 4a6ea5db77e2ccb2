import { basename, extname, join } from "node:path";
import { runScenario } from "../api/run.js";
import type { RunOptions } from "../api/run.js";
import { InputError } from "../base/errors.js";
import { exitCodeOf } from "./exit-code.js";
import { interruptSignal } from "./interrupt.js";
import { createLiveProgress } from "./live-progress.js";
import { progress } from "./output.js";
import { showResult } from "./report.js";

export async function run(
  file: string,
  flags: Omit<RunOptions, "values"> & { autoscalerArg?: string[]; values?: string[] },
): Promise<void> {
  const [values, other] = flags.values ?? [];
  if (other !== undefined) throw new InputError("--values: a run takes one file; `sweep` compares several.");
  const out = flags.out ?? join("results", basename(file, extname(file)));
  const live = createLiveProgress();
  const result = await runScenario(file, {
    ...flags,
    out,
    values,
    autoscalerArgs: flags.autoscalerArg,
    progress,
    signal: interruptSignal(),
    onStep: (title, status) => live.step(title, status),
    onResult(early) {
      live.stop();
      showResult(early, out);
    },
  }).finally(() => live.stop());
  process.exitCode = exitCodeOf(result, result.strict);
}
