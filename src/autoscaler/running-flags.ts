import { parseDuration } from "../base/duration.js";
import { roleOfFlag } from "./flag-roles.js";
import { parseCommandLine } from "./flags.js";

const isPlain = (value: string): boolean =>
  /^(true|false|[\d.]*)$/.test(value) || parseDuration(value) !== undefined;

/**
 * Returns the flags that an autoscaler runs with, from the `words` of its process. A script may have added some to those
 * that it was `given`, and may keep a secret in a fork's flag. The words of a launcher, such as a debugger, are left out.
 */
export function runningFlags(
  words: string[],
  given: string[],
  defaults: Record<string, string> = {},
): string[] {
  const at = words.findIndex((_, index) => given.every((word, offset) => words[index + offset] === word));
  if (at < 0) return given;
  const addedIn = (own: string[]): string[] =>
    parseCommandLine(own).flags.flatMap(({ name, value = "" }) => {
      if (roleOfFlag(name) !== "unknown") return `--${name}=${value}`;
      return name in defaults ? `--${name}=${isPlain(value) ? value : "(hidden)"}` : [];
    });
  return [
    ...addedIn(words.slice(words.lastIndexOf("--", at) + 1, at)),
    ...given,
    ...addedIn(words.slice(at + given.length)),
  ];
}
