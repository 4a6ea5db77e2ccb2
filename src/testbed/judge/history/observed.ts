import type { EventOf } from "../../record/events.js";
import type { Span } from "./level.js";
import type { Tallies } from "./tallies.js";

/** When the real cluster's nodes are known. The counts themselves go into the tallies. */
export class Observed {
  readonly spans: (Span & { date: number | undefined })[] = [];
  /** Otherwise only their total is. */
  isByGroup = false;

  add({ at, date, spans, counts }: EventOf<"observed">, tallies: Tallies): void {
    for (const { from, to } of spans)
      this.spans.push({ from: at + from, to: at + to, date: date && date + from });
    this.isByGroup = counts.some(({ group }) => group !== undefined);
    // What an earlier step's event left must not carry over into a group that has no point yet.
    for (const { observed } of [tallies.total, ...tallies.byGroup.values()])
      observed.add(at, -observed.value);
    const changes = counts.flatMap(({ group, points }) =>
      points.map(([time, nodes], index) => ({ group, time, by: nodes - (points[index - 1]?.[1] ?? 0) })),
    );
    for (const { group, time, by } of changes.sort((a, b) => a.time - b.time)) {
      tallies.total.observed.add(at + time, by);
      if (group !== undefined) tallies.groupTally(group).observed.add(at + time, by);
    }
  }

  /** The parts of a span for which they are known. */
  within({ from, to }: Span): Span[] {
    return this.spans
      .map((each) => ({ from: Math.max(from, each.from), to: Math.min(to, each.to) }))
      .filter((each) => each.from < each.to);
  }

  /** The real cluster's Unix time for a moment of the run, if its file has dates. */
  dateAt(time: number): number | undefined {
    const span = this.spans.findLast(({ from }) => from <= time);
    return span?.date && Math.round(span.date + time - span.from);
  }
}
