import { readFile, stat } from "node:fs/promises";
import { InputError, messageOf } from "./errors.js";

export const largestJsonBytes = 256 * 2 ** 20;

/** Reads a file that this program wrote. `fix` says which one was meant. */
export async function readJson(file: string, fix: string): Promise<unknown> {
  const refuse = (problem: string, cause?: unknown): InputError =>
    new InputError(`${file}: ${problem}. ${fix}`, { cause });
  const unreadable = (cause: unknown): never => {
    throw refuse(`cannot be read (${messageOf(cause)})`, cause);
  };
  if ((await stat(file).catch(unreadable)).size > largestJsonBytes)
    throw refuse("larger than the limit of 256 MiB");
  const text = new TextDecoder().decode(await readFile(file).catch(unreadable));
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw refuse("not JSON", cause);
  }
}
