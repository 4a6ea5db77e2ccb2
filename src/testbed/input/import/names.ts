import { roleOfFlag } from "../../../autoscaler/flag-roles.js";
import { keys } from "../../../cloud/config/keys.js";
import { namesZone } from "../../../cloud/config/zones.js";
import type { StringMap } from "../../../kube/node.js";
import { conditionTaint } from "../../../kube/node.js";
import { isControllerLabel } from "../../../kube/pod.js";
import type { Requirement } from "../../../kube/selector.js";
import { clouds } from "../clouds/clouds.js";
import { capacityTypeLabels } from "../prices/price-list.js";
import type { Subject } from "./notes.js";

/** Maps a dump's names to the output's. A name stays, or under --anonymise gets the same stand-in each time. */
export interface Names {
  readonly isAnonymous: boolean;
  of(
    kind: "workload" | "group" | "node" | "claim" | "volume" | "priority" | "budget" | "metric",
    name: string,
  ): string;
  kind(kind: string): string;
  subject(subject: Subject): string;
  namespace(name: string): string;
  key(key: string): string;
  value(key: string, value: string): string;
  labels(labels: StringMap): StringMap;
  requirement(requirement: Requirement): Requirement;
  resource(name: string): string;
  resources(amounts: StringMap): StringMap;
}

// Names that are the same in every cluster stay. A company can have its own zones and types, so their values are checked too.
const isZoneKey = (key: string): boolean =>
  /^(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$/.test(key) ||
  clouds.some(({ zoneLabels }) => zoneLabels?.includes(key));
const isPublicZone = (text: string): boolean =>
  /^[a-z]$/.test(text) || clouds.some(({ zoneNames }) => zoneNames?.test(text));
const typeKey = /^(node|beta)\.kubernetes\.io\/instance-type$/;
const isPublicType = (text: string): boolean =>
  /^\d+cpu-\d+Gi(-\d+gpu)?$/.test(text) || clouds.some(({ instanceTypes }) => instanceTypes?.test(text));
const publicValues =
  /^((beta\.)?kubernetes\.io\/(os|arch)|kwok\.x-k8s\.io\/node|kwok-partition|kwok-grpc-provider\/.*)$/;
const publicKeys =
  /^(kubernetes\.io\/(hostname|metadata\.name)|node-role\.kubernetes\.io\/(control-plane|master)|CriticalAddonsOnly|kwok-provider|(nvidia|amd)\.com\/gpu)$/;
/** `advise` must still see that a pod selects a family of types. */
const familyKeys =
  /^(cloud\.google\.com\/machine|(eks\.amazonaws\.com|karpenter\.k8s\.aws)\/instance|karpenter\.azure\.com\/sku)-[a-z-]+$/;
const publicKinds =
  /^([a-z ]+|written \w+|Pod|Node|Namespace|Deployment|CustomController|Rollout|(Stateful|Daemon|Replica)Set|(Cron)?Job|ConfigMap|Service|Ingress|PersistentVolume(Claim)?|PriorityClass|PodDisruptionBudget|HorizontalPodAutoscaler|Resource(Slice|Quota)|CSINode)$/;

const standInKinds: Partial<Record<string, string>> = {
  Node: "node",
  group: "group",
  pool: "group",
  PriorityClass: "priority",
  PersistentVolumeClaim: "claim",
  PodDisruptionBudget: "budget",
};

/** Rules name a node by its hostname, and the model by its name. `nodeNames` has the name for each hostname. */
export function createNames(isAnonymous: boolean, nodeNames = new Map<string, string>()): Names {
  const byKind = new Map<string, Map<string, string>>();
  function of(kind: string, name: string): string {
    if (!isAnonymous) return name;
    const known = byKind.get(kind) ?? new Map<string, string>();
    byKind.set(kind, known.set(name, known.get(name) ?? `${kind}-${known.size + 1}`));
    return known.get(name) ?? name;
  }
  const namespace = (name: string): string =>
    /^(default|kube-system)$/.test(name) ? name : of("namespace", name);
  const isPublic = (name: string): boolean =>
    isZoneKey(name) ||
    isControllerLabel(name) ||
    capacityTypeLabels.has(name) ||
    [publicKeys, familyKeys, publicValues, typeKey, conditionTaint].some((pattern) => pattern.test(name));
  const key = (name: string): string =>
    isPublic(name) ? name : of(namesZone.test(name) ? "zone-key" : "key", name);
  function value(forKey: string, text: string): string {
    if (forKey === "kubernetes.io/metadata.name") return namespace(text);
    if (forKey === keys.hostname) return of("node", nodeNames.get(text) ?? text);
    // Short numbers stay, since Gt and Lt compare them.
    if (publicValues.test(forKey) || /^(true|false|\d{0,4})$/.test(text)) return text;
    // A label that repeats the zone must go on doing so, as the provider finds such labels by their value.
    if (isZoneKey(forKey) || namesZone.test(forKey)) return isPublicZone(text) ? text : of("zone", text);
    if (text.length > 1 && isPublicZone(text)) return text;
    if (typeKey.test(forKey)) return isPublicType(text) ? text : of("type", text);
    if (!capacityTypeLabels.has(forKey)) return of("value", text);
    // The price goes by this word.
    return /^(spot|preemptible|on[-_]?demand|normal|regular|standard)$/i.test(text)
      ? text
      : of(/spot|preempt/i.test(text) ? "spot" : "value", text);
  }
  function subject({ kind, namespace: own, name }: Subject): string {
    if (kind === "label" || kind === "taint") return key(name);
    if (kind === "flag") return `--${roleOfFlag(name) === "unknown" ? of("flag", name) : name}`;
    // These subjects are numbers, or made of stand-ins already.
    if (kind === "priority" || kind === "price of" || kind.startsWith("written ")) return name;
    return (own ? `${namespace(own)}/` : "") + of(standInKinds[kind] ?? "workload", name);
  }
  const resource = (name: string): string =>
    !isAnonymous || !name.includes("/") || publicKeys.test(name)
      ? name
      : `example.com/${of("resource", name)}`;
  return {
    isAnonymous,
    of,
    kind: (kind) => (publicKinds.test(kind) ? kind.replace(/^written /, "") : of("kind", kind)),
    subject,
    namespace,
    key,
    value,
    labels: (labels) =>
      Object.fromEntries(Object.entries(labels).map(([name, text]) => [key(name), value(name, text)])),
    requirement: (each) => ({
      key: key(each.key),
      operator: each.operator,
      values: each.values?.map((text) => value(each.key, text)),
    }),
    resource,
    resources: (amounts) =>
      Object.fromEntries(Object.entries(amounts).map(([name, amount]) => [resource(name), amount])),
  };
}
