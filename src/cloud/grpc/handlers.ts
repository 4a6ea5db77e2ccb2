import { effectiveRequests } from "../../kube/pod-requests.js";
import { groupIdOf } from "../config/groups.js";
import { keys } from "../config/keys.js";
import { offeringAt, placeIn } from "../config/offerings.js";
import type { Method } from "../config/simulation.js";
import type { Committer } from "../fleet/committer.js";
import { FleetError } from "../fleet/fleet-error.js";
import type { Fleet } from "../fleet/fleet.js";
import type { Group } from "../fleet/group.js";
import type { PoolGroup } from "../fleet/node-pools.js";
import { nodePricePerHour, pricePerHour } from "../fleet/pricing.js";
import type { Draft } from "../fleet/requests.js";
import { whileAwaited } from "./call.js";
import type { Call } from "./call.js";
import { decodePod } from "./kubernetes-bytes.js";
import { overrideOptions } from "./options.js";
import {
  describeGroup,
  describePool,
  groupReply,
  instanceList,
  poolTemplateReply,
  templateReply,
} from "./replies.js";
import { messages } from "./schema.js";
import type { Codec, Decoded } from "./schema.js";

type Change = "Cleanup" | `NodeGroup${"IncreaseSize" | "DeleteNodes" | "DecreaseTargetSize"}`;

/** Takes and gives encoded messages, so that the busiest calls can skip most of that work. Only a change waits. */
export type Handlers = Record<Change, (call: Call) => Promise<Buffer>> &
  Record<Exclude<Method, Change>, (call: Pick<Call, "request">) => Buffer>;

export interface HandlerOptions {
  fleet: Fleet;
  committer: Committer;
  onCleanup: "delete" | "keep";
  onRefresh(): void;
}

const empty = Buffer.alloc(0);

function read<Request>(codec: Codec<never, Request>, call: Pick<Call, "request">): Request {
  try {
    return codec.deserialize(call.request);
  } catch (cause) {
    throw new FleetError("bad-request", "the request is not valid protobuf", { cause });
  }
}

function hoursIn(period: Pick<Decoded<"NodePriceRequest">, "start" | "end" | "oldStart" | "oldEnd">): number {
  const [start, end] = [period.start ?? period.oldStart, period.end ?? period.oldEnd];
  const seconds = start && end ? end.seconds - start.seconds + (end.nanos - start.nanos) / 1e9 : -1;
  if (seconds < 0) throw new FleetError("bad-request", "a price needs a start time and an end time after it");
  return seconds / 3600;
}

export function createHandlers(options: HandlerOptions): Handlers {
  const { fleet, committer } = options;
  const noGroup = messages.GroupReply.serialize({ nodeGroup: {} });

  async function change(call: Call, request: (draft: Draft) => void): Promise<Buffer> {
    await whileAwaited(call, (signal) => committer.submit(request, signal));
    return empty;
  }

  function groupIn(call: Pick<Call, "request">): Group | PoolGroup {
    const { id } = read(messages.GroupRequest, call);
    return fleet.groups.get(id) ?? fleet.pools.groups.get(id) ?? fleet.group(id);
  }

  return {
    NodeGroups() {
      const pools = [...fleet.pools.groups.values()].filter(({ id }) => !fleet.groups.has(id));
      const nodeGroups = [
        ...fleet.forgetting.shown(fleet.groups).map(describeGroup),
        ...pools.map(describePool),
      ];
      return messages.GroupList.serialize({ nodeGroups });
    },

    NodeGroupForNode(call) {
      const { node } = read(messages.NodeIdRequest, call);
      const group = fleet.groupOfNode(node?.providerID ?? "");
      if (group) return groupReply(group);
      const pool = fleet.pools.groupOfNode(node?.name ?? "");
      return pool && !fleet.groups.has(pool.id)
        ? messages.GroupReply.serialize({ nodeGroup: describePool(pool) })
        : noGroup;
    },

    PricingNodePrice(call) {
      const request = read(messages.NodePriceRequest, call);
      const { grouping, simulation } = fleet.config.settings;
      // The price expander sends a copy of a template under a made-up name.
      const node = request.node ?? messages.NodeSummary.deserialize(empty);
      const group =
        fleet.groupOfNode(node.providerID) ??
        fleet.group(node.annotations[keys.group] ?? groupIdOf(node, grouping) ?? "");
      const offering = offeringAt(group.spec.offerings, placeIn(node));
      return messages.Price.serialize({
        price: nodePricePerHour(offering, simulation.rates) * hoursIn(request),
      });
    },

    PricingPodPrice(call) {
      const request = read(messages.PodPriceRequest, call);
      const requests = effectiveRequests(decodePod(request.pod.length > 0 ? request.pod : request.oldPod));
      return messages.Price.serialize({
        price: pricePerHour(requests, fleet.config.settings.simulation.rates) * hoursIn(request),
      });
    },

    GPULabel: () => messages.GpuLabel.serialize({ label: fleet.config.settings.gpuLabel }),

    GetAvailableGPUTypes: () =>
      messages.GpuTypes.serialize({
        gpuTypes: Object.fromEntries(fleet.config.settings.gpuTypes.map((type) => [type, {}])),
      }),

    async Cleanup(call) {
      if (options.onCleanup === "keep") return empty;
      const wasPaused = fleet.topUpsPaused;
      fleet.topUpsPaused = true;
      try {
        return await change(call, (draft) => draft.cleanUp());
      } catch (error) {
        fleet.topUpsPaused &&= wasPaused;
        throw error;
      }
    },

    Refresh() {
      fleet.topUpsPaused = false;
      fleet.forgetting.onRefresh();
      fleet.pools.onRefresh();
      options.onRefresh();
      return empty;
    },

    NodeGroupTargetSize(call) {
      const group = groupIn(call);
      return messages.TargetSize.serialize({ targetSize: "sample" in group ? group.size : group.target });
    },

    NodeGroupIncreaseSize(call) {
      const { id, delta } = read(messages.ResizeRequest, call);
      return change(call, (draft) => draft.increase(id, delta));
    },

    NodeGroupDeleteNodes(call) {
      const { id, nodes } = read(messages.DeleteIdsRequest, call);
      return change(call, (draft) =>
        draft.deleteNodes(
          id,
          nodes.map(({ providerID }) => providerID),
        ),
      );
    },

    NodeGroupDecreaseTargetSize(call) {
      const { id, delta } = read(messages.ResizeRequest, call);
      return change(call, (draft) => draft.decrease(id, delta));
    },

    NodeGroupNodes(call) {
      const group = groupIn(call);
      // The autoscaler keeps this list for two minutes, and would take a pool's deleted node for one that is yet to register.
      return "sample" in group ? empty : instanceList(group, fleet.options.now());
    },

    NodeGroupTemplateNodeInfo(call) {
      const group = groupIn(call);
      return "sample" in group ? poolTemplateReply(group) : templateReply(fleet, group);
    },

    NodeGroupGetOptions(call) {
      const group = groupIn(call);
      const overrides = "sample" in group ? undefined : group.spec.behaviour.autoscalingOptions;
      if (!overrides) return empty;
      const { defaults } = read(messages.OptionsRequest, call);
      return messages.OptionsReply.serialize({ options: overrideOptions(defaults, overrides) });
    },
  };
}
