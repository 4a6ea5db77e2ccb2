import { sumOf } from "../../../base/sum.js";
import { atLeast, exactly, unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import type { Wait } from "./view.js";

export const noPods = unseen("no pod was seen");
export const deletedWhileWaiting = "pods were deleted while they waited";

/** `value` is exact only if all the pods that it rests on were bound. */
function restingOn(waits: Wait[], value: number): Figure {
  if (waits.some(({ end }) => end === "deleted")) return atLeast(value, deletedWhileWaiting, true);
  return waits.every(({ end }) => end === "bound")
    ? exactly(value)
    : atLeast(value, "pods still waited at the end", true);
}

/** The sum of the waits, shared among `count` pods. */
export function meanWait(waits: Wait[], count = waits.length, ifNone = noPods): Figure {
  const total = sumOf(waits, ({ seconds }) => seconds);
  return count > 0 ? restingOn(waits, total / count) : ifNone;
}

/** By nearest rank, so it is always a value that occurred. A longer wait that goes on cannot move it. */
export function percentileWait(waits: Wait[], percent: number, ifNone = noPods): Figure {
  const shortest = waits.slice(0, Math.ceil((waits.length * percent) / 100));
  const last = shortest.at(-1);
  return last ? restingOn(shortest, last.seconds) : ifNone;
}
