import { digestOf } from "../../../base/digest.js";
import type { Fields } from "../../../base/yaml.js";
import { keys } from "../../../cloud/config/keys.js";
import { parseNode, toTemplate } from "../../../cloud/config/template.js";
import { conditionsAt } from "../../../cloud/fleet/node-manifest.js";
import type { OwnerReference, StringMap } from "../../../kube/node.js";
import type { KubeObject } from "../../../kube/objects.js";
import { requiredTerms } from "../../../kube/pod.js";
import type { PodSpec } from "../../../kube/pod.js";
import { poolKinds } from "./pool.js";
import type { Pool, PoolRef } from "./pool.js";

export interface MemberOptions {
  partitions: string[];
  /** Added to every object and pod. */
  labels?: StringMap;
  /** The controller of every member that can have one. */
  owner?: OwnerReference;
}

interface Described<Spec> {
  metadata?: { name?: string; labels?: StringMap; annotations?: StringMap };
  spec: Spec;
}

interface ControllerSpec {
  template: Described<PodSpec>;
  replicas?: number;
  ordinals?: { start?: number };
  volumeClaimTemplates?: Described<Fields & { resources: { requests: { storage: string } } }>[];
}

export function poolLabels({ name, kind, namespace }: PoolRef): StringMap {
  return { [keys.pool]: name, [keys.poolKind]: kind, ...(namespace && { [keys.poolNamespace]: namespace }) };
}

function onFakeNodes({ metadata, spec }: Described<PodSpec>): PodSpec {
  const isFake = { key: keys.kwok, operator: "In", values: ["fake"] };
  // Terms are alternatives, so each needs the rule.
  const nodeSelectorTerms = requiredTerms(spec).map((term) => ({
    ...term,
    matchExpressions: [...(term.matchExpressions ?? []), isFake],
  }));
  const nodeAffinity = {
    ...spec.affinity?.nodeAffinity,
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms },
  };
  const tolerations = [keys.providerTaint, keys.kwok].map((key) => ({
    key,
    operator: "Exists",
    effect: "NoSchedule",
  }));
  return {
    // No kubelet would end the grace period in a cluster without kwok.
    ...(metadata?.annotations?.[keys.stopsIn] === undefined && { terminationGracePeriodSeconds: 0 }),
    ...spec,
    tolerations: [...(spec.tolerations ?? []), ...tolerations],
    affinity: { ...spec.affinity, nodeAffinity },
  };
}

function object(
  kind: string,
  name: string,
  labels: StringMap,
  from: Described<object>,
  namespace?: string,
  apiVersion = "v1",
): KubeObject {
  const metadata = {
    name,
    namespace,
    labels: { ...from.metadata?.labels, ...labels },
    annotations: { ...from.metadata?.annotations },
  };
  return { apiVersion, kind, metadata, spec: { ...from.spec } };
}

function stamped(member: KubeObject, alsoDependsOn?: unknown): KubeObject {
  const annotations = { ...member.metadata.annotations, [keys.digest]: digestOf([member, alsoDependsOn]) };
  return { ...member, metadata: { ...member.metadata, annotations } };
}

function restamped(member: KubeObject, alsoDependsOn: string): KubeObject {
  const { annotations } = member.metadata;
  const digest = digestOf([annotations?.[keys.digest], alsoDependsOn]);
  return {
    ...member,
    metadata: { ...member.metadata, annotations: { ...annotations, [keys.digest]: digest } },
  };
}

function nodes(pool: Pool, names: string[], { partitions, labels: extra }: MemberOptions): KubeObject[] {
  const template = toTemplate(parseNode(pool.template, pool.source));
  // Without a providerID or a group, no provider counts the node and no autoscaler removes it.
  const { [keys.group]: _group, ...annotations } = template.annotations;
  const taints = [
    ...template.taints.filter(({ key }) => key !== keys.kwok),
    { key: keys.kwok, value: "fake", effect: "NoSchedule" },
  ];
  const from = {
    metadata: { labels: template.labels, annotations: { ...annotations, [keys.kwok]: "fake" } },
    spec: { taints },
  };
  const status = { ...template.status, phase: "Running", conditions: conditionsAt(Date.now(), true) };
  return names.map((name, index) => {
    const own = {
      [keys.hostname]: name,
      [keys.kwok]: "fake",
      [keys.partition]: partitions[index % partitions.length] ?? "",
    };
    return {
      ...stamped(object("Node", name, { ...extra, ...poolLabels(pool), ...own }, from), template.status),
      status,
    };
  });
}

/** Claims are made here and not left to the StatefulSet, so that they go when the pool shrinks. */
function volumes(pool: Pool, set: string, spec: ControllerSpec, labels: StringMap): KubeObject[] {
  const { namespace, createPV } = pool;
  return (spec.volumeClaimTemplates ?? []).flatMap((claim) =>
    Array.from({ length: spec.replicas ?? 1 }, (_, replica) => {
      const name = `${claim.metadata?.name}-${set}-${replica + (spec.ordinals?.start ?? 0)}`;
      const { accessModes, storageClassName, volumeMode, resources } = claim.spec;
      const volume = {
        accessModes,
        storageClassName,
        volumeMode,
        capacity: resources.requests,
        claimRef: { namespace, name },
        hostPath: { path: "/kwok-fake" },
      };
      const members = [object("PersistentVolumeClaim", name, labels, claim, namespace)];
      if (createPV)
        members.unshift(object("PersistentVolume", `${namespace}.${name}`, labels, { spec: volume }));
      // A bound pair can only be replaced together.
      return members.map((member) => stamped(member, [createPV, claim]));
    }).flat(),
  );
}

function unownedMembers(pool: Pool, options: MemberOptions): KubeObject[] {
  const { apiVersion, kind } = poolKinds[pool.kind];
  const names = Array.from({ length: pool.count }, (_, index) => `${pool.name}-${index}`);
  if (kind === "Node") return nodes(pool, names, options);
  return names.flatMap((name) => {
    const matchLabels = { ...poolLabels(pool), [keys.poolMember]: name };
    const labels = { ...options.labels, ...matchLabels };
    if (kind === "Pod") {
      const pod = pool.template as unknown as Described<PodSpec>;
      // The autoscaler simulates pods as one only if their controller, labels and spec agree.
      const shared = { ...options.labels, ...poolLabels(pool) };
      return [stamped(object(kind, name, shared, { ...pod, spec: onFakeNodes(pod) }, pool.namespace))];
    }
    const { metadata, spec } = pool.template as unknown as Described<ControllerSpec>;
    const podMetadata = {
      ...spec.template.metadata,
      labels: { ...spec.template.metadata?.labels, ...labels },
    };
    // Members would fight over pods if they shared the template's selector. A Job makes its own.
    const own = {
      selector: kind === "Job" ? undefined : { matchLabels },
      template: { metadata: podMetadata, spec: onFakeNodes(spec.template) },
    };
    const member = stamped(
      object(kind, name, labels, { metadata, spec: { ...spec, ...own } }, pool.namespace, apiVersion),
    );
    return [...volumes(pool, name, spec, labels), member];
  });
}

/** Every object that the pool should consist of, each with a digest of what it was made from. */
export function membersOf(pool: Pool, options: MemberOptions): KubeObject[] {
  const { owner } = options;
  return unownedMembers(pool, options).map((member) =>
    owner && member.kind === poolKinds[pool.kind].kind
      ? restamped({ ...member, metadata: { ...member.metadata, ownerReferences: [owner] } }, owner.uid)
      : member,
  );
}
