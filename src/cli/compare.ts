import { mkdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readSource } from "../read-source.js";
import { comparisonHtml } from "../report/html.js";
import { differences, parseResult } from "../report/result.js";
import type { Result } from "../report/result.js";
import { differencesTable } from "../report/tables.js";
import type { OutputFlags } from "./flags.js";
import { printResult, progress, table } from "./output.js";

async function readResult(path: string): Promise<Result> {
  const isDirectory = (await stat(path).catch(() => undefined))?.isDirectory();
  return parseResult(await readSource(isDirectory ? join(path, "result.json") : path));
}

export async function compare(
  first: string,
  second: string,
  flags: OutputFlags & { out: string },
): Promise<void> {
  const [a, b] = [await readResult(first), await readResult(second)];
  const { header, rows } = differencesTable(a, b);
  printResult(flags, { a: a.name, b: b.name, differences: differences(a, b) }, () => {
    return `A: ${a.name} (${a.outcome})\nB: ${b.name} (${b.outcome})\n\n${table(header, rows)}`;
  });
  const page = join(flags.out, "compare.html");
  await mkdir(flags.out, { recursive: true });
  await writeFile(page, comparisonHtml(a, b));
  progress(`Timelines: ${page}`);
}
