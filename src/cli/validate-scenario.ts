import { formatTime } from "../base/wording.js";
import { isFields } from "../base/yaml.js";
import { readScenarioDocument } from "../testbed/input/scenario/scenario.js";
import { secondsOf } from "../testbed/input/scenario/steps/parallel.js";
import type { ClockKind } from "../testbed/record/events.js";
import { loadVariant, once } from "../testbed/sweep/prepare.js";
import { gridOf } from "../testbed/sweep/variants.js";
import type { OutputFlags } from "./flags.js";
import { printResult, progress, table } from "./output.js";

export async function validateScenarios(files: string[], flags: OutputFlags): Promise<void> {
  const warnings: string[] = [];
  const warn = once((text) => warnings.push(text.replace(/^warning: /, "")));
  const scenarios: {
    file: string;
    name: string;
    steps: string[];
    seconds: number;
    /** The limit on a skipping clock, or 1 if there is none. */
    speed: number;
    clock: ClockKind;
    variants: string[];
    runs: number;
  }[] = [];
  for (const file of files) {
    const document = await readScenarioDocument(file);
    const { seeds, variants } = gridOf(document, file, []);
    const asWritten = { label: "", settings: {}, document, autoscaler: undefined };
    const { name, steps, speed } = await loadVariant(asWritten, 1, file, warn);
    const swept = isFields(document) && document.sweep ? variants : [];
    for (const variant of swept) await loadVariant(variant, seeds[0] ?? 1, file, warn);
    scenarios.push({
      file,
      name,
      steps: steps.map(({ title }) => title),
      seconds: secondsOf(steps),
      speed: typeof speed === "number" ? speed : 1,
      clock: speed === 1 ? "real" : "skipping",
      variants: swept.map(({ label }) => label),
      runs: swept.length * seeds.length || 1,
    });
  }
  printResult(flags, { scenarios, warnings }, () => {
    for (const warning of warnings) progress(`warning: ${warning}`);
    const rows = scenarios.map(({ file, steps, seconds, speed, clock, runs }) => [
      file,
      steps.length,
      formatTime(seconds),
      clock === "skipping" && speed === 1 ? "auto" : speed,
      runs,
    ]);
    return table(["SCENARIO", "STEPS", "SIMULATED, WITHOUT WAITS", "SPEED", "RUNS"], rows);
  });
}
