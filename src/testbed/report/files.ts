import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { historyOf } from "../judge/history/history.js";
import type { Result } from "../judge/result/result-schema.js";
import { resultOf } from "../judge/result/result.js";
import { resultIn } from "../judge/result/stored-result.js";
import { logName, readLog } from "../record/log-file.js";
import { profileFiles } from "../record/profiles.js";
import { junitXml } from "./junit.js";
import { openOut, writeFiles } from "./out-directory.js";
import { reportHtml } from "./run-page.js";

const renderers = {
  "result.json": (result: Result): string => `${JSON.stringify(result)}\n`,
  "junit.xml": junitXml,
  "report.html": reportHtml,
};

export const resultFiles = Object.keys(renderers) as (keyof typeof renderers)[];

export const openRunOut = (out: string): Promise<void> => openOut(out, [logName, ...resultFiles]);

/** An earlier run's result must not pass for the result of a run which never got so far. */
export async function removeResultFiles(out: string): Promise<void> {
  for (const name of [...resultFiles, ...Object.values(profileFiles)])
    await rm(join(out, name), { force: true });
}

export function writeResultFiles(out: string, result: Result): Promise<void> {
  return writeFiles(
    out,
    Object.fromEntries(Object.entries(renderers).map(([name, render]) => [name, render(result)])),
  );
}

/** Reads a result.json, given that file or its run's directory. */
export async function readResult(path: string): Promise<Result> {
  const file = (await stat(path).catch(() => undefined))?.isDirectory() ? join(path, "result.json") : path;
  return resultIn(file);
}

/** A result of an earlier release may define a figure otherwise, so a directory's whole log is judged anew, as in a sweep. */
export async function readCurrentResult(path: string): Promise<Result> {
  const stored = await readResult(path);
  const history = await historyOf(readLog(join(path, logName))).catch(() => undefined);
  // A full disk can cut the log short, or leave none, while the result is whole.
  return history && !history.log.damage ? resultOf(history) : stored;
}
