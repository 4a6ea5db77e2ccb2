import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { InputError, messageOf } from "../../../base/errors.js";
import { plural, someOf } from "../../../base/wording.js";
import { dumpLimits } from "./limits.js";
import { readText } from "./read-text.js";

export interface DumpReader {
  /** False if the value is neither a Kubernetes object nor anything else that is of use. */
  add(value: unknown, source: string, part?: string): boolean;
  /** Told what was passed over. */
  skipped(remark: string): void;
}

const unreadable = (source: string, cause: unknown): InputError =>
  new InputError(
    `${source}: cannot be read (${messageOf(cause)}). Check the path, and that the file is whole.`,
    { cause },
  );

async function* textOf(path: string, source: string): AsyncGenerator<string> {
  try {
    const stream = (path === "-" ? process.stdin : createReadStream(path))[
      Symbol.asyncIterator
    ]() as AsyncIterableIterator<Buffer>;
    const first = ((await stream.next()).value as Buffer | undefined) ?? Buffer.alloc(0);
    async function* whole(): AsyncGenerator<Buffer> {
      yield first;
      yield* stream;
    }
    // No text begins with the first byte of gzip's signature.
    const bytes: AsyncIterable<Buffer> =
      first[0] === 0x1f ? pipeline(Readable.from(whole()), createGunzip(), () => {}) : whole();
    const decoder = new TextDecoder();
    for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
  } catch (cause) {
    throw unreadable(source, cause);
  }
}

/** Resolves to how many objects it gave. */
async function readFile(path: string, reader: DumpReader): Promise<number> {
  const source = path === "-" ? "standard input" : path;
  let [given, unknown] = [0, 0];
  const skipped = await readText(source, textOf(path, source), (value, part) => {
    if (reader.add(value, source, part)) given++;
    else unknown++;
  });
  if (unknown > 0) skipped.push(`${plural(unknown, "value")} with no kind or name`);
  if (skipped.length > 0) reader.skipped(`${source}: skipped ${skipped.join(", and ")}`);
  return given;
}

async function readDirectory(path: string, reader: DumpReader): Promise<number> {
  const entries = await readdir(path, { recursive: true, withFileTypes: true }).catch((cause: unknown) => {
    throw unreadable(path, cause);
  });
  const all = new Set(
    entries.filter((entry) => !entry.isDirectory()).map(({ parentPath, name }) => join(parentPath, name)),
  );
  // Its templates would pass for nodes.
  const isOfAnImport = (file: string): boolean =>
    /^(scenario|groups|workloads(-\d+)?)\.yaml$/.test(basename(file)) &&
    ["scenario", "groups", "workloads"].every((name) => all.has(join(dirname(file), `${name}.yaml`)));
  const [files, earlier] = [[...all].filter((file) => !isOfAnImport(file)), [...all].filter(isOfAnImport)];
  if (earlier.length > 0)
    reader.skipped(`not read, as an earlier import wrote them: ${someOf(earlier.sort())}`);
  const [others, empty] = [[] as string[], [] as string[]];
  let given = 0;
  for (const file of files.sort()) {
    const count =
      /\.(json|ya?ml)(\.gz)?$/i.test(file) && !/[/\\]\._[^/\\]*$/.test(file)
        ? await readFile(file, reader)
        : undefined;
    if (!count) (count === undefined ? others : empty).push(file);
    given += count ?? 0;
  }
  if (others.length > 0) reader.skipped(`not read, as they are not JSON or YAML by name: ${someOf(others)}`);
  if (empty.length > 0) reader.skipped(`no object is in ${someOf(empty)}`);
  return given;
}

/** Reads a file, a directory of them, or standard input for "-". */
export async function readDump(path: string, reader: DumpReader): Promise<void> {
  const stats =
    path === "-"
      ? undefined
      : await stat(path).catch((cause: unknown) => Promise.reject(unreadable(path, cause)));
  if ((stats?.size ?? 0) > dumpLimits.fileBytes)
    throw new InputError(
      `${path}: larger than the limit of 2 GiB. Dump fewer kinds, or split it by namespace.`,
    );
  if ((await (stats?.isDirectory() ? readDirectory : readFile)(path, reader)) === 0)
    throw new InputError(
      `${path === "-" ? "standard input" : path}: holds no Kubernetes object, and no values of the autoscaler's chart. Save it with kubectl get -o json, or leave it out if its list is empty.`,
    );
}
