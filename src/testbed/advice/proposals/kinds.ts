import { InputError } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";

const defaultKinds = [
  "blockers",
  "minimums",
  "threshold",
  "timers",
  "expander",
  "scoring",
  "node-size",
  "requests",
] as const;

/** The last two take risks that no run can show, so they must be asked for. */
const kinds = [...defaultKinds, "spot", "stateful"] as const;
export type Kind = (typeof kinds)[number];

/** Reads `--allow`. Each word may be a list with commas. */
export function allowedKinds(words: string[] = ["default"]): Set<Kind> {
  const names = words.flatMap((word) => word.toLowerCase().split(/[\s,]+/)).filter(Boolean);
  const known = ["default", ...kinds];
  const stray = names.length > 0 ? names.find((name) => !known.includes(name)) : "";
  if (stray !== undefined)
    throw new InputError(
      `--allow: "${stray}" is not a kind of change; the nearest is "${nearest(stray, known)}". There are: ${known.join(", ")}.`,
    );
  return new Set(
    kinds.filter(
      (kind) =>
        names.includes(kind) || (names.includes("default") && defaultKinds.some((each) => each === kind)),
    ),
  );
}
