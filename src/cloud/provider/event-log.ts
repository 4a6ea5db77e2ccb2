import type { Logger } from "pino";
import type { FleetEvent } from "../fleet/fleet.js";

const sentences: Record<FleetEvent["type"], string> = {
  "scale-up": "scaling up",
  "top-up": "topping up",
  "scale-down": "scaling down",
  cancel: "cancelling launches",
  cleanup: "cleaning up",
  "launch-failed": "launches failed",
  "top-up-failed": "top-up failed; backing off",
  adopted: "adopted the built-in provider's nodes",
  interrupted: "nodes interrupted",
  lost: "nodes removed from outside",
  registered: "nodes registered",
};

export interface EventLog {
  report(event: FleetEvent): void;
  flush(): void;
}

/** One line per request. What happens to single instances is summed up per group until the next `flush`. */
export function createEventLog(logger: Logger): EventLog {
  const pending = new Map<string, { event: FleetEvent; count: number }>();
  const write = (event: FleetEvent, count: number): void => {
    const { type, group } = event;
    if ("code" in event)
      logger.warn({ event: type, group, count, code: event.code, reason: event.reason }, sentences[type]);
    else logger[type === "registered" ? "debug" : "info"]({ event: type, group, count }, sentences[type]);
  };
  return {
    report(event) {
      if ("count" in event) return write(event, event.count);
      const key = `${event.type} ${"code" in event ? event.code : ""} ${event.group}`;
      const entry = pending.get(key);
      if (entry) entry.count++;
      else pending.set(key, { event, count: 1 });
    },
    flush() {
      for (const { event, count } of pending.values()) write(event, count);
      pending.clear();
    },
  };
}
