import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { Bell } from "../../base/bell.js";
import { messageOf } from "../../base/errors.js";
import { throttledWarning } from "../../base/throttled-warning.js";
import { backoffMs, hasStatus } from "../../kube/api-error.js";
import type { KubeClient } from "../../kube/client.js";
import type { KubeNode } from "../../kube/node.js";
import { makesCsiNodes } from "../config/equipment.js";
import { keys } from "../config/keys.js";
import type { Fleet } from "../fleet/fleet.js";
import { isOwnedBy } from "../fleet/ownership.js";
import { csiNodeVerbs, repairCsiNodes, withoutCsiNode } from "../state/csi-nodes.js";
import type { CsiNodeMaker } from "../state/csi-nodes.js";

export interface CsiNodeKeeperOptions {
  client: KubeClient;
  fleet: Fleet;
  /** Also serves the nodes that are neither the provider's nor a NodePool's. */
  isForAll: boolean;
  logger: Logger;
}

// Nothing tells us of a CSINode that someone deletes, or of a write that lands after its client has given up.
const routineMs = 10 * 60_000;
const unsettledMs = 2000;
const longestBackoffMs = 10_000;

/** A launch makes its own CSINode. This repairs the rest: at start, after trouble, and when another node turns up. */
export class CsiNodeKeeper {
  private readonly options: CsiNodeKeeperOptions;
  private readonly maker: CsiNodeMaker;
  /** The uids of the nodes that it serves, by name. */
  private readonly nodes = new Map<string, string>();
  private readonly bell = new Bell();
  readonly requestRepair = this.bell.ring;

  constructor(options: CsiNodeKeeperOptions) {
    const { fleet } = options;
    const { owner } = fleet.options;
    this.options = options;
    this.maker = {
      id: owner,
      labels: { [keys.owner]: owner },
      driversOf(name) {
        const instance = fleet.instances.get(name);
        return instance && fleet.offeringOf(instance).equipment.csiDrivers;
      },
    };
  }

  /** Call it before the fleet sees the node, while a launch can still be told from any other arrival. */
  upsert(node: KubeNode): void {
    const { fleet, isForAll } = this.options;
    const { name, uid = "", labels } = node.metadata;
    if (!isForAll && !isOwnedBy(node, this.maker.id) && labels?.[keys.poolKind] !== "NodePool")
      return this.remove(name);
    if (this.nodes.get(name) === uid) return;
    this.nodes.set(name, uid);
    if (fleet.instances.get(name)?.life.state !== "launching") this.requestRepair();
  }

  remove(name: string): void {
    this.nodes.delete(name);
  }

  keepOnly(names: Set<string>): void {
    for (const name of this.nodes.keys()) if (!names.has(name)) this.remove(name);
  }

  /** Repairs until `signal` aborts. */
  async run(signal: AbortSignal): Promise<void> {
    const { logger } = this.options;
    const warn = throttledWarning(logger, `a CSINode write failed; retrying, since ${withoutCsiNode}`);
    let failures = 0;
    let isForbidden = false;
    while (!signal.aborted) {
      const startedAt = Date.now();
      let restMs: number;
      let isSettled = false;
      try {
        isSettled = await this.repair();
        if (isForbidden) logger.info("CSINodes are no longer refused");
        isForbidden = false;
        failures = 0;
        // Each repair lists all CSINodes, so in a large cluster they are further apart.
        restMs = 250 + 4 * (Date.now() - startedAt);
      } catch (error) {
        if (signal.aborted) return;
        if (!hasStatus(error, 403)) warn(messageOf(error));
        else if (!isForbidden)
          logger.warn(
            { reason: messageOf(error) },
            `CSINodes are refused, so nodes come without one; ${withoutCsiNode}. Grant ${csiNodeVerbs.join(", ")} on csinodes.storage.k8s.io, or set nodes.skipCSINode`,
          );
        isForbidden ||= hasStatus(error, 403);
        restMs = backoffMs(error, ++failures, longestBackoffMs);
        this.requestRepair();
      }
      await sleep(restMs, undefined, { ref: false });
      await this.bell.wait(isSettled ? routineMs : unsettledMs);
    }
  }

  private async repair(): Promise<boolean> {
    const { client, fleet } = this.options;
    const isAwaited = (name: string): boolean =>
      (fleet.instances.get(name)?.life.state ?? "failed") !== "failed";
    if (makesCsiNodes(fleet.config.groups)) return repairCsiNodes(client, this.maker, this.nodes, isAwaited);
    // An earlier configuration may have left some unattached. Each stays until its node has gone.
    await repairCsiNodes(client, this.maker, new Map(), isAwaited).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
    });
    return true;
  }
}
