import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../base/errors.js";
import type { Advice } from "../advice/advice.js";
import { isHandoverFile } from "../advice/handover.js";
import { withClaim } from "../sweep/claim.js";
import { adviceHtml } from "./advice-page.js";
import { adviceStory } from "./advice-story.js";
import { markdownOf } from "./markdown.js";
import { openOut, writeFiles } from "./out-directory.js";

const reports = ["advice.json", "summary.md", "report.html"] as const;
const handovers = ["values.yaml", "groups-values.yaml", "scheduler.yaml"];

/** Returns the files of an earlier advice, and refuses a directory in which anything else would be lost. */
async function earlierFiles(out: string): Promise<string[]> {
  const present = await readdir(out);
  const other = ["result.json", "plan.json"].find((name) => present.includes(name));
  if (other)
    throw new InputError(
      `--out ${out}: holds the ${other} of a run or a sweep, whose report would be lost. Choose another directory.`,
    );
  const patches = (await readdir(join(out, "patches")).catch(() => []))
    .filter((name) => name.endsWith(".yaml"))
    .map((name) => `patches/${name}`);
  const earlier = [...handovers.filter((name) => present.includes(name)), ...patches];
  for (const name of earlier)
    if (!isHandoverFile(await readFile(join(out, name), "utf8").catch(() => "")))
      throw new InputError(
        `${out}: holds ${name}, which this program did not write, or which has been edited. Move that away, or choose another directory.`,
      );
  return [...reports, ...earlier];
}

/** An earlier advice must not pass for that of a search which never ended. */
export async function removeAdviceFiles(out: string): Promise<void> {
  for (const name of await earlierFiles(out)) await rm(join(out, name), { force: true });
}

/** Does `work` in a directory that holds nothing of anyone else's, and in which no other search is at work. */
export async function withAdviceOut<Result>(out: string, work: () => Promise<Result>): Promise<Result> {
  await openOut(out, [...reports]);
  return withClaim(out, { plan: "advice", runs: ["all"] }, async () => {
    await earlierFiles(out);
    return work();
  });
}

export async function writeAdviceFiles(
  out: string,
  advice: Advice,
  handed: Record<string, string>,
): Promise<void> {
  const { files } = advice;
  await removeAdviceFiles(out);
  if (files.some((name) => name.startsWith("patches/")))
    await mkdir(join(out, "patches"), { recursive: true });
  await writeFiles(out, {
    ...handed,
    "advice.json": `${JSON.stringify(advice, null, 2)}\n`,
    "summary.md": markdownOf(adviceStory(advice)),
    "report.html": adviceHtml(advice),
  });
}
