import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Fleet, FleetEvent } from "../fleet/fleet.js";
import { createCallMetrics } from "./call-metrics.js";
import type { RecordCall } from "./call-metrics.js";

export interface Metrics {
  registry: Registry;
  watchFleet(fleet: Fleet): void;
  report(event: FleetEvent): void;
  call: RecordCall;
  shortcut(): void;
  mishap(method: string): void;
  apiError(code: string): void;
  watchRestart(reason: string): void;
  reload(result: "applied" | "rejected"): void;
  refresh(): void;
}

/** Node's own metrics keep a timer going ten times a second. */
export function createMetrics({ withRuntime }: { withRuntime: boolean }): Metrics {
  const registry = new Registry();
  if (withRuntime) collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
  const named = (
    name: string,
    help: string,
    ...labelNames: string[]
  ): { name: string; help: string; labelNames: string[]; registers: Registry[] } => ({
    name: `kwok_provider_${name}`,
    help,
    labelNames,
    registers: [registry],
  });

  const registerSeconds = new Histogram({
    ...named("node_registration_seconds", "Time from a request to the Node's appearance.", "group"),
    buckets: [0.05, 0.25, 1, 2.5, 5, 15, 30, 60, 120, 300, 900],
  });
  const failures = new Counter(
    named("launch_failures_total", "Requested instances that failed.", "group", "code"),
  );
  const topUpFailures = new Counter(
    named("top_up_failures_total", "Top-up instances that failed.", "group", "code"),
  );
  const interruptions = new Counter(
    named("interruptions_total", "Nodes ended by a simulated interruption.", "group"),
  );
  const mishaps = new Counter(
    named(
      "grpc_mishaps_total",
      "Calls that broke, met a limit of the provider or missed their deadline, without being simulated to.",
      "method",
    ),
  );
  let shortcutCalls = 0;
  new Counter({
    ...named("grpc_shortcut_calls_total", "Those of the calls that were answered without grpc-js."),
    collect() {
      this.reset();
      this.inc(shortcutCalls);
    },
  });
  const apiErrors = new Counter(
    named("api_errors_total", "Failed Kubernetes requests, by HTTP status or `network`.", "code"),
  );
  const watchRestarts = new Counter(named("watch_restarts_total", "Node watches that broke.", "reason"));
  const reloads = new Counter(named("config_reloads_total", "Edits to the configuration.", "result"));
  const configValid = new Gauge(
    named("config_valid", "0 while the latest edit is broken and an older one is in force."),
  );
  configValid.set(1);
  let refreshedAt = Date.now();
  new Gauge({
    ...named("last_refresh_age_seconds", "Time since an autoscaler's last Refresh, or since start."),
    collect() {
      this.set((Date.now() - refreshedAt) / 1000);
    },
  });

  return {
    registry,
    watchFleet({ groups }) {
      new Gauge({
        ...named("instances", "Instances by group and state.", "group", "state"),
        collect() {
          this.reset();
          for (const { id: group, counts } of groups.values()) {
            for (const [state, count] of Object.entries(counts)) this.set({ group, state }, count);
          }
        },
      });
      new Gauge({
        ...named("target_size", "Each group's target.", "group"),
        collect() {
          this.reset();
          for (const { id: group, target } of groups.values()) this.set({ group }, target);
        },
      });
    },
    report(event) {
      const { group } = event;
      if (event.type === "registered") registerSeconds.observe({ group }, event.waitedMs / 1000);
      else if (event.type === "launch-failed") failures.inc({ group, code: event.code });
      else if (event.type === "top-up-failed") topUpFailures.inc({ group, code: event.code });
      else if (event.type === "interrupted") interruptions.inc({ group });
    },
    call: createCallMetrics(registry),
    shortcut: () => shortcutCalls++,
    mishap: (method) => mishaps.inc({ method }),
    apiError: (code) => apiErrors.inc({ code }),
    watchRestart: (reason) => watchRestarts.inc({ reason }),
    reload(result) {
      reloads.inc({ result });
      configValid.set(result === "applied" ? 1 : 0);
    },
    refresh: () => void (refreshedAt = Date.now()),
  };
}
