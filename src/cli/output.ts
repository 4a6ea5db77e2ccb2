import type { Story } from "../testbed/report/story.js";
import { textOf } from "../testbed/report/table.js";
import type { Table } from "../testbed/report/table.js";
import type { OutputFlags } from "./flags.js";

// Names come from users' files and clusters; control characters in them must not reach a terminal.
const printable = (text: string): string => text.replace(/(?![\n\t])\p{Cc}/gu, "?");

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function progress(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function table(header: string[], rows: (string | number)[][]): string {
  const lines = [header, ...rows].map((row) => row.map(String));
  const widths = header.map((_, column) =>
    lines.reduce((most, line) => Math.max(most, line[column]?.length ?? 0), 0),
  );
  return lines
    .map((line) =>
      line
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

function tableText({ title, header, rows, footnote, isFolded }: Table): string {
  if (isFolded && rows.length > 20) return `${title}: see the report.`;
  const text = table(
    header,
    rows.map((row) => row.map(textOf)),
  );
  return [`${title}:`, text, footnote].filter(Boolean).join("\n");
}

/** It ends with the outcome, which is what stays on the screen. */
export function storyText(
  { title, outcome, verdict, cautions, sentences, tables }: Story,
  report: string | undefined,
): string {
  return [
    verdict.map((text, index) => (index === 0 ? `Verdict: ${text}` : text)).join("\n"),
    cautions.join("\n"),
    sentences.join("\n"),
    ...tables.filter(({ rows }) => rows.length > 0).map(tableText),
    `${title}: ${outcome}.${report === undefined ? "" : ` Report: ${report}`}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function printResult({ output }: OutputFlags, value: unknown, asText: () => string): void {
  print(output === "json" ? JSON.stringify(value, null, 2) : asText());
}

export function shellLine(words: string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}
