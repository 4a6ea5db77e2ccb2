import type { History } from "../history/history.js";
import type { NodeLife } from "../history/tally.js";
import type { Reason } from "./explanation.js";

/** Set if the autoscaler has tried to remove the node, and failed. One failure may be chance, and a second is a cause. */
export function failedRemovalReason({ decisions }: History, { name }: NodeLife): Reason | undefined {
  const failures = decisions.about(`node/${name}`).filter(({ kind }) => kind === "failed-removal");
  const last = failures.at(-1);
  if (!last) return undefined;
  const times = failures.length > 1 ? `${failures.length} times; the last time, ` : "";
  return {
    by: "autoscaler",
    code: "failed-removal",
    message: times ? `it could not be removed ${times}${last.message}` : last.message,
    fix: "Mend what the error names; the autoscaler tries again.",
    isLasting: failures.length > 1 || undefined,
  };
}
