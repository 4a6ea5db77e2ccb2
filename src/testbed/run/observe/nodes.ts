import { parseAmounts } from "../../../base/quantity.js";
import { keys } from "../../../cloud/config/keys.js";
import { placeIn } from "../../../cloud/config/offerings.js";
import { amountsOf, parseLateResources } from "../../../cloud/fleet/late-resources.js";
import { groupNamedBy, isOwnedBy } from "../../../cloud/fleet/ownership.js";
import { mirror } from "../../../kube/mirror.js";
import { isReady } from "../../../kube/node.js";
import type { KubeNode } from "../../../kube/node.js";
import { trackGaps } from "./recorder.js";
import type { Recorder } from "./recorder.js";

/** The annotations that an explanation may need. */
const marks = [keys.readyAt, keys.liftAt, keys.lateResources, keys.unequipped, keys.scaleDownDisabled];

/** Follows every node, since pods may also run on those that are not the provider's. With `withPast`, those that are there already keep their age. */
export async function observeNodes(recorder: Recorder, owner: string, withPast = false): Promise<void> {
  const { emit, clock } = recorder;
  const watch = trackGaps(recorder, "nodes");
  const seen = new Map<string, { uid: string | undefined; state: string }>();

  const timeOf = (stamp = ""): number => clock.time(Date.parse(stamp) || undefined);

  function update(node: KubeNode): true {
    const { name, uid, annotations = {}, creationTimestamp } = node.metadata;
    const earlier = seen.get(name);
    if (!earlier || earlier.uid !== uid) {
      if (earlier) emit({ type: "node-gone", name });
      const launchedMs = Date.parse(annotations[keys.launchedAt] ?? "");
      const late = amountsOf(parseLateResources(annotations[keys.lateResources]), "allocatable");
      emit({
        type: "node",
        name,
        group: isOwnedBy(node, owner) ? (groupNamedBy(node) ?? "ungrouped") : undefined,
        place: placeIn(node.metadata),
        pricePerHour: Number(annotations[keys.price]) || 0,
        allocatable: Object.fromEntries(parseAmounts({ ...node.status?.allocatable, ...late })),
        since: withPast
          ? timeOf(creationTimestamp)
          : clock.time() === 0
            ? undefined
            : watch.backdate(creationTimestamp),
        launchedAt: launchedMs ? clock.time(launchedMs) : undefined,
      });
    }
    const state = {
      isReady: isReady(node),
      taints: (node.spec?.taints ?? []).map(({ key }) => key).filter((key) => key !== keys.providerTaint),
      marks: Object.fromEntries(
        Object.entries(annotations).filter(([key]) => marks.some((mark) => mark === key)),
      ),
    };
    const text = JSON.stringify(state);
    const ready = node.status?.conditions?.find(({ type }) => type === "Ready");
    if (earlier?.uid !== uid || earlier?.state !== text)
      emit({
        type: "node-state",
        name,
        ...state,
        at: withPast ? timeOf(ready?.lastTransitionTime) : undefined,
      });
    seen.set(name, { uid, state: text });
    return true;
  }

  await mirror<KubeNode, true>(recorder.client, {
    ...watch,
    path: "/api/v1/nodes",
    keep: update,
    onChange(isThere, _, name) {
      if (!isThere && seen.delete(name)) emit({ type: "node-gone", name });
    },
  });
}
