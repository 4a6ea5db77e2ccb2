import { sumOf } from "../../../base/sum.js";
import { formatTime, plural } from "../../../base/wording.js";
import type { History } from "../history/history.js";
import type { Result } from "./result-schema.js";

const mostQuoted = 3;

/** One sentence for each of the first few kinds of error. */
export function describeErrors({ errors }: Result): string[] {
  const quotes = errors
    .slice(0, mostQuoted)
    .map(
      ({ message, from, to }) =>
        `${to > from ? `From ${formatTime(from)} to ${formatTime(to)}` : `At ${formatTime(from)}`} the autoscaler reported an error: ${message.replace(/\.$/, "")}.`,
    );
  return errors.length > mostQuoted
    ? [...quotes, `It reported ${plural(errors.length - mostQuoted, "more error")}; explain quotes them.`]
    : quotes;
}

export function describeFailedLoops({ troubles }: History): string | false {
  const { failedLoops, unaskedFailures, loopErrors } = troubles;
  const [first, last] = [failedLoops[0], failedLoops.at(-1)];
  if (!first || !last) return false;
  const count = sumOf(failedLoops, (each) => each.count);
  const types = [...new Set(failedLoops.flatMap(({ errorTypes }) => errorTypes))].join(", ");
  return `${count} of the autoscaler's loops failed with ${types}, between ${formatTime(first.since)} and ${formatTime(last.at)}${unaskedFailures.length + loopErrors.length === 0 ? ", each as a simulated fault hit a call" : ""}.`;
}
