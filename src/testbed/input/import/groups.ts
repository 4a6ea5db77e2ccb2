import { InputError } from "../../../base/errors.js";
import { parseAmounts } from "../../../base/quantity.js";
import { keys } from "../../../cloud/config/keys.js";
import { toTemplate } from "../../../cloud/config/template.js";
import type { Template } from "../../../cloud/config/template.js";
import type { KubeNode, StringMap } from "../../../kube/node.js";
import type { Inventory } from "./inventory.js";
import type { Names } from "./names.js";

export const groupLabel = "kwok-grpc-provider/group";

/** Where EKS, eksctl, GKE, AKS, kops, Cluster API and kwok name a node's pool. */
export const poolKeys = [
  "eks.amazonaws.com/nodegroup",
  "alpha.eksctl.io/nodegroup-name",
  "cloud.google.com/gke-nodepool",
  "kubernetes.azure.com/agentpool",
  "agentpool",
  "kops.k8s.io/instancegroup",
  "cluster.x-k8s.io/deployment-name",
  "cluster.x-k8s.io/owner-name",
  keys.group,
];

export interface ImportedGroup {
  id: string;
  /** Undefined for nodes that no autoscaler manages. */
  pool: string | undefined;
  /** The names that the cluster's autoscaler knows its pool by. */
  cloudNames: string[];
  labels: StringMap;
  template: Template;
  nodes: string[];
  min: number;
  max: number;
  pricePerHour: number | undefined;
}

const alwaysKept =
  /^(topology\.kubernetes\.io\/(zone|region)|node\.kubernetes\.io\/instance-type|kubernetes\.io\/(os|arch))$/;
const ours = /^(kwok-grpc-provider\/|kwok\.x-k8s\.io\/node$)/;

function poolOf(
  { metadata: { labels = {}, annotations = {} } }: KubeNode,
  groupBy: string | undefined,
): string | undefined {
  const key = (groupBy ? [groupBy] : poolKeys).find((each) => labels[each] || annotations[each]);
  const name = key && (labels[key] || annotations[key]);
  const owner =
    key === "cluster.x-k8s.io/owner-name" ? annotations["cluster.x-k8s.io/owner-kind"] : undefined;
  if (owner?.endsWith("ControlPlane")) return undefined;
  // A MachineSet is named after its MachineDeployment.
  return owner === "MachineSet" ? name?.replace(/-[a-z0-9]+$/, "") : name;
}

/** Machines of one type differ a little in memory and disk. */
function isSameShape(a: Template, b: Template): boolean {
  const [left, right] = [parseAmounts(a.status.allocatable), parseAmounts(b.status.allocatable)];
  return [...new Set([...left.keys(), ...right.keys()])].every((name) => {
    const [x, y] = [left.get(name) ?? 0, right.get(name) ?? 0];
    return Math.abs(x - y) <= (/memory|storage/.test(name) ? 0.02 * x : 0);
  });
}

/** A cloud's name for a group holds its pool's between separators. Of several pools that fit, it is the longest. */
function poolNamed(cloudName: string, pools: string[]): string | undefined {
  const words = (text: string): string => `-${text.toLowerCase().replace(/[^a-z0-9]+/g, "-")}-`;
  const last = words(cloudName.split("/").at(-1) ?? "");
  return pools.filter((pool) => last.includes(words(pool))).sort((a, b) => b.length - a.length)[0];
}

/** Splits a pool's limits over its groups, so that today's sizes lie within them and they add up. */
function shareLimits(groups: ImportedGroup[], { min, max }: { min: number; max: number }): void {
  const size = groups.reduce((sum, { nodes }) => sum + nodes.length, 0);
  let [floor, room] = [Math.min(min, size), Math.max(0, max - size)];
  for (const [index, group] of groups.toSorted((a, b) => a.nodes.length - b.nodes.length).entries()) {
    const left = groups.length - index;
    const extra = Math.floor(room / left);
    group.min = Math.min(group.nodes.length, Math.floor(floor / left));
    group.max = group.nodes.length + extra;
    [floor, room] = [floor - group.min, room - extra];
  }
}

function nameGroups(byPool: Map<string | undefined, ImportedGroup[]>, names: Names): void {
  const taken = new Set<string>();
  for (const [pool, groups] of byPool) {
    for (const group of groups) {
      const parts = [keys.zone, "node.kubernetes.io/instance-type"]
        .filter((key) => groups.some(({ labels }) => labels[key] !== group.labels[key]))
        .map((key) => group.labels[key]);
      const base =
        [pool === undefined ? "fixed" : names.of("group", pool), ...parts]
          .filter(Boolean)
          .join("-")
          .replace(/[^-\w.]+/g, "-")
          .slice(0, 58)
          .replace(/^[\W_]+|[\W_]+$/g, "") || "group";
      group.id = base;
      for (let count = 2; taken.has(group.id); count++) group.id = `${base}-${count}`;
      taken.add(group.id);
    }
  }
}

/** One group per pool, zone and shape, at today's size. `selectedKeys` are the node labels that pods go by. */
export function importGroups(
  inventory: Inventory,
  selectedKeys: Set<string>,
  groupBy: string | undefined,
  names: Names,
): ImportedGroup[] {
  const { note, autoscaler } = inventory;
  const byPool = new Map<string | undefined, ImportedGroup[]>();
  const byKey = new Map<string, ImportedGroup[]>();
  function place(node: KubeNode, pool: string | undefined): ImportedGroup {
    const whole = toTemplate(node);
    const template = { ...whole, taints: whole.taints.filter(({ key }) => key !== keys.providerTaint) };
    const zone = template.labels[keys.oldZone];
    const kept = Object.entries({ ...(zone && { [keys.zone]: zone }), ...template.labels }).filter(
      ([key]) => !ours.test(key) && (selectedKeys.has(key) || alwaysKept.test(key)),
    );
    const key = JSON.stringify([pool, kept.sort(([a], [b]) => a.localeCompare(b)), template.taints]);
    const alike = byKey.get(key) ?? [];
    const known = alike.find((group) => isSameShape(group.template, template));
    if (known) return known;
    const pricePerHour = Number(node.metadata.annotations?.[keys.price]) || undefined;
    const group = {
      id: "",
      pool,
      cloudNames: [],
      labels: Object.fromEntries(kept),
      template,
      nodes: [],
      min: 0,
      max: 0,
      pricePerHour,
    };
    byKey.set(key, [...alike, group]);
    if (!byPool.get(pool)?.push(group)) byPool.set(pool, [group]);
    return group;
  }
  for (const node of inventory.nodes.values())
    place(node, poolOf(node, groupBy)).nodes.push(node.metadata.name);
  if (inventory.nodes.size === 0)
    throw new InputError("The dump holds no Node. Add them: kubectl get nodes,pods -A -o json");
  if (byPool.size === 1 && byPool.has(undefined)) {
    const labels = Object.keys([...inventory.nodes.values()][0]?.metadata.labels ?? {});
    throw new InputError(
      `No node has ${groupBy ? `the label "${groupBy}"` : "a label that is known to name a pool"}. Pass --group-by with one that does; the first node has ${labels.slice(0, 30).join(", ")}.`,
    );
  }
  for (const [id, node] of inventory.templates) {
    const pool = poolOf(node, groupBy) ?? id.split("/").at(-1);
    if (!byPool.has(pool)) place(node, pool);
  }

  const pools = [...byPool.keys()].filter((pool) => pool !== undefined);
  const matches = [...autoscaler.limits].map(([name, limits]) => ({
    name,
    limits,
    pool: poolNamed(name, pools),
  }));
  for (const { pool } of matches)
    if (pool === undefined)
      note(
        "a group of the autoscaler's has no node to take its shape from, and is left out; /snapshotz has its template",
      );
  for (const [pool, groups] of byPool) {
    const own = matches.filter((match) => pool !== undefined && match.pool === pool);
    const size = groups.reduce((sum, { nodes }) => sum + nodes.length, 0);
    const total = (key: "min" | "max"): number => own.reduce((sum, { limits }) => sum + limits[key], 0);
    // A pool that a known autoscaler does not list is not scaled by it.
    const isFixed =
      pool === undefined || (own.length === 0 && matches.some((match) => match.pool !== undefined));
    if (isFixed) note("a pool that the autoscaler does not manage is kept at its size");
    else if (own.length === 0) note("a pool's limits are guessed: from 0 to twice its size and 10 more");
    shareLimits(
      groups,
      isFixed
        ? { min: size, max: size }
        : own.length > 0
          ? { min: total("min"), max: total("max") }
          : { min: 0, max: 2 * size + 10 },
    );
    for (const group of groups)
      group.cloudNames = own.length > 0 ? own.map(({ name }) => name) : [pool ?? ""];
  }
  nameGroups(byPool, names);
  return [...byPool.values()].flat();
}

export function groupTemplate(
  { id, labels, template, nodes, min, max }: ImportedGroup,
  names: Names,
): object {
  const allocatable = Object.entries(template.status.allocatable).filter(([, amount]) => amount !== "0");
  const taints = template.taints.map(({ key, value, effect }) => ({
    key: names.key(key),
    value: value && names.value(key, value),
    effect,
  }));
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: {
      name: id,
      labels: { [groupLabel]: id, ...names.labels(labels) },
      annotations: { [keys.min]: String(min), [keys.max]: String(max), [keys.desired]: String(nodes.length) },
    },
    spec: taints.length > 0 ? { taints } : undefined,
    status: { allocatable: names.resources(Object.fromEntries(allocatable)) },
  };
}
