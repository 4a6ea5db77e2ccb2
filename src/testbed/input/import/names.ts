import { roleOfFlag } from "../../../autoscaler/flag-roles.js";
import { namesZone } from "../../../cloud/config/zones.js";
import type { StringMap } from "../../../kube/node.js";
import { conditionTaint } from "../../../kube/node.js";
import type { Requirement } from "../../../kube/selector.js";
import { capacityKey } from "../prices/price-list.js";
import type { Subject } from "./notes.js";

/** Gives each name in a dump the one that it has in the output: itself, or under --anonymise the same stand-in each time. */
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
  resources(amounts: StringMap): StringMap;
}

// What is the same in everyone's cluster. A company can name its own zones and types, so those go by their look.
const zoneKey =
  /^((topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)|topology\.(gke\.io|ebs\.csi\.aws\.com|disk\.csi\.azure\.com)\/zone)$/;
const cloudZone =
  /^([a-z]|([a-z]{2}|europe|asia|australia|(north|south)america|africa)(-gov)?-(north|south|east|west|central)+-?\d+-?[a-z]?|(north|south|east|west|central)+(us|europe|asia)\d?(-\d)?)$/;
const typeKey = /^(node|beta)\.kubernetes\.io\/instance-type$/;
const cloudType =
  /^([a-z]{1,3}\d[a-z]{0,4}(-flex)?\.(nano|micro|small|medium|metal|\d*x?large)|[a-z]\d[a-z]?-(standard|high[a-z]{3}|custom|micro|small|medium)(-\d+g?)*|Standard_[A-Z]+\d\w*|\d+cpu-\d+Gi(-\d+gpu)?)$/;
const publicValues =
  /^((beta\.)?kubernetes\.io\/(os|arch)|kwok\.x-k8s\.io\/node|kwok-partition|kwok-grpc-provider\/.*)$/;
const publicKeys =
  /^(kubernetes\.io\/(hostname|metadata\.name)|node-role\.kubernetes\.io\/(control-plane|master)|pod-template-hash|controller-revision-hash|CriticalAddonsOnly|kwok-provider|(nvidia|amd)\.com\/gpu)$/;
const publicKinds =
  /^([a-z ]+|written \w+|Pod|Node|Namespace|Deployment|(Stateful|Daemon|Replica)Set|(Cron)?Job|ConfigMap|Service|Ingress|PersistentVolume(Claim)?|PriorityClass|PodDisruptionBudget|HorizontalPodAutoscaler|Resource(Slice|Quota)|CSINode)$/;

const standInKinds: Partial<Record<string, string>> = {
  Node: "node",
  group: "group",
  pool: "group",
  PriorityClass: "priority",
  PersistentVolumeClaim: "claim",
  PodDisruptionBudget: "budget",
};

export function createNames(isAnonymous: boolean): Names {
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
    [publicKeys, publicValues, zoneKey, typeKey, capacityKey, conditionTaint].some((pattern) =>
      pattern.test(name),
    );
  const key = (name: string): string =>
    isPublic(name) ? name : of(namesZone.test(name) ? "zone-key" : "key", name);
  function value(forKey: string, text: string): string {
    if (forKey === "kubernetes.io/metadata.name") return namespace(text);
    // Short numbers stay, since Gt and Lt compare them.
    if (publicValues.test(forKey) || /^(true|false|\d{0,4})$/.test(text)) return text;
    // A label that repeats the zone must go on doing so, as the provider goes by that.
    if (zoneKey.test(forKey) || namesZone.test(forKey)) return cloudZone.test(text) ? text : of("zone", text);
    if (text.length > 1 && cloudZone.test(text)) return text;
    if (typeKey.test(forKey)) return cloudType.test(text) ? text : of("type", text);
    if (!capacityKey.test(forKey)) return of("value", text);
    // The price goes by this word.
    return /^(spot|preemptible|on[-_]?demand|normal|regular|standard)$/i.test(text)
      ? text
      : of(/spot|preempt/i.test(text) ? "spot" : "value", text);
  }
  function subject({ kind, namespace: own, name }: Subject): string {
    if (kind === "label" || kind === "taint") return key(name);
    if (kind === "flag") return `--${roleOfFlag(name) === "unknown" ? of("flag", name) : name}`;
    // These are numbers, or made of stand-ins already.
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
    resources: (amounts) =>
      Object.fromEntries(Object.entries(amounts).map(([name, amount]) => [resource(name), amount])),
  };
}
