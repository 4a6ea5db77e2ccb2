import { capitalised, formatTime, plural } from "../../../base/wording.js";
import { describeUnreadLog } from "../history/unread-log.js";
import type { Doubt, Doubter } from "./doubt.js";
import { figureNames } from "./figures.js";

/** A loop that fails, or a process that forgets its timers, leaves another cluster behind, so all that comes after is in doubt. */
export const troubleDoubts: Doubter = (history) => {
  const { troubles } = history;
  const [failures, [crash]] = [troubles.unaskedFailures, troubles.crashes];
  const [first] = failures;
  const doubts: (Doubt & { since: number })[] = [];
  if (first) {
    const count = failures.reduce((sum, each) => sum + each.count, 0);
    const error = troubles.errorIn({ from: first.since, to: first.at });
    doubts.push({
      since: first.since,
      note: `The autoscaler failed in ${plural(count, "loop")}, first by ${formatTime(first.at)}${error ? `: ${error.replace(/\.$/, "")}` : ""}.`,
      advice: "Mend the cause, of which explain tells what is known, and run it again.",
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
  const unread = describeUnreadLog(history);
  if (unread) doubts.push({ since: -Infinity, note: `${capitalised(unread)}.`, figures: [] });
  return ({ reach }) => doubts.filter(({ since }) => since < reach.to);
};
