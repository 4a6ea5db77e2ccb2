import type { Fields } from "../../../../base/yaml.js";
import { goDuration } from "./autoscaler-timers.js";

export const apiserverFlags = (speed: number): string[] =>
  ["not-ready", "unreachable"].map(
    (state) => `--default-${state}-toleration-seconds=${Math.ceil(300 / speed)}`,
  );

/** Sweeps over every node or claim have floors, or they would take the machine; so has the time that kwok gets to take a node up. */
export const controllerManagerFlags = (speed: number): string[] => [
  `--node-monitor-period=${goDuration(Math.max(5 / speed, 0.5))}`,
  `--node-startup-grace-period=${goDuration(Math.max(60 / speed, 10))}`,
  `--pvclaimbinder-sync-period=${goDuration(Math.max(15 / speed, 1))}`,
  `--node-eviction-rate=${0.1 * speed}`,
  `--secondary-node-eviction-rate=${0.01 * speed}`,
];

/** A pod's backoff grows with its attempts, so one that is not scaled lets new pods overtake those that have waited. */
export const schedulerConfig = (config: Fields, speed: number): Fields => ({
  ...config,
  podInitialBackoffSeconds: Math.ceil(Number(config.podInitialBackoffSeconds ?? 1) / speed),
  podMaxBackoffSeconds: Math.ceil(Number(config.podMaxBackoffSeconds ?? 10) / speed),
});
