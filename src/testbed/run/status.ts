import { formatTime } from "../../base/wording.js";
import { allSteps } from "../input/scenario/step.js";
import type { Step } from "../input/scenario/step.js";
import { secondsOf } from "../input/scenario/steps/parallel.js";
import type { History } from "../judge/history/history.js";
import type { Clock } from "./clock/clock.js";

/** Call it as the first of `steps` begins. The function that it returns says how the run stands. */
export function statusOf({ cluster }: History, clock: Clock, steps: Step[]): () => string {
  const began = clock.time();
  return () => {
    const { pending, bound, nodes, ready } = cluster.total;
    const time = clock.time();
    const realSeconds = clock.realSeconds();
    const rate = clock.kind === "skipping" && realSeconds > 0 ? time / realSeconds : 1;
    const left = (secondsOf(steps.slice(1)) + Math.max(0, began + (steps[0]?.seconds ?? 0) - time)) / rate;
    const hasWaits = allSteps(steps).some(({ type }) => type === "wait");
    const outlook = [
      ...(clock.kind === "real" ? [] : [`${Number(rate.toPrecision(2))}x`]),
      ...(left >= 1 ? [`${formatTime(left)}${hasWaits ? "+" : ""} left`] : []),
    ].join(", ");
    return `${formatTime(time)}: pods ${pending.value} pending, ${bound.value} bound; nodes ${ready.value}/${nodes.value} Ready${outlook && `; ${outlook}`}`;
  };
}
