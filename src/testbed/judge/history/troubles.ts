import { gistOf } from "../../../autoscaler/words.js";
import { groupBy } from "../../../base/order.js";
import type { EventOf } from "../../record/events.js";
import { firstWhere } from "./level.js";
import type { Span } from "./level.js";

/** One kind of error, in the words of its first report, from that until its last. */
export interface ErrorKind extends Span {
  message: string;
}

/** A loop logs its error, writes its status, and only then is counted. */
const countedWithinSeconds = 10;

/** What went wrong in the autoscaler, and what the scenario did to it. */
export class Troubles {
  readonly errors: EventOf<"autoscaler-error">[] = [];
  readonly failedLoops: EventOf<"failed-loops">[] = [];
  readonly restarts: EventOf<"restart">[] = [];

  /** The errors that the scenario did not cause. */
  get unaskedErrors(): ErrorKind[] {
    const inOrder = this.errors.filter(({ isAskedFor }) => !isAskedFor).sort((a, b) => a.at - b.at);
    return [...groupBy(inOrder, ({ message }) => gistOf(message)).values()].map(([first, ...later]) => ({
      message: first.message,
      from: first.at,
      to: (later.at(-1) ?? first).at,
    }));
  }

  /** The samples with a failed loop that no error of a simulated fault accounts for. Each such error excuses one loop. */
  get unaskedFailures(): EventOf<"failed-loops">[] {
    const excuses = this.errors.filter(({ failsLoop, isAskedFor }) => failsLoop && isAskedFor);
    let next = 0;
    return this.failedLoops.filter(({ since, at, count }) => {
      const first = Math.max(
        next,
        firstWhere(excuses, (each) => each.at >= since - countedWithinSeconds),
      );
      next = Math.min(
        first + count,
        firstWhere(excuses, (each) => each.at > at),
      );
      return next - first < count;
    });
  }

  /** The errors in which a loop ended, though the scenario did not ask for them. Not every release counts them all. */
  get loopErrors(): EventOf<"autoscaler-error">[] {
    return this.errors.filter(({ failsLoop, isAskedFor }) => failsLoop && !isAskedFor);
  }

  /** Its first report that it ignores the priority expander's ConfigMap. */
  get rejectedPriorities(): EventOf<"autoscaler-error"> | undefined {
    return this.errors.find(({ message }) => /^Wrong config\w+ for priority expander/.test(message));
  }

  /** The times that the autoscaler came back as a new process, though no step restarted it. */
  get crashes(): EventOf<"restart">[] {
    return this.restarts.filter(
      ({ since, at }) => this.askedRestartsIn({ from: since, to: at }).length === 0,
    );
  }

  /** The restarts by a step that reach into the span. */
  askedRestartsIn({ from, to }: Span): EventOf<"restart">[] {
    return this.restarts.filter(({ toldBy, since, at }) => toldBy === "step" && since <= to && at >= from);
  }

  /** The last error in which a loop of the span ended. A simulated one must not stand in for a cause that is not known. */
  errorIn({ from, to }: Span): string | undefined {
    const own = this.errors.filter(
      ({ at, failsLoop }) => failsLoop && at >= from - countedWithinSeconds && at <= to,
    );
    const isExcused = !this.unaskedFailures.some(({ since, at }) => since < to && at > from);
    return (own.findLast(({ isAskedFor }) => !isAskedFor) ?? (isExcused ? own.at(-1) : undefined))?.message;
  }
}
