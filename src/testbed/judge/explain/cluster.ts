import type { History } from "../history/history.js";
import { lasting, saidOf } from "./explanation.js";
import type { Reason } from "./explanation.js";

/** What stops all scaling, in both directions. */
export function standstillReasons(history: History): Reason[] {
  if (!history.run.hasAutoscaler)
    return [{ by: "inference", code: "no-autoscaler", message: "no autoscaler is running" }];
  const errors = saidOf(history, "cluster").filter(
    ({ code, at = 0 }) => code === "loop-error" && history.now - at < 60 * history.run.speed,
  );
  if (!history.status?.isHalted) return errors;
  const halted = lasting(
    "halted",
    "the cluster is unhealthy, as too many nodes are unready, so nothing is scaled",
    "See --max-total-unready-percentage and --ok-total-unready-count.",
  );
  return [...errors, { ...halted, by: "autoscaler" }];
}
