import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import { InputError, messageOf } from "./errors.js";
import { fileLimits } from "./file-limits.js";
import type { Source } from "./yaml.js";

/** Reads a user's file, stopping just past the size limit so that the parser can refuse it. */
export async function readSource(path: string): Promise<Source> {
  try {
    // The margin covers a byte-order mark, which decoding drops.
    return { name: path, text: await text(createReadStream(path, { end: fileLimits.fileBytes + 4 })) };
  } catch (cause) {
    throw new InputError(`${path}: cannot be read (${messageOf(cause)}). Check the path.`, { cause });
  }
}
