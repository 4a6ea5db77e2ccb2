import type { EventOf } from "../../record/events.js";
import type { Span } from "./level.js";

export type Direction = EventOf<"load">["direction"];

/** The time from a step that changes the load or has a name, until the next such step. */
export interface Phase extends Span {
  name: string;
  /** When a step first raised the load in this phase, and when a step first lowered it. */
  stepChanges: Partial<Record<Direction, number>>;
  /** The ways in which something else, such as an HPA or a Job, changed the load. */
  otherChanges: Set<Direction>;
}

export class Phases {
  private readonly begun: Omit<Phase, "to">[] = [];
  private readonly uses = new Map<string, number>();

  /** A name that comes again, as in a repeat, gets "#2" and so on. */
  begin({ at, title, name = title }: EventOf<"step">): void {
    const use = (this.uses.get(name) ?? 0) + 1;
    this.uses.set(name, use);
    this.begun.push({
      name: use > 1 ? `${name}#${use}` : name,
      from: at,
      stepChanges: {},
      otherChanges: new Set(),
    });
  }

  changeLoad({ at, direction, seen }: EventOf<"load">): void {
    const phase = this.begun.at(-1);
    if (seen) phase?.otherChanges.add(direction);
    else if (phase) phase.stepChanges[direction] ??= at;
  }

  /** Returns every phase so far. The last ends at `now`. */
  list(now: number): Phase[] {
    return this.begun.map((phase, index) => ({ ...phase, to: this.begun[index + 1]?.from ?? now }));
  }
}
