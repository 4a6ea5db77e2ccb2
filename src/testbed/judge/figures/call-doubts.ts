import { formatTime } from "../../../base/wording.js";
import type { Doubter } from "./doubt.js";
import { figureNames } from "./figures.js";

/** One failed call can send the autoscaler to another group, so all that comes after it is in doubt. */
export const callDoubts: Doubter = ({ mishaps }) => {
  const [first] = mishaps.failedCalls.toSorted((a, b) => a.since - b.since);
  return ({ reach }) =>
    first && first.since < reach.to
      ? [
          {
            note: `A call failed that the scenario did not ask to, ${formatTime(first.since) === formatTime(first.at) ? "at" : `between ${formatTime(first.since)} and`} ${formatTime(first.at)}. The ${first.program} says: ${first.message.replace(/\.$/, "")}.`,
            advice: "Run it again, undisturbed.",
            figures: figureNames,
          },
        ]
      : [];
};
