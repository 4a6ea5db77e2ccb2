import type { Story } from "./story.js";
import { textOf } from "./table.js";
import type { Table } from "./table.js";

// An amount of money is no formula, once its sign is escaped.
const isMarkup = /[\\`*_~|<>[\]&@#]|\$(?!\d)|:\S|www\./;
const beginsBlock = /^([-+=]|\d+[.)])(\s|$)/;

function guarded(text: string, isFirst: boolean): string {
  if (!isMarkup.test(text) && !(isFirst && beginsBlock.test(text))) return text.replaceAll("$", "\\$");
  const fence = "`".repeat(
    (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1,
  );
  return `${fence} ${text} ${fence}`;
}

const oneLine = (text: string): string => text.replace(/\p{Cc}+/gu, " ");

/** Text that a pull request shows as it is, on one line, and that mentions nobody. Only the words that need it are set as code. */
const sentence = (text: string): string =>
  oneLine(text)
    .trim()
    .split(" ")
    .map((word, index) => guarded(word, index === 0))
    .join(" ");

function table({ title, header, rows, footnote }: Table): string[] {
  const cell = (text: string): string =>
    text === "-" ? text : guarded(oneLine(text), true).replace(/(\\*)\|/g, "$1$1\\|");
  const lines = [header.map(cell), header.map(() => "---"), ...rows.map((row) => row.map(textOf).map(cell))];
  const body = lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
  return rows.length > 0 ? [`#### ${sentence(title)}`, body, sentence(footnote ?? "")] : [];
}

export function markdownOf({ title, outcome, verdict, cautions, sentences, tables }: Story): string {
  const parts = [
    `### ${sentence(title)}: ${outcome}`,
    ...verdict.map((text, index) => (index === 0 ? "**Verdict:** " : "") + sentence(text)),
    cautions.map((note) => `- ${sentence(note)}`).join("\n"),
    ...sentences.map(sentence),
    ...tables.flatMap(table),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
