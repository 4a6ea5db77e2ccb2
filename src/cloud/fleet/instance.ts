import type { Place } from "../config/offerings.js";
import type { Behaviour } from "../config/simulation.js";
import type { LateResource } from "./late-resources.js";

export interface LaunchError {
  code: string;
  message: string;
  outOfResources: boolean;
}

export interface Launching {
  state: "launching";
  /** Asked for by the provider itself, so a failure is not shown to the autoscaler. */
  topUp: boolean;
  requestedAt: number;
  /** Infinity for a node that never registers. */
  createAt: number;
  /** True once a create may have reached the API server. */
  attempted: boolean;
  /** The resourceVersion that the API server confirmed. Only the watch makes an instance running. */
  createdVersion?: bigint;
}

export interface Failed {
  state: "failed";
  error: LaunchError;
}

export interface Running {
  state: "running";
  uid: string;
  seenAt: number;
  /** Left by the built-in provider and not yet given our labels. */
  unlabelled: boolean;
  /** Set while the node is kept from kwok; Infinity for one that never becomes Ready. */
  readyAt?: number;
  /** When each start-up taint that is still on the node lifts, by its id. */
  liftAt?: Record<string, number>;
  /** Absent once the node offers all its resources. */
  lateResources?: LateResource[];
  /** Its ResourceSlices may be missing, or the scheduler not yet nudged. */
  unequipped: boolean;
  /** When the interruption notice went onto the node. */
  noticedAt?: number;
  /** What the notice said, which holds also once the group has no more interruptions. */
  terms?: Behaviour["interruption"];
  /** When to try again the evictions that a budget refused; Infinity once none is left. */
  drainAt?: number;
}

export interface Deleting {
  state: "deleting";
  /** Absent while the watch has not shown the node. */
  uid?: string;
  deleteAt: number;
  /** The API server has accepted the deletion; the watch will confirm it. */
  sent: boolean;
}

/** Replaced as a whole, and only by Fleet. */
export type Life = Readonly<Launching | Failed | Running | Deleting>;

export interface Instance {
  readonly name: string;
  readonly groupId: string;
  readonly place: Place;
  /** Until then the autoscaler is not shown it, unless it has a Node. */
  readonly listedAt?: number;
  readonly partition: string | undefined;
  readonly life: Life;
}

const prefix = "kwok:";

export function providerIdOf(name: string): string {
  return prefix + name;
}

export function nameInProviderId(providerId: string): string | undefined {
  return providerId.startsWith(prefix) ? providerId.slice(prefix.length) : undefined;
}

/** Top-ups are numbered apart, so that their retries do not change the dice of what the autoscaler asks for. */
export const topUpMark = "min-";

/** The launch number that ends our node names, or the whole name of an adopted node. */
export function serialOf(name: string): string {
  return /-((?:min-)?\d+)$/.exec(name)?.[1] ?? name;
}
