import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { parse } from "csv-parse";
import { InputError, messageOf } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";
import { plural, someOf } from "../../../base/wording.js";

const maxRows = 5_000_000;
const headerWithinLines = 20;

export interface Row {
  line: number;
  /** The text under the first of these headers that the file has; undefined if it has none, or the cell is empty. */
  read<Value>(
    headers: string[],
    convert: (text: string, isCommaFile: boolean) => Value | Error,
  ): Value | undefined;
  /** Of several headers, it names the first that the file has. */
  refuse(header: string | string[], problem: string): never;
}

const normal = (header: string): string => header.trim().toLowerCase();

async function* records(
  file: string,
  delimiter: string,
  lastLine?: number,
): AsyncGenerator<{ record: string[]; info: { lines: number } }> {
  const options = {
    bom: true,
    info: true,
    trim: true,
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: 2 ** 20,
  };
  const parser = parse({
    ...options,
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    ...(lastLine && { to_line: lastLine }),
  });
  try {
    yield* pipeline(createReadStream(file), parser, () => {});
  } catch (cause) {
    throw new InputError(
      `${file}: cannot be read as CSV (${messageOf(cause)}). Check the path and the quoting.`,
      { cause },
    );
  }
}

interface Layout {
  delimiter: string;
  /** The last line before the rows. */
  line: number;
  headers: string[];
}

/** The header is the first line that has every required column, which also settles what separates them. */
async function findHeader(
  file: string,
  required: string[][],
  fix: string,
  hasHeader: boolean,
): Promise<Layout> {
  let [widest, failure] = [[] as string[], undefined as unknown];
  const likeness = (cells: string[]): number =>
    1000 *
      required.filter((choices) => choices.some((name) => cells.map(normal).includes(normal(name)))).length +
    cells.length;
  // With no header to go by, a comma may be a decimal mark, so it comes last.
  for (const delimiter of hasHeader ? [",", ";", "\t", "|"] : [";", "\t", "|", ","]) {
    try {
      for await (const { record, info } of records(file, delimiter, headerWithinLines)) {
        if (record.every((cell) => cell === "")) continue;
        const headers = record.map((cell, index) => (hasHeader ? normal(cell) : String(index + 1)));
        if (required.every((choices) => choices.some((name) => headers.includes(normal(name)))))
          return { delimiter, line: hasHeader ? info.lines : 0, headers };
        // The best guess at the header has the most of the columns, or else the most cells.
        if (likeness(record) > likeness(widest)) widest = hasHeader ? record : headers;
        if (!hasHeader) break;
      }
    } catch (error) {
      // Quotes look misplaced to every delimiter but the file's own.
      failure ??= error;
    }
  }
  if (failure && widest.length < 2) throw failure;
  const [missing = ""] =
    required.find((choices) => !choices.some((name) => widest.map(normal).includes(normal(name)))) ?? [];
  if (!hasHeader)
    throw new InputError(
      `${file}: has ${plural(widest.length, "column")}, and no column "${missing}". Without a header, give each its number under columns.`,
    );
  const found =
    widest.length > 0
      ? `; the nearest is "${nearest(missing, widest)}", of ${someOf(
          widest.map((name) => `"${name}"`),
          12,
        )}`
      : "";
  throw new InputError(
    `${file}: no header with the column "${missing}" in its first ${headerWithinLines} lines${found}. ${fix}`,
  );
}

/** Streams the rows below the header. `required` lists, for each column that must be there, the names that it may have. */
export async function* readRows(
  file: string,
  required: string[][],
  fix: string,
  hasHeader = true,
): AsyncGenerator<Row> {
  const { delimiter, line, headers } = await findHeader(file, required, fix, hasHeader);
  const places = new Map(headers.map((header, place) => [header, place]));
  const width = headers.findLastIndex(Boolean) + 1;
  let count = 0;
  for await (const { record, info } of records(file, delimiter)) {
    if (info.lines <= line || record.every((cell) => cell === "")) continue;
    if (++count > maxRows)
      throw new InputError(
        `${file}: more than the limit of ${maxRows} rows; cut it to the span that you need.`,
      );
    const refuse: Row["refuse"] = (names, problem) => {
      const header = [names].flat().find((name) => places.has(normal(name))) ?? [names].flat()[0];
      throw new InputError(`${file}, line ${info.lines}, column "${header}": ${problem}`);
    };
    if (record.slice(headers.length).some(Boolean) || record.length < width)
      refuse(
        headers[Math.min(record.length, width - 1)] ?? "",
        `the row has ${record.length} cells and the ${hasHeader ? "header" : "first"} ${width}; quote any cell that holds "${delimiter}".`,
      );
    yield {
      line: info.lines,
      refuse,
      read(names, convert) {
        const header = names.find((name) => places.has(normal(name)));
        if (header === undefined) return undefined;
        const place = headers.indexOf(normal(header));
        if (place !== places.get(normal(header))) refuse(header, "the header has it twice; rename one.");
        const text = record[place];
        // As databases write an empty cell.
        const value = text && !/^(NULL|null|\\N)$/.test(text) ? convert(text, delimiter === ",") : undefined;
        return value instanceof Error ? refuse(header, `"${text}" ${value.message}`) : value;
      },
    };
  }
}
