import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { JSONParser } from "@streamparser/json";
import { CORE_SCHEMA, load, YAMLException } from "js-yaml";
import { InputError, messageOf } from "../../../base/errors.js";
import { readSource } from "../../../base/read-source.js";
import { flattenLists, isFields, parseDocuments } from "../../../base/yaml.js";
import type { Fields } from "../../../base/yaml.js";

export const dumpLimits = {
  fileBytes: 2 * 2 ** 30,
  objectBytes: 8 * 2 ** 20,
  nodes: 10_000,
  pods: 300_000,
} as const;

// Up to here a file may have been typed, and gets the reader that forgives the most. Past it, a program wrote it.
const typedBytes = 256 * 1024;

/** Takes an object, or a part of the autoscaler's /snapshotz under the name of that part. */
export type Visit = (value: Fields, part?: string) => void;

const snapshotParts = ["NodeList", "UnscheduledPodsCanBeScheduled", "TemplateNodes"];

function visitWhole(value: unknown, visit: Visit): void {
  for (const object of flattenLists([value]).filter(isFields)) {
    if (!snapshotParts.some((part) => part in object)) visit(object);
    for (const part of snapshotParts)
      for (const [key, item] of Object.entries(object[part] ?? {}))
        if (isFields(item)) visit(part === "TemplateNodes" ? { ...item, id: key } : item, part);
  }
}

const tooLarge = (file: string): InputError =>
  new InputError(
    `${file}: holds an object of more than the limit of 8 MiB, or a list that is not laid out as kubectl writes it. Save it again with kubectl.`,
  );

async function streamJson(file: string, chunks: AsyncIterable<string>, visit: Visit): Promise<void> {
  const parser = new JSONParser({
    paths: ["$.kind", "$.items.*", ...snapshotParts.map((part) => `$.${part}.*`)],
    keepStack: false,
    separator: "",
  });
  let [sinceLast, kind] = [0, ""];
  parser.onValue = ({ value, key, stack }) => {
    sinceLast = 0;
    const part = stack.at(-1)?.key;
    // The API server leaves the kind out of a typed list's items.
    if (typeof value === "string") kind = value.replace(/List$/, "");
    else if (isFields(value))
      visit(
        part === "TemplateNodes" ? { ...value, id: key } : { kind, ...value },
        part === "items" ? undefined : String(part),
      );
  };
  try {
    for await (const chunk of chunks) {
      if ((sinceLast += chunk.length) > dumpLimits.objectBytes) throw tooLarge(file);
      parser.write(chunk);
    }
    if (!parser.isEnded) parser.end();
  } catch (cause) {
    throw cause instanceof InputError
      ? cause
      : new InputError(`${file}: not valid JSON, or cut short. Save it again with kubectl.`, { cause });
  }
}

/** kubectl begins each item with "- " at the margin, so the items can be parsed one at a time. */
async function streamYaml(file: string, chunks: AsyncIterable<string>, visit: Visit): Promise<void> {
  let [pending, line] = ["", 1];
  function parse(text: string): void {
    let value: unknown;
    try {
      value = load(text, {
        schema: CORE_SCHEMA,
        listener(_, state) {
          // An alias can stand for a huge value, and kubectl writes none.
          if ((state as { anchor?: unknown }).anchor)
            throw new YAMLException("anchors are not read in a file of this size");
        },
      });
    } catch (cause) {
      // Its own message quotes the lines around, which may be secret.
      const { reason, mark } = cause as Partial<YAMLException>;
      throw new InputError(
        `${file}, line ${line + (mark?.line ?? 0)}: not valid YAML: ${reason ?? messageOf(cause)}. Save it again with kubectl.`,
      );
    }
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) line++;
    visitWhole(value, visit);
  }
  // A piece ends before an item, a document, or the key that follows a list's last item.
  const boundary = /\n(?=- |---)/g;
  const flush = (text: string): void =>
    (text.startsWith("- ") ? text.split(/(?<=\n)(?=[a-z])/) : [text]).forEach(parse);
  for await (const chunk of chunks) {
    boundary.lastIndex = Math.max(0, pending.length - 4);
    pending += chunk;
    let start = 0;
    for (let match = boundary.exec(pending); match; match = boundary.exec(pending)) {
      flush(pending.slice(start, match.index + 1));
      start = match.index + 1;
    }
    pending = pending.slice(start);
    if (pending.length > dumpLimits.objectBytes) throw tooLarge(file);
  }
  flush(pending);
}

/** Visits every object in a dump, holding one at a time. */
export async function readDump(file: string, visit: Visit): Promise<void> {
  const stats = await stat(file).catch((cause: unknown) => {
    throw new InputError(`${file}: cannot be read (${messageOf(cause)}). Check the path.`, { cause });
  });
  if (stats.size > dumpLimits.fileBytes)
    throw new InputError(
      `${file}: larger than the limit of 2 GiB. Dump fewer kinds, or split it by namespace.`,
    );
  if (stats.isDirectory() || (stats.isFile() && stats.size <= typedBytes))
    return parseDocuments(await readSource(file)).forEach((document) => visitWhole(document, visit));
  const stream = createReadStream(file, "utf8")[Symbol.asyncIterator]() as AsyncIterableIterator<string>;
  const first = String((await stream.next()).value ?? "").trimStart();
  if (first.includes("\0"))
    throw new InputError(`${file}: is not UTF-8 text (it may be UTF-16). Save it as UTF-8.`);
  async function* chunks(): AsyncGenerator<string> {
    yield first;
    yield* stream;
  }
  await (first.startsWith("{") ? streamJson : streamYaml)(file, chunks(), visit);
}
