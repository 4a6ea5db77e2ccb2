import { gistOf } from "../../../autoscaler/words.js";
import { groupBy } from "../../../base/order.js";
import type { EventOf } from "../../record/events.js";
import { Level } from "./level.js";
import type { Span } from "./level.js";

/** One kind of error, in the words of its first report, from that until its last. */
export interface ErrorKind extends Span {
  message: string;
}

/** The counters of the provider and of the autoscaler are read up to this far apart. */
const sampleSeconds = 30;

/** What went wrong in the autoscaler, and what the scenario did to it. */
export class Troubles {
  readonly errors: EventOf<"autoscaler-error">[] = [];
  readonly failedLoops: EventOf<"failed-loops">[] = [];
  readonly restarts: EventOf<"restart">[] = [];
  /** The calls that the provider failed or delayed because the scenario told it to. */
  readonly simulatedFaults = new Level();

  /** The errors that the scenario did not cause. */
  get unaskedErrors(): ErrorKind[] {
    const inOrder = this.errors.filter(({ isAskedFor }) => !isAskedFor).sort((a, b) => a.at - b.at);
    return [...groupBy(inOrder, ({ message }) => gistOf(message)).values()].map(([first, ...later]) => ({
      message: first.message,
      from: first.at,
      to: (later.at(-1) ?? first).at,
    }));
  }

  /** The samples in which more loops failed than the provider had simulated faults. */
  get unaskedFailures(): EventOf<"failed-loops">[] {
    return this.failedLoops.filter(
      ({ since, at, count }) =>
        count > this.simulatedFaults.growth({ from: since - sampleSeconds, to: at + sampleSeconds }),
    );
  }

  /** The errors in which a loop ended, though the scenario did not ask for them. Not every release counts them all. */
  get loopErrors(): EventOf<"autoscaler-error">[] {
    return this.errors.filter(({ failsLoop, isAskedFor }) => failsLoop && !isAskedFor);
  }

  /** The times that the autoscaler came back as a new process, though no step restarted it. */
  get crashes(): EventOf<"restart">[] {
    return this.restarts.filter(
      ({ since, at }) => this.askedRestartsIn({ from: since, to: at }).length === 0,
    );
  }

  /** The restarts by a step that reach into the span. */
  askedRestartsIn({ from, to }: Span): EventOf<"restart">[] {
    return this.restarts.filter(({ isAskedFor, since, at }) => isAskedFor && since <= to && at >= from);
  }

  /** The last error in which a loop of the span ended. One that comes in every loop is kept only once in a sample's time. */
  errorIn({ from, to }: Span): string | undefined {
    return this.errors.findLast(({ at, failsLoop }) => failsLoop && at >= from - sampleSeconds && at <= to)
      ?.message;
  }
}
