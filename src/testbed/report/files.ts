import { mkdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError, messageOf } from "../../base/errors.js";
import { readJson } from "../../base/json-file.js";
import { check } from "../../base/schema.js";
import { resultSchema } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import { junitXml } from "./junit.js";
import { reportHtml } from "./run-page.js";

const renderers: Record<string, (result: Result) => string> = {
  "result.json": (result) => `${JSON.stringify(result)}\n`,
  "junit.xml": junitXml,
  "report.html": reportHtml,
};

export async function makeDirectory(out: string): Promise<void> {
  await mkdir(out, { recursive: true }).catch((cause: unknown) => {
    throw new InputError(`--out ${out}: cannot be made (${messageOf(cause)}). Choose another directory.`, {
      cause,
    });
  });
}

/** An earlier run's result must not pass for that of one which never got so far. */
export async function prepareOut(out: string): Promise<void> {
  await makeDirectory(out);
  for (const name of Object.keys(renderers)) await rm(join(out, name), { force: true });
}

/** Writes as many as it can. */
export async function writeFiles(out: string, files: Record<string, string>): Promise<void> {
  const problems: string[] = [];
  for (const [name, text] of Object.entries(files))
    await writeFile(join(out, name), text).catch((error: unknown) =>
      problems.push(`${join(out, name)} could not be written: ${messageOf(error)}`),
    );
  if (problems.length > 0) throw new Error(problems.join("\n"));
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
