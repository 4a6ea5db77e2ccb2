import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { readJson } from "../../base/json-file.js";
import { check } from "../../base/schema.js";
import { resultSchema } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import { logName } from "../record/log-file.js";
import { junitXml } from "./junit.js";
import { openOut, writeFiles } from "./out-directory.js";
import { reportHtml } from "./run-page.js";

const renderers = {
  "result.json": (result: Result): string => `${JSON.stringify(result)}\n`,
  "junit.xml": junitXml,
  "report.html": reportHtml,
};

export const resultFiles = Object.keys(renderers) as (keyof typeof renderers)[];

/** An earlier run's result must not pass for that of one which never got so far. */
export async function prepareOut(out: string): Promise<void> {
  await openOut(out, [logName, ...resultFiles]);
  for (const name of resultFiles) await rm(join(out, name), { force: true });
}

export function writeResultFiles(out: string, result: Result): Promise<void> {
  return writeFiles(
    out,
    Object.fromEntries(Object.entries(renderers).map(([name, render]) => [name, render(result)])),
  );
}

/** From a run's directory, or from its result.json. */
export async function readResult(path: string): Promise<Result> {
  const file = (await stat(path).catch(() => undefined))?.isDirectory() ? join(path, "result.json") : path;
  return check(
    resultSchema,
    await readJson(file, "Pass the result.json that `run` wrote, or its directory."),
    file,
    { keepNulls: true },
  );
}
