import type { Config } from "../config/config.js";
import type { Fleet } from "./fleet.js";
import type { Observer } from "./observer.js";

/** Puts a new configuration in force. Existing nodes stay as they are. */
export function reconfigure(fleet: Fleet, observer: Observer, config: Config): void {
  fleet.config = config;
  fleet.revision++;
  const ids = new Set(config.groups.map(({ id }) => id));
  for (const group of fleet.groups.values()) {
    if (ids.has(group.id)) continue;
    group.draining = true;
    group.growTo(0);
    for (const instance of group.instances.values()) {
      if (instance.life.state === "launching") fleet.terminate(instance, { atOnce: true });
    }
    fleet.retireIfDrained(group);
  }

  const added = config.groups.filter(({ id }) => !fleet.groups.has(id)).map((spec) => fleet.addGroup(spec));
  for (const spec of config.groups) {
    const group = fleet.group(spec.id);
    if (group.spec.behaviour.interruption?.meanLifetime !== spec.behaviour.interruption?.meanLifetime) {
      group.lifetimeDraw = { number: group.lifetimeDraw.number + 1, since: fleet.options.now() };
    }
    group.spec = spec;
    group.draining = false;
    group.topUpAt = 0;
    group.topUpFailures = 0;
  }
  observer.adoptLeftovers();
  for (const group of added) if (group.instances.size === 0) group.growTo(group.spec.desired);
  for (const name of fleet.instances.keys()) fleet.options.wake(name);
}
