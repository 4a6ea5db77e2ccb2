import { keys } from "../../../cloud/config/keys.js";
import type { StringMap } from "../../../kube/node.js";
import type { KubeObject } from "../../../kube/objects.js";
import { effectiveRequests } from "../../../kube/pod-requests.js";
import { groupLabel } from "./groups.js";
import type { ImportedGroup } from "./groups.js";
import type { Herd, Inventory } from "./inventory.js";
import type { Names } from "./names.js";
import type { EssentialSpec } from "./pod-template.js";
import { renameSelector, renameSpec } from "./rename-spec.js";
import { boundPair, claimSpec, zonesOf } from "./volumes.js";

const ownLabel = "kwok-grpc-provider/imported";
const kindOrder = [
  "Namespace",
  "PriorityClass",
  "PersistentVolume",
  "PersistentVolumeClaim",
  "PodDisruptionBudget",
  "DaemonSet",
  "StatefulSet",
  "Pod",
  "Deployment",
];

export type SelectedKeys = Record<"node" | "pod" | "namespace", Set<string>>;

const only = (labels: StringMap, kept: Set<string>): StringMap =>
  Object.fromEntries(Object.entries(labels).filter(([key]) => kept.has(key)));

/** Pods tell what runs. A controller's own template is used for a DaemonSet, whose pods have lost its node affinity, and where the dump has no pods. */
export function herdsOf(inventory: Inventory): Herd[] {
  const herds = [...inventory.herds.values()].map((herd) => {
    const controller =
      herd.kind === "DaemonSet" && inventory.controllers.get(`DaemonSet/${herd.namespace}/${herd.name}`);
    return controller
      ? {
          ...herd,
          template: {
            ...herd.template,
            spec: { ...herd.template.spec, affinity: controller.template.spec.affinity },
          },
        }
      : herd;
  });
  const known = new Set(herds.map(({ kind, namespace, name }) => `${kind}/${namespace}/${name}`));
  const podless = [...inventory.controllers].filter(
    ([id, { kind }]) => !known.has(id) && (inventory.podCount === 0 || kind === "DaemonSet"),
  );
  return herds.concat(
    podless.map(([, { replicas, ...controller }]) => ({
      ...controller,
      pods: Array.from(
        { length: controller.kind === "DaemonSet" ? 0 : Math.min(replicas, 50_000) },
        (_, index) => ({ name: `${controller.name}-${index}`, node: undefined, claims: [] }),
      ),
    })),
  );
}

/** Labels that nothing selects by are dropped, and then Deployments that differed only in those are one. */
function merged(herds: Herd[], kept: Set<string>): Herd[] {
  const byKey = new Map<string, Herd>();
  for (const herd of herds) {
    const template = { ...herd.template, labels: only(herd.template.labels, kept) };
    const key = JSON.stringify([herd.kind, herd.namespace, herd.name, template]);
    const known = byKey.get(key);
    if (known) for (const pod of herd.pods) known.pods.push(pod);
    else byKey.set(key, { ...herd, template, pods: [...herd.pods] });
  }
  return [...byKey.values()];
}

/** Pods that few nodes suit go first, and then the large before the small, so that today's nodes hold them all again. */
function waveOf({ kind, template: { spec, claims }, pods }: Herd): number {
  if (kind === "DaemonSet") return 0;
  const requests = effectiveRequests(spec);
  const isPicky =
    spec.nodeSelector ??
    spec.affinity?.nodeAffinity ??
    (claims.length > 0 || pods[0]?.claims.length || [...requests.keys()].some((name) => name.includes("/")));
  const cores = Math.max(requests.get("cpu") ?? 0, (requests.get("memory") ?? 0) / 2 ** 32, 0.25);
  return (isPicky ? 10 : 20) - Math.min(8, Math.floor(Math.log2(cores)) + 2);
}

export function importWorkloads(
  inventory: Inventory,
  herds: Herd[],
  groups: ImportedGroup[],
  selected: SelectedKeys,
  names: Names,
): KubeObject[] {
  const objects = new Map<string, KubeObject>();
  const idOf = (kind: string, namespace: string | undefined, name: string): string =>
    `${kind}/${namespace}/${name}`;
  const add = (object: KubeObject): void =>
    void objects.set(idOf(object.kind, object.metadata.namespace, object.metadata.name), object);
  const groupOf = new Map(groups.flatMap(({ id, nodes }) => nodes.map((node) => [node, id])));

  function namespaceOf(written: string): string {
    const name = names.namespace(written);
    const labels = names.labels(only(inventory.namespaceLabels.get(written) ?? {}, selected.namespace));
    if (!/^(default|kube-system)$/.test(name))
      add({
        apiVersion: "v1",
        kind: "Namespace",
        metadata: { name, ...(Object.keys(labels).length > 0 && { labels }) },
      });
    return name;
  }

  function priorityOf({ template: { priorityClass } }: Herd): string | undefined {
    if (!priorityClass || priorityClass.name.startsWith("system-")) return priorityClass?.name;
    const { value, preemptionPolicy } = inventory.priorities.get(priorityClass.name) ?? priorityClass;
    if (value === undefined) inventory.note("a priority class is not in the dump, and is left out");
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
  function daemonAffinity({ namespace, name, pods }: Herd): EssentialSpec["affinity"] {
    const used = new Set(pods.flatMap(({ node }) => groupOf.get(node ?? "") ?? []));
    const unused = groups.filter(({ id, nodes }) => nodes.length > 0 && !used.has(id)).map(({ id }) => id);
    if (inventory.controllers.has(`DaemonSet/${namespace}/${name}`) || unused.length === 0) return undefined;
    inventory.note("a DaemonSet is not in the dump, and is kept to the groups where its pods run");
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
    herd: Herd,
    namespace: string,
    name: string,
  ): { volumes: object[]; templates: object[] } {
    const [volumes, templates] = [new Map<string, object>(), new Map<string, object>()];
    const users = new Map<string, { renamed: string; nodes: (string | undefined)[] }>();
    for (const pod of herd.pods) {
      for (const { volume: written, claim } of pod.claims) {
        const volume = names.of("volume", written);
        const isOwn = herd.kind === "StatefulSet" && claim === `${written}-${pod.name}`;
        const renamed = isOwn ? `${volume}-${name}-${pod.name.split("-").at(-1)}` : names.of("claim", claim);
        if (isOwn) templates.set(volume, { metadata: { name: volume }, spec: claimSpec });
        else volumes.set(volume, { name: volume, persistentVolumeClaim: { claimName: renamed } });
        if (!users.get(claim)?.nodes.push(pod.node)) users.set(claim, { renamed, nodes: [pod.node] });
      }
    }
    for (const [claim, { renamed, nodes }] of users)
      boundPair(namespace, renamed, zonesOf(inventory, `${herd.namespace}/${claim}`, nodes)).forEach(add);
    return { volumes: [...volumes.values()], templates: [...templates.values()] };
  }

  for (const herd of merged(herds, selected.pod)) {
    const { kind, template, pods } = herd;
    const namespace = namespaceOf(herd.namespace);
    const base = names.of("workload", herd.name).replaceAll(".", "-").slice(0, 48).replace(/-+$/, "");
    let name = base;
    for (
      let count = objects.size;
      ["Pod", "Deployment", "StatefulSet", "DaemonSet"].some((other) =>
        objects.has(idOf(other, namespace, name)),
      );
      count++
    )
      name = `${base}-${count}`;
    const renamed = renameSpec(template.spec, names);
    const storage = storageOf(herd, namespace, name);
    const volumes = [...(renamed.volumes ?? []), ...storage.volumes];
    const spec = {
      ...renamed,
      affinity: (kind === "DaemonSet" ? daemonAffinity(herd) : undefined) ?? renamed.affinity,
      volumes: volumes.length > 0 ? volumes : undefined,
      priorityClassName: priorityOf(herd),
      terminationGracePeriodSeconds: 0,
    };
    const allowed = `${keys.safeToEvict}-local-volumes`;
    const annotations = Object.entries(template.annotations).map(([key, text]) => [
      key,
      key === allowed
        ? text
            .split(",")
            .map((volume) => names.of("volume", volume))
            .join(",")
        : text,
    ]);
    const matchLabels = { [ownLabel]: name };
    const podMetadata = {
      labels: { ...names.labels(template.labels), ...matchLabels },
      annotations: annotations.length > 0 ? (Object.fromEntries(annotations) as StringMap) : undefined,
    };
    const wave = { [keys.wave]: String(waveOf(herd)) };
    if (kind === "Pod") {
      add({
        apiVersion: "v1",
        kind,
        metadata: { name, namespace, ...podMetadata, annotations: { ...podMetadata.annotations, ...wave } },
        spec,
      });
      continue;
    }
    const counted = kind === "DaemonSet" ? {} : { replicas: pods.length };
    const stateful =
      kind === "StatefulSet"
        ? { serviceName: name, podManagementPolicy: "Parallel", volumeClaimTemplates: storage.templates }
        : {};
    add({
      apiVersion: "apps/v1",
      kind,
      metadata: { name, namespace, annotations: wave },
      spec: { ...counted, ...stateful, selector: { matchLabels }, template: { metadata: podMetadata, spec } },
    });
  }

  for (const { metadata, spec } of inventory.budgets.values()) {
    const { minAvailable, maxUnavailable, unhealthyPodEvictionPolicy } = spec;
    add({
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: {
        name: names.of("budget", metadata.name),
        namespace: namespaceOf(metadata.namespace ?? "default"),
      },
      spec: {
        minAvailable,
        maxUnavailable,
        unhealthyPodEvictionPolicy,
        selector: renameSelector(spec.selector, names, () => {}),
      },
    });
  }
  const rank = ({ kind, metadata }: KubeObject): number =>
    Number(metadata.annotations?.[keys.wave] ?? 0) * 100 + kindOrder.indexOf(kind);
  return [...objects.values()].sort((a, b) => rank(a) - rank(b));
}
