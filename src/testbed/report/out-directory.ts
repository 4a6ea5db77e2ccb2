import { createReadStream } from "node:fs";
import { mkdir, readdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { InputError, messageOf } from "../../base/errors.js";
import { processNames } from "../run/lab/component-names.js";

const ourPage =
  /^<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n.*\n<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'/;
const ourJson = (thirdKey: string): RegExp =>
  new RegExp(`^\\{\\s*"version": ?1,\\s*"name": ?".*?",\\s*"${thirdKey}"`);

/** How each file that we write into a user's directory begins, in every release. */
const beginnings = {
  "events.jsonl": /^\{"type":"run",/,
  "result.json": ourJson("startedAt"),
  "plan.json": ourJson("seeds"),
  "sweep.json": ourJson("outcome"),
  "advice.json": ourJson("outcome"),
  "sweep.csv": /^variant,figure,runs,mean,/,
  "summary.md": /^### .*: \w+\n\n(\d+ variants? by \d+ seed|\*\*Verdict:\*\* )/,
  "junit.xml":
    /^<\?xml .*\n<testsuites>\n {2}<testsuite name="[^"]*" tests="\d+" failures="\d+" errors="0" time="[^"]*" timestamp=/,
  "report.html": ourPage,
  "compare.html": ourPage,
};
type OurFile = keyof typeof beginnings;

/** Makes the directory, and refuses one in which writing `names` would destroy a file of someone else's. */
export async function openOut(out: string, names: OurFile[]): Promise<void> {
  await mkdir(out, { recursive: true }).catch((cause: unknown) => {
    throw new InputError(`--out ${out}: cannot be made (${messageOf(cause)}). Choose another directory.`, {
      cause,
    });
  });
  const foreign: string[] = [];
  for (const name of names) {
    const file = join(out, name);
    // An empty one is what a full disk leaves, and holds nothing to lose.
    if (!(await stat(file).catch(() => undefined))?.size) continue;
    if (!beginnings[name].test(await text(createReadStream(file, { end: 2 ** 16 })).catch(() => "")))
      foreign.push(name);
  }
  // A lab's logs say nothing of who wrote them, but every lab begins with etcd's.
  const logs = names.includes("events.jsonl")
    ? await readdir(join(out, "logs")).catch((): string[] => [])
    : [];
  if (!logs.includes("etcd.log"))
    foreign.push(
      ...processNames
        .map((name) => `${name}.log`)
        .filter((log) => logs.includes(log))
        .map((log) => `logs/${log}`),
    );
  if (foreign.length > 0)
    throw new InputError(
      `${out}: holds ${foreign.join(" and ")}, which this program did not write, and would overwrite. Move that away, or choose another directory.`,
    );
}

/** Writes as many as it can. */
export async function writeFiles(out: string, files: Record<string, string>): Promise<void> {
  const problems: string[] = [];
  for (const [name, content] of Object.entries(files))
    await writeFile(join(out, name), content).catch((error: unknown) =>
      problems.push(`${join(out, name)} could not be written: ${messageOf(error)}`),
    );
  if (problems.length > 0) throw new Error(problems.join("\n"));
}
