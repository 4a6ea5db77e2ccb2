import { readFlags } from "../../../../autoscaler/flags.js";

/** The timers of the simulated day. CPU budgets, health checks and `grpc_timeout` measure the machine, and stay. */
const timers = [
  "scan-interval",
  "scale-down-unneeded-time",
  "scale-down-unready-time",
  "scale-down-delay-after-add",
  "scale-down-delay-after-delete",
  "scale-down-delay-after-failure",
  "unremovable-node-recheck-timeout",
  "node-delete-delay-after-taint",
  "node-deletion-delay-timeout",
  "node-deletion-batcher-interval",
  "node-deletion-candidate-ttl",
  "node-info-cache-expire-time",
  "max-pod-eviction-time",
  "blocking-system-pod-distruption-timeout",
  "max-node-provision-time",
  "max-node-startup-time",
  "initial-node-group-backoff-duration",
  "max-node-group-backoff-duration",
  "node-group-backoff-reset-timeout",
  "provisioning-request-initial-backoff-time",
  "provisioning-request-max-backoff-time",
];

export const goDuration = (seconds: number): string => `${Math.round(seconds * 1e6)}us`;

/**
 * A pod's age is counted from a timestamp that is cut to whole seconds, so a delay of d holds a pod for d less a
 * random part of a second. This is the delay with which that comes to `seconds` on average.
 */
const delayFor = (seconds: number): number => (seconds >= 0.5 ? seconds + 0.5 : Math.sqrt(2 * seconds));

/** Flags that, put after `args`, divide each of the autoscaler's timers by `speed`. */
export function autoscalerFlags(defaults: Record<string, string>, args: string[], speed: number): string[] {
  const flags = readFlags(args, defaults);
  const scaled = timers
    .filter((name) => name in defaults)
    .map((name) => `--${name}=${goDuration(flags.seconds(name) / speed)}`);
  // Its own wait of 2 s for a new pod has no flag. The lab's pace pod turns that off, and this stands in for it.
  const heldSeconds = Math.max(2, flags.seconds("new-pod-scale-up-delay")) - 0.5;
  return [...scaled, `--new-pod-scale-up-delay=${goDuration(delayFor(heldSeconds / speed))}`];
}
