import type { EventOf } from "../../record/events.js";

/** How much of a run's event log has been read, and whether it is whole. */
export class LogState {
  eventCount = 0;
  end: EventOf<"end"> | undefined;

  /** What is wrong with the log, as far as it has been read. */
  get damage(): string | undefined {
    if (!this.end) return "the log ends here: the run was killed, or its disk was full";
    const { events = this.eventCount } = this.end;
    return events === this.eventCount
      ? undefined
      : `the log holds ${this.eventCount} events, and its run wrote ${events}`;
  }
}
