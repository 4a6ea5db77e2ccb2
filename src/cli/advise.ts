import { basename, extname, join } from "node:path";
import { advise as search } from "../api/advise.js";
import type { AdviseOptions } from "../api/advise.js";
import { adviceStory } from "../testbed/report/advice-story.js";
import type { OutputFlags } from "./flags.js";
import { interruptSignal } from "./interrupt.js";
import { printResult, progress, storyText } from "./output.js";

export async function advise(
  file: string,
  flags: Partial<AdviseOptions> & OutputFlags & { strict: boolean },
): Promise<void> {
  const out = flags.out ?? join("results", `${basename(file, extname(file))}-advice`);
  const advice = await search(file, { ...flags, out, progress, signal: interruptSignal() });
  // A dry run writes no report but that of its baseline.
  const shown = flags.dryRun ? advice.rounds[0]?.directory : ".";
  printResult(flags, advice, () => storyText(adviceStory(advice), shown && join(out, shown, "report.html")));
  const isAsAsked = flags.dryRun === true && advice.today !== null;
  process.exitCode = advice.outcome === "inconclusive" && flags.strict && !isAsAsked ? 4 : 0;
}
