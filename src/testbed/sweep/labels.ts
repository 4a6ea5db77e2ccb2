import { readFlags } from "../../autoscaler/flags.js";
import { isFields } from "../../base/yaml.js";
import type { Fields } from "../../base/yaml.js";

/** A value's plain parts, by their paths below it. */
type Leaves = Map<string, string>;

const [mostLeaves, longestText] = [12, 200];
const unset = "(not set)";

function leavesOf(value: unknown, path = "", leaves: Leaves = new Map()): Leaves {
  const isFlagList =
    Array.isArray(value) &&
    value.length > 0 &&
    value.every((item) => typeof item === "string" && item.startsWith("--"));
  if (isFlagList) {
    const flags = readFlags(value as string[]);
    for (const name of flags.names) leaves.set(`${path}.${name}`, flags.all(name).join(" "));
  } else if (isFields(value))
    for (const [key, part] of Object.entries(value)) leavesOf(part, `${path}.${key}`, leaves);
  else if (Array.isArray(value) && value.some((item) => typeof item === "object"))
    value.forEach((item, index) => leavesOf(item, `${path}[${index}]`, leaves));
  else if (value !== null) leaves.set(path, typeof value === "string" ? value : JSON.stringify(value));
  return leaves;
}

/** Of a text that is too long, the stretch from a little before it parts from the one most like it. */
function shortened(text: string, all: string[]): string {
  if (text.length <= longestText) return text;
  let [same, alike] = [0, all.filter((other) => other !== text)];
  while ((alike = alike.filter((other) => other[same] === text[same])).length > 0) same++;
  const from = Math.max(0, same - 20);
  return `${from > 0 ? "..." : ""}${text.slice(from, from + longestText)}${from + longestText < text.length ? "..." : ""}`;
}

/** A label for each variant's settings, which names only what differs among them. */
export function labelsOf(variants: Fields[]): string[] {
  const all = variants.map((settings) => {
    const leaves: Leaves = new Map();
    for (const [path, value] of Object.entries(settings)) leavesOf(value, path, leaves);
    return leaves;
  });
  const paths = [...new Set(all.flatMap((leaves) => [...leaves.keys()]))];
  const textsAt = (path: string): string[] => all.map((leaves) => leaves.get(path) ?? unset);
  const differing = paths.filter((path) => new Set(textsAt(path)).size > 1);
  // Variants that are all alike, as in a test of luck, still say what was set.
  const named = differing.length > 0 ? differing : paths;
  const wordOf = (path: string): string => path.replace(/^.*\.|^--/, "");
  const uses = new Map<string, number>();
  const use = (text: string): number => uses.set(text, (uses.get(text) ?? 0) + 1).get(text) ?? 1;
  for (const path of named) use(wordOf(path));
  const nameOf = new Map(
    named.map((path) => [
      path,
      wordOf(path) !== "version" && uses.get(wordOf(path)) === 1 ? wordOf(path) : path,
    ]),
  );
  uses.clear();

  return all.map((leaves) => {
    // If some must go unnamed, let it be those that it shares with the baseline.
    const own =
      named.length > mostLeaves && leaves !== all[0]
        ? named.filter((path) => leaves.get(path) !== all[0]?.get(path))
        : named;
    const parts = own
      .slice(0, mostLeaves)
      .map((path) => `${nameOf.get(path)}=${shortened(leaves.get(path) ?? unset, textsAt(path))}`);
    const text =
      (parts.join(", ") || "as written") +
      (own.length > mostLeaves ? ` and ${own.length - mostLeaves} more` : "");
    const count = use(text);
    return count > 1 ? `${text} #${count}` : text;
  });
}
