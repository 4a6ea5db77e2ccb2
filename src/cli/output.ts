import type { Table } from "../testbed/report/tables.js";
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

export const tableText = ({ header, rows, footnote }: Table): string =>
  [table(header, rows), footnote].filter(Boolean).join("\n\n");

export function printResult({ output }: OutputFlags, value: unknown, asText: () => string): void {
  print(output === "json" ? JSON.stringify(value, null, 2) : asText());
}

export function shellLine(words: string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}
