import type { EventOf } from "../../record/events.js";

/** What only the provider knows. */
export class CloudState {
  /** By group, the instances that have no Node. */
  instances: EventOf<"instances">["groups"] = {};
  /** By group, when the provider last had an instance that will never register. */
  readonly neverRegisteredAt = new Map<string, number>();
  /** The faults that steps have caused. */
  readonly faults: EventOf<"fault">[] = [];

  setInstances({ at, groups }: EventOf<"instances">): void {
    this.instances = groups;
    for (const [id, { neverRegister }] of Object.entries(groups))
      if (neverRegister > 0) this.neverRegisteredAt.set(id, at);
  }
}
