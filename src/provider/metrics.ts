import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Fleet, FleetEvent } from "../fleet/fleet.js";

export interface Metrics {
  registry: Registry;
  watchFleet(fleet: Fleet): void;
  report(event: FleetEvent): void;
  call(method: string, code: string, seconds: number): void;
  apiError(code: string): void;
  watchRestart(reason: string): void;
  reload(result: "applied" | "rejected"): void;
  refresh(): void;
}

export function createMetrics(): Metrics {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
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

  let callerWaitSeconds = 0;
  let lastReplyAt = -Infinity;
  const calls = new Counter(named("grpc_calls_total", "Calls answered.", "method", "code"));
  const callSeconds = new Histogram({
    ...named("grpc_call_duration_seconds", "Time from a call's arrival to its reply.", "method", "code"),
    buckets: [0.0001, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 1, 5],
  });
  new Counter({
    ...named(
      "grpc_caller_wait_seconds_total",
      "An estimate of the time callers spent on calls: handling, plus gaps of under 5 ms between calls.",
    ),
    collect() {
      this.inc(callerWaitSeconds);
      callerWaitSeconds = 0;
    },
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
    call(method, code, seconds) {
      // The autoscaler calls one after another, so a short gap is the round trip that handling time leaves out.
      const now = performance.now() / 1000;
      const sinceReply = now - lastReplyAt;
      callerWaitSeconds += sinceReply - seconds < 0.005 ? sinceReply : seconds;
      lastReplyAt = now;
      calls.inc({ method, code });
      callSeconds.observe({ method, code }, seconds);
    },
    apiError: (code) => apiErrors.inc({ code }),
    watchRestart: (reason) => watchRestarts.inc({ reason }),
    reload(result) {
      reloads.inc({ result });
      configValid.set(result === "applied" ? 1 : 0);
    },
    refresh: () => void (refreshedAt = Date.now()),
  };
}
