import { inParallel } from "../../../base/in-parallel.js";
import { plural, someOf } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import { placeOf } from "../../../cloud/config/offerings.js";
import { serialOf } from "../../../cloud/fleet/instance.js";
import { createNodeWriter } from "../../../cloud/state/node-writer.js";
import { hasStatus } from "../../../kube/api-error.js";
import { path } from "../../../kube/client.js";
import { listPages } from "../../../kube/list.js";
import { controllerOf, daemonsNodeOf } from "../../../kube/pod.js";
import type { Pod } from "../../../kube/pod.js";
import { retrying } from "../../../kube/retry.js";
import { keyOf } from "../../../kube/watch.js";
import type { TaskOf } from "../../input/scenario/task.js";
import type { PlacedNode } from "../../input/workload/placement.js";
import { idOf } from "../../input/workload/workload.js";
import { liveNodes } from "../../judge/explain/growth.js";
import type { NodeLife, PodLife } from "../../judge/history/tally.js";
import { applyAll, settle } from "./apply.js";
import type { RunContext } from "./context.js";
import { until } from "./until.js";

type Pair = [PlacedNode, NodeLife];
type Binding = [pod: PodLife, node: NodeLife, isUnready?: boolean];

/** A pod that takes a year to start is never Ready in a run. */
const never = "8760h";

/** Gives each node of the file a Ready node of its kind. Nodes go by their numbers, so that every run pairs them alike. */
function pairNodes({ nodes, file }: TaskOf<"place">, { history, target }: RunContext): Pair[] {
  const free = new Map<string, NodeLife[]>();
  const numberOf = ({ name }: NodeLife): number => Number(serialOf(name).replace(/\D/g, ""));
  for (const node of liveNodes(history).sort((a, b) => numberOf(b) - numberOf(a))) {
    const kind = `${node.group} ${node.place}`;
    if (node.isReady && !free.get(kind)?.push(node)) free.set(kind, [node]);
  }
  return nodes.flatMap((wanted): Pair[] => {
    const { name, group, template, zone, isReplaced } = wanted;
    if (isReplaced) return [];
    const node = free.get(`${group} ${placeOf(template, zone)}`)?.pop();
    if (node) return [[wanted, node]];
    // In a given cluster the scheduler places the pods, so other nodes will do.
    if (!target.withoutScheduler) return [];
    const kind = [`group ${group}`, template && `template ${template}`, zone && `zone ${zone}`]
      .filter(Boolean)
      .join(", ");
    throw new Error(
      `${file}: no Ready node is left for ${name} (${kind}). Give the group its desired nodes again, or remove "nodes" from this step to let the scheduler place the pods.`,
    );
  });
}

/** By node, the pods that DaemonSets have made for it, each with its workload's id. */
async function daemonsByNode({ target, history }: RunContext): Promise<Map<string, [string, PodLife][]>> {
  const byNode = new Map<string, [string, PodLife][]>();
  for await (const { items } of listPages<Pod>(target.client, "/api/v1/pods", {
    fieldSelector: "spec.nodeName=",
  }))
    for (const pod of items) {
      const owner = controllerOf(pod);
      const node = daemonsNodeOf(pod) ?? "";
      const life = history.cluster.pods.get(keyOf(pod.metadata));
      if (owner?.kind === "DaemonSet" && life)
        byNode.set(node, [
          ...(byNode.get(node) ?? []),
          [idOf({ ...owner, namespace: pod.metadata.namespace }), life],
        ]);
    }
  return byNode;
}

/** A pod that has outgrown its node, through an edit, is left to the scheduler. */
async function pairPods(
  pairs: Pair[],
  { workloads, nodes }: TaskOf<"place">,
  context: RunContext,
): Promise<Binding[]> {
  const daemons = await daemonsByNode(context);
  const { byWorkload } = context.history.cluster;
  const ordinalOf = ({ id }: PodLife): number => Number(id.split("-").at(-1));
  const waiting = new Map(
    workloads.map((workload) => {
      const pods = byWorkload.get(context.workloads.figureName(workload))?.pods ?? [];
      return [idOf(workload), pods.filter(({ node, endedAt }) => !node && endedAt === undefined)];
    }),
  );
  function podsOf({ workload, count, ordinal }: PlacedNode["pods"][number]): PodLife[] {
    const own = waiting.get(workload) ?? [];
    const at =
      ordinal === undefined
        ? Math.max(0, own.length - count)
        : own.findIndex((pod) => ordinalOf(pod) === ordinal);
    return at < 0 ? [] : own.splice(at, count);
  }
  const bindings: Binding[] = [];
  const outgrown = new Set<string>();
  for (const [{ pods }, node] of pairs) {
    const left = { ...node.allocatable };
    function take({ shape }: PodLife): boolean {
      const needs = Object.entries({ ...shape.requests, pods: 1 });
      if (needs.some(([name, amount]) => amount > (left[name] ?? 0) + 1e-9)) return false;
      for (const [name, amount] of needs) left[name] = (left[name] ?? 0) - amount;
      return true;
    }
    node.pods.forEach(take);
    for (const [workload, pod] of daemons.get(node.name) ?? [])
      if (!pods.some((row) => row.workload === workload && row.count === 0) && take(pod))
        bindings.push([pod, node]);
    for (const row of pods)
      for (const pod of podsOf(row)) {
        if (take(pod)) bindings.push([pod, node, row.isUnready]);
        else outgrown.add(row.workload);
      }
  }
  // These had a node, so they are not among the pods that were pending.
  for (const { pods, isReplaced } of nodes) if (isReplaced) pods.forEach(podsOf);
  const ids = [...waiting.values()].flat().map(({ id }) => id);
  // Without a file of nodes, nothing says which pods had none.
  if (nodes.length > 0 && ids.length > 0) context.emit({ type: "pending-in-dump", ids });
  const unready = bindings.flatMap(([{ id }, , isUnready]) => (isUnready ? id : []));
  if (unready.length > 0) context.emit({ type: "unready-in-dump", ids: unready });
  if (outgrown.size > 0)
    context.progress(
      `warning: pods of ${someOf([...outgrown], 10)} do not fit the nodes that they had, so the scheduler places them`,
    );
  return bindings;
}

async function bind([{ id }, { name: node }, isUnready]: Binding, { target }: RunContext): Promise<void> {
  const [namespace = "", name = ""] = id.split("/");
  const body = {
    apiVersion: "v1",
    kind: "Binding",
    // The API server copies this onto the pod, which stands for one that is running already.
    metadata: { name, annotations: { [keys.startsIn]: isUnready ? never : "0s" } },
    target: { kind: "Node", name: node },
  };
  await retrying(() =>
    target.client.text("POST", path`/api/v1/namespaces/${namespace}/pods/${name}/binding`, { body }),
  ).catch((error: unknown) => {
    // After a lost reply, it is our own.
    if (!hasStatus(error, 409)) throw error;
  });
}

async function awaitPods(context: RunContext): Promise<void> {
  const { history, clock } = context;
  const { total, byWorkload } = history.cluster;
  for (let missing = total.uncreated.value; missing > 0; missing = total.uncreated.value) {
    if (await until(context, () => total.uncreated.value !== missing, clock.time() + 60)) continue;
    const names = [...byWorkload].filter(([, { uncreated }]) => uncreated.value > 0).map(([name]) => name);
    throw new Error(
      `${plural(missing, "pod")} of ${someOf(names)} did not appear within a minute; logs/controller-manager.log says why`,
    );
  }
}

/** The pods are made by their controllers and bound by us, so nothing ties them to their first nodes afterwards. */
export async function placeAll(task: TaskOf<"place">, context: RunContext): Promise<void> {
  const { target, signal } = context;
  const pairs = pairNodes(task, context);
  context.emit({
    type: "placed",
    dumpNames: Object.fromEntries(pairs.map(([placed, { name }]) => [name, placed.name])),
  });
  for (const [placed, { name }] of pairs) context.workloads.nodeNames.set(placed.name, name);
  if (!target.withoutScheduler) return applyAll(task, context);
  await target.withoutScheduler(async () => {
    await applyAll(task, context, { inOrder: false });
    await awaitPods(context);
    // Nothing says how many pods a DaemonSet is going to make.
    await settle(context);
    await inParallel(await pairPods(pairs, task, context), (pair) => bind(pair, context), signal);
    const writer = createNodeWriter(target.client, target.setting.owner);
    await inParallel(
      pairs.filter(([{ states }]) => states.length > 0),
      ([{ states }, { name }]) =>
        retrying(() =>
          writer.patch(name, {
            ...(states.includes("cordoned") && { spec: { unschedulable: true } }),
            ...(states.includes("scale-down-disabled") && {
              metadata: { annotations: { [keys.scaleDownDisabled]: "true" } },
            }),
          }),
        ),
      signal,
    );
  });
}
