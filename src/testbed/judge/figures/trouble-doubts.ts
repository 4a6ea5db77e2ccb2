import { capitalised, formatTime } from "../../../base/wording.js";
import { describeUnreadLog } from "../history/unread-log.js";
import type { Doubt, Doubter } from "./doubt.js";
import { figureNames } from "./figures.js";

/** A loop that fails, or a process that forgets its timers, leaves another cluster behind, so all that comes after is in doubt. */
export const troubleDoubts: Doubter = (history) => {
  const { troubles } = history;
  const [[counted], [logged], [crash]] = [troubles.unaskedFailures, troubles.loopErrors, troubles.crashes];
  const doubts: (Doubt & { since: number })[] = [];
  if (counted || logged) {
    const at = Math.min(counted?.at ?? Infinity, logged?.at ?? Infinity);
    doubts.push({
      since: Math.min(counted?.since ?? Infinity, at),
      note: `A loop of the autoscaler's had failed by ${formatTime(at)}${logged ? `. It says: ${logged.message.replace(/\.$/, "")}` : ""}.`,
      advice: "See explain for what is known of the cause, mend that, and run it again.",
      figures: figureNames,
    });
  }
  if (crash)
    doubts.push({
      since: crash.since,
      note: `The autoscaler restarted by ${formatTime(crash.at)}, though no step asked for that.`,
      advice: "Find out why it ended, and run it again.",
      figures: figureNames,
    });
  if (troubles.rejectedPriorities)
    doubts.push({
      since: troubles.rejectedPriorities.at,
      note: "The autoscaler rejected its priorities, and preferred no group.",
      advice: "Mend what its error names, and run it again.",
      figures: figureNames,
    });
  const unread = describeUnreadLog(history);
  if (unread) doubts.push({ since: -Infinity, note: `${capitalised(unread)}.`, figures: [] });
  return ({ reach }) => doubts.filter(({ since }) => since < reach.to);
};
