import { sumOf } from "../../../base/sum.js";
import { keys } from "../../../cloud/config/keys.js";
import type { Machine } from "./machines.js";
import type { ImportedGroup } from "./groups.js";
import type { Prices } from "./prices.js";
import { asComment, toText } from "./text.js";

export const groupLabel = "kwok-grpc-provider/group";

export const isMixed = ({ machines: [first, second] }: ImportedGroup): boolean =>
  second !== undefined || (first?.zones.size ?? 0) > 1;

type Described = Pick<Machine, "labels" | "allocatable"> & { name: string; capacity?: Machine["capacity"] };

function templateOf(
  { id, cloudName, nodes, min, max, taints }: ImportedGroup,
  { name, labels, allocatable, capacity }: Described,
  index = 0,
): object {
  const sizes = {
    [keys.min]: String(min),
    [keys.max]: String(max),
    [keys.desired]: String(nodes.length),
    [keys.cloudName]: cloudName && cloudName !== id ? cloudName : undefined,
  };
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, labels: { [groupLabel]: id, ...labels }, annotations: index === 0 ? sizes : undefined },
    spec: taints.length > 0 ? { taints } : undefined,
    status: { capacity, allocatable },
  };
}

function behaviourOf(group: ImportedGroup, prices: Prices): object {
  const { machines, nodes, min, max } = group;
  const topUp = nodes.length < min || nodes.length > max ? false : undefined;
  if (!isMixed(group)) return { pricePerHour: machines[0] && prices.of(machines[0]), topUp };
  const offerings = machines.map((machine) => {
    const counts = [...machine.zones].map(([zone, { length }]) => [zone, length] as const);
    const hasZones = !machine.zones.has("");
    return {
      template: machine.name,
      zones: hasZones ? [...machine.zones.keys()] : undefined,
      pricePerHour: prices.of(machine),
      capacity: machine.isOdd ? sumOf(counts, ([, count]) => count) || undefined : undefined,
      desired: hasZones ? Object.fromEntries(counts.filter(([, count]) => count > 0)) : counts[0]?.[1],
    };
  });
  return { offerings, topUp };
}

function toFillIn(group: ImportedGroup, others: ImportedGroup[]): string {
  const { count = 0, type, zone } = group.earlier ?? {};
  const known = others[0]?.machines[0]?.labels ?? {};
  const labels = {
    "kubernetes.io/os": "linux",
    ...Object.fromEntries(
      ["kubernetes.io/arch", keys.instanceType, keys.zone]
        .filter((key) => key in known)
        .map((key) => [key, { [keys.instanceType]: type, [keys.zone]: zone }[key] ?? "FILL IN"]),
    ),
  };
  const allocatable = { cpu: "FILL IN", memory: "FILL IN", pods: "110" };
  const template = templateOf(group, { name: group.id, labels, allocatable }) as {
    metadata: { annotations: Record<string, string> };
  };
  // Otherwise it starts at its minimum.
  if (count > group.min) template.metadata.annotations[keys.desired] = String(Math.min(count, group.max));
  else delete template.metadata.annotations[keys.desired];
  return `\n## The group ${group.id} has no node. Fill it in, add its taints and the labels that pods select, and take away one "# " from each line.\n${asComment(`---\n${toText(template)}`)}`;
}

/** The provider's config and templates. */
export function groupsText(groups: ImportedGroup[], prices: Prices): string {
  const shaped = groups.filter(({ machines }) => machines.length > 0);
  const config = {
    apiVersion: "v1alpha1",
    readNodesFrom: "configmap",
    nodegroups: { fromNodeLabelKey: groupLabel },
    nodes: { skipTaint: true },
    simulation: { groups: Object.fromEntries(shaped.map((group) => [group.id, behaviourOf(group, prices)])) },
  };
  const templates = shaped.flatMap((group) =>
    group.machines.map((machine, index) => toText(templateOf(group, machine, index))),
  );
  return [
    asComment("A row that you edit in prices.csv goes over the pricePerHour here."),
    [toText(config, 5), ...templates].join("---\n"),
    ...groups.filter(({ machines }) => machines.length === 0).map((group) => toFillIn(group, shaped)),
  ].join("");
}
