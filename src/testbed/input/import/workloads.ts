import { keys } from "../../../cloud/config/keys.js";
import type { StringMap } from "../../../kube/node.js";
import type { KubeObject } from "../../../kube/objects.js";
import { effectiveRequests } from "../../../kube/pod-requests.js";
import type { PlacedNode } from "../workload/placement.js";
import { annotationsFor } from "../workload/pod-times.js";
import { hostPathKey, injectedKey, standsFor } from "../workload/origin.js";
import { manifestOf } from "./controller-manifest.js";
import { groupLabel } from "./groups-file.js";
import type { ImportedGroup } from "./groups.js";
import { importBudgets } from "./budgets.js";
import { staysUnready } from "./pod-facts.js";
import { isOwnClaim, subjectOf } from "./pod-groups.js";
import type { PodGroup } from "./pod-groups.js";
import { importHpas } from "./hpas.js";
import type { Inventory } from "./inventory.js";
import type { Names } from "./names.js";
import { compareText, groupBy } from "../../../base/order.js";
import type { EssentialSpec } from "./pod-template.js";
import { createTimer } from "./pod-times.js";
import { renameSpec, renameTerm } from "./rename-spec.js";
import type { Selection } from "./selection.js";
import { boundPair, claimSpec } from "./volumes.js";
import type { VolumeRule } from "./volumes.js";

const ownLabel = "kwok-grpc-provider/imported";
const workloadKinds = ["DaemonSet", "StatefulSet", "CustomController", "Pod", "Deployment", "Job", "CronJob"];
const kindOrder = [
  "Namespace",
  "PriorityClass",
  "PersistentVolume",
  "PersistentVolumeClaim",
  "PodDisruptionBudget",
  ...workloadKinds,
];

const only = (labels: StringMap, kept: Set<string>): StringMap =>
  Object.fromEntries(Object.entries(labels).filter(([key]) => kept.has(key)));

/** Annotations of the autoscaler's have a switch or a duration as their value, or else names. */
function renamedAnnotation(key: string, text: string, names: Names): string {
  if (key === `${keys.safeToEvict}-local-volumes`)
    return text
      .split(",")
      .map((volume) => names.of("volume", volume))
      .join(",");
  return key.startsWith("kwok-grpc-provider/") || /^(true|false|on-completion|[\d.numsh]*)$/.test(text)
    ? text
    : names.value(key, text);
}

/** Pods that few nodes suit go first, and then the large before the small, so that today's nodes hold them all again. */
function placementOrderOf({ kind, template: { spec }, pods }: PodGroup): number {
  if (kind === "DaemonSet") return 0;
  const requests = effectiveRequests(spec);
  const isPicky =
    spec.nodeSelector ??
    spec.affinity?.nodeAffinity ??
    (pods[0]?.claims.length || [...requests.keys()].some((name) => name.includes("/")));
  const cores = Math.max(requests.get("cpu") ?? 0, (requests.get("memory") ?? 0) / 2 ** 32, 0.25);
  return (isPicky ? 10 : 20) - Math.min(8, Math.floor(Math.log2(cores)) + 2);
}

/** A DaemonSet runs on every node that suits, so placement.csv lists only its pending pods. */
function placementOf(
  { kind, pods }: PodGroup,
  workload: string,
  nowMs: number,
): [node: string, PlacedNode["pods"][number]][] {
  if (kind === "DaemonSet")
    return pods.flatMap(({ awaitedNode }) => (awaitedNode ? [[awaitedNode, { workload, count: 0 }]] : []));
  // A Job's pod that never started would never end.
  const isUnready = (pod: PodGroup["pods"][number]): true | undefined =>
    (kind !== "Job" && staysUnready(pod, nowMs)) || undefined;
  if (kind === "StatefulSet")
    return pods.map((pod, ordinal) => [
      pod.node ?? "",
      { workload, count: 1, ordinal, isUnready: isUnready(pod) },
    ]);
  return [...groupBy(pods, (pod) => `${pod.node} ${isUnready(pod)}`).values()].map((alike) => [
    alike[0].node ?? "",
    { workload, count: alike.length, isUnready: isUnready(alike[0]) },
  ]);
}

/** Returns the dump's controller as `KIND/NAME`. */
function originOf({ kind, namespace, name, pods: [pod] }: PodGroup, { rollouts }: Inventory): string {
  if (kind === "Deployment" && rollouts.has(`${namespace}/${name}`)) return `Rollout/${name}`;
  return `${pod?.owner?.name === name ? pod.owner.kind : kind}/${name}`;
}

export function importWorkloads(
  inventory: Inventory,
  podGroups: PodGroup[],
  groups: ImportedGroup[],
  { selection, volumeRules }: { selection: Selection; volumeRules: Map<string, VolumeRule> },
  names: Names,
): {
  objects: KubeObject[];
  podsByNode: Map<string, PlacedNode["pods"]>;
  /** By the id in the dump, the objects that stand for each workload. The first object has the workload's name. */
  written: Map<string, KubeObject[]>;
  /** By the id of each workload in the model, the dump's pods that it stands for. */
  origins: Map<string, PodGroup>;
} {
  const { notes } = inventory;
  const podsByNode = new Map<string, PlacedNode["pods"]>();
  const objects = new Map<string, KubeObject>();
  const idOf = (kind: string, namespace: string | undefined, name: string): string =>
    `${kind}/${namespace}/${name}`;
  const add = (object: KubeObject): void =>
    void objects.set(idOf(object.kind, object.metadata.namespace, object.metadata.name), object);
  const groupOf = new Map(
    groups.flatMap(({ id, nodes }) => nodes.map(({ metadata }) => [metadata.name, id])),
  );

  function namespaceOf(written: string): string {
    const name = names.namespace(written);
    const labels = names.labels(only(inventory.namespaceLabels.get(written) ?? {}, selection.namespaceKeys));
    if (!/^(default|kube-system)$/.test(name))
      add({
        apiVersion: "v1",
        kind: "Namespace",
        metadata: { name, ...(Object.keys(labels).length > 0 && { labels }) },
      });
    return name;
  }

  function priorityOf({ template: { priorityClass } }: PodGroup): string | undefined {
    if (!priorityClass || priorityClass.name.startsWith("system-")) return priorityClass?.name;
    const { value, preemptionPolicy } = inventory.priorityClasses.get(priorityClass.name) ?? priorityClass;
    if (value === undefined)
      notes.add("not in the dump, and so left out of the pods that name them", {
        kind: "PriorityClass",
        name: priorityClass.name,
      });
    const metadata = { name: names.of("priority", priorityClass.name) };
    if (value !== undefined)
      add({
        apiVersion: "scheduling.k8s.io/v1",
        kind: "PriorityClass",
        metadata,
        value,
        preemptionPolicy,
      } as KubeObject);
    return value === undefined ? undefined : metadata.name;
  }

  /** Without its DaemonSet, the dump shows only where the pods run. */
  function daemonAffinity(podGroup: PodGroup): EssentialSpec["affinity"] {
    const { pods, isKnown, isStatic } = podGroup;
    const used = new Set(
      pods.flatMap(({ node, awaitedNode }) => groupOf.get(node ?? awaitedNode ?? "") ?? []),
    );
    const unused = groups.filter(({ id, nodes }) => nodes.length > 0 && !used.has(id)).map(({ id }) => id);
    if (isStatic)
      notes.add("static pods become a DaemonSet on the groups where they run", subjectOf(podGroup));
    if (isKnown || unused.length === 0) return undefined;
    if (!isStatic)
      notes.add("not in the dump, and so kept to the groups where their pods run", subjectOf(podGroup));
    const rule =
      used.size > 0 && used.size < unused.length
        ? { operator: "In", values: [...used] }
        : { operator: "NotIn", values: unused };
    return {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms: [{ matchExpressions: [{ key: groupLabel, ...rule }] }],
        },
      },
    };
  }

  /** A StatefulSet's own claims become templates, and every other claim a volume of its pods. */
  function storageOf(
    podGroup: PodGroup,
    namespace: string,
    name: string,
  ): { volumes: object[]; templates: object[] } {
    const volumes = new Map<string, object>();
    const templates = new Map<string, object>();
    const claims = new Map<string, VolumeRule>();
    for (const [ordinal, pod] of podGroup.pods.entries()) {
      for (const { volume: written, claim } of pod.claims) {
        const volume = names.of("volume", written);
        const isOwn = isOwnClaim(podGroup, pod, { volume: written, claim });
        const renamed = isOwn ? `${volume}-${name}-${ordinal}` : names.of("claim", claim);
        if (isOwn) templates.set(volume, { metadata: { name: volume }, spec: claimSpec });
        else volumes.set(volume, { name: volume, persistentVolumeClaim: { claimName: renamed } });
        claims.set(renamed, volumeRules.get(`${podGroup.namespace}/${claim}`));
      }
    }
    for (const [claim, rule] of claims)
      boundPair(
        namespace,
        claim,
        rule?.map((term) => renameTerm(term, names)),
      ).forEach(add);
    return { volumes: [...volumes.values()], templates: [...templates.values()] };
  }

  const uses = new Map<string, number>();
  const written = new Map<string, KubeObject[]>();
  const origins = new Map<string, PodGroup>();
  const timesOf = createTimer(inventory);
  for (const podGroup of podGroups) {
    const { kind, template, pods, injected = [] } = podGroup;
    const namespace = namespaceOf(podGroup.namespace);
    const base = names.of("workload", podGroup.name).replaceAll(".", "-").slice(0, 48).replace(/-+$/, "");
    // A CronJob would skip the run whose Job has this name, if the scenario begins before that run.
    let name = kind === "Job" && /-\d{8}$/.test(base) ? `${base}-0` : base;
    const isTaken = (): boolean => workloadKinds.some((other) => objects.has(idOf(other, namespace, name)));
    for (const key = `${namespace}/${base}`; isTaken();) {
      uses.set(key, (uses.get(key) ?? 1) + 1);
      name = `${base}-${uses.get(key)}`;
    }
    const renaming = {
      kind: `written ${kind}`,
      name: `${namespace}/${names.of("workload", podGroup.name)} as ${name}`,
    };
    if (name !== base && uses.has(idOf(kind, podGroup.namespace, podGroup.name)))
      notes.add(
        "pods that differ from the rest of their controller's, in spec, volumes or selected labels, stay for good in a workload of their own",
        renaming,
      );
    else if (name !== names.of("workload", podGroup.name))
      notes.add("renamed, as their name is too long, dotted or taken", renaming);
    uses.set(idOf(kind, podGroup.namespace, podGroup.name), 1);
    // The lab's StatefulSet has no gaps in its numbers.
    if (kind === "StatefulSet")
      pods.sort((a, b) => a.name.length - b.name.length || compareText(a.name, b.name));
    for (const [node, row] of placementOf(podGroup, idOf(kind, namespace, name), inventory.latestMs))
      if (!podsByNode.get(node)?.push(row)) podsByNode.set(node, [row]);
    const renamed = renameSpec(template.spec, names);
    const storage = storageOf(podGroup, namespace, name);
    const volumes = [...(renamed.volumes ?? []), ...storage.volumes];
    const spec = {
      ...renamed,
      affinity: (kind === "DaemonSet" ? daemonAffinity(podGroup) : undefined) ?? renamed.affinity,
      volumes: volumes.length > 0 ? volumes : undefined,
      priorityClassName: priorityOf(podGroup),
    };
    const annotations = Object.entries(template.annotations)
      // Only a Job's pods are written so that they can finish.
      .filter(([key]) => podGroup.job ?? key !== keys.runsFor)
      .map(([key, text]) => [key, renamedAnnotation(key, text, names)]);
    const matchLabels = { [ownLabel]: name };
    const notable = {
      ...(Object.fromEntries(annotations) as StringMap),
      ...annotationsFor(timesOf(podGroup)),
    };
    const metadata = {
      labels: { ...names.labels(podGroup.labels), ...matchLabels },
      annotations: Object.keys(notable).length > 0 ? notable : undefined,
    };
    const origin = originOf(podGroup, inventory);
    const added = renamed.containers.filter((_, index) => injected.includes(index));
    const own = {
      [keys.wave]: String(placementOrderOf(podGroup)),
      ...(!names.isAnonymous && origin !== `${kind}/${name}` && { [standsFor]: origin }),
      ...(added.length > 0 && { [injectedKey]: added.map(({ name: each }) => each).join(",") }),
      ...(template.hasHostPath && { [hostPathKey]: "true" }),
    };
    const object = manifestOf(podGroup, {
      metadata: { name, namespace, annotations: own },
      matchLabels,
      pod: { metadata, spec },
      claimTemplates: storage.templates,
    });
    add(object);
    origins.set(idOf(kind, namespace, name), podGroup);
    const id = idOf(kind, podGroup.namespace, podGroup.name);
    if (!written.get(id)?.push(object)) written.set(id, [object]);
  }

  for (const budget of importBudgets(inventory, podGroups, names))
    add({
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: { name: names.of("budget", budget.name), namespace: namespaceOf(budget.namespace) },
      spec: budget.spec,
    });
  const rank = ({ kind, metadata }: KubeObject): number =>
    Number(metadata.annotations?.[keys.wave] ?? 0) * 100 + kindOrder.indexOf(kind);
  const ranked = [...objects.values()].sort((a, b) => rank(a) - rank(b));
  return { objects: [...ranked, ...importHpas(inventory, written, names)], podsByNode, written, origins };
}
