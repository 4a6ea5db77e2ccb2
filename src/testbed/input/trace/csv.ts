import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { parse } from "csv-parse";
import { InputError, messageOf } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";

export const maxRows = 5_000_000;
const headerWithinLines = 20;

export interface Row {
  /** The text under the first of these headers that the file has; undefined if it has none, or the cell is empty. */
  read<Value>(
    headers: string[],
    convert: (text: string, isCommaFile: boolean) => Value | Error,
  ): Value | undefined;
  refuse(header: string, problem: string): never;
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

/** The header is the first line that has every required column, which also settles what separates them. */
async function findHeader(
  file: string,
  required: string[][],
  fix: string,
): Promise<{ delimiter: string; line: number; headers: string[] }> {
  let widest: string[] = [];
  for (const delimiter of [",", ";", "\t", "|"]) {
    for await (const { record, info } of records(file, delimiter, headerWithinLines)) {
      const headers = record.map(normal);
      if (required.every((choices) => choices.some((name) => headers.includes(normal(name)))))
        return { delimiter, line: info.lines, headers };
      if (headers.length > widest.length) widest = headers;
    }
  }
  const [missing = ""] =
    required.find((choices) => !choices.some((name) => widest.includes(normal(name)))) ?? [];
  const close = nearest(missing, widest);
  throw new InputError(
    `${file}: no header with the column "${missing}" in its first ${headerWithinLines} lines${close ? `; the nearest is "${close}"` : ""}. ${fix}`,
  );
}

/** Streams the rows below the header. `required` lists, for each column that must be there, the names that it may have. */
export async function* readRows(file: string, required: string[][], fix: string): AsyncGenerator<Row> {
  const { delimiter, line, headers } = await findHeader(file, required, fix);
  const places = new Map(headers.map((header, place) => [header, place]));
  const width = headers.findLastIndex(Boolean) + 1;
  let count = 0;
  for await (const { record, info } of records(file, delimiter)) {
    if (info.lines <= line || record.every((cell) => cell === "")) continue;
    if (++count > maxRows)
      throw new InputError(
        `${file}: more than the limit of ${maxRows} rows; cut it to the span that you need.`,
      );
    const refuse: Row["refuse"] = (header, problem) => {
      throw new InputError(`${file}, line ${info.lines}, column "${header}": ${problem}`);
    };
    if (record.slice(headers.length).some(Boolean) || record.length < width)
      refuse(
        headers[Math.min(record.length, width - 1)] ?? "",
        `the row has ${record.length} cells and the header ${width}; quote any cell that holds "${delimiter}".`,
      );
    yield {
      refuse,
      read(names, convert) {
        const header = names.map(normal).find((name) => places.has(name));
        if (header === undefined) return undefined;
        if (headers.indexOf(header) !== places.get(header))
          refuse(header, "the header has it twice; rename one.");
        const text = record[places.get(header) ?? -1];
        const value = text ? convert(text, delimiter === ",") : undefined;
        return value instanceof Error ? refuse(header, `"${text}" ${value.message}`) : value;
      },
    };
  }
}
