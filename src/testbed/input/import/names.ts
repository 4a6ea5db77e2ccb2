import type { StringMap } from "../../../kube/node.js";
import type { Requirement } from "../../../kube/pod.js";

/** Gives each name in a dump the one that it has in the output: itself, or under --anonymise the same stand-in each time. */
export interface Names {
  of(kind: "workload" | "group" | "claim" | "volume" | "priority" | "budget", name: string): string;
  namespace(name: string): string;
  key(key: string): string;
  value(key: string, value: string): string;
  labels(labels: StringMap): StringMap;
  requirement(requirement: Requirement): Requirement;
  resources(amounts: StringMap): StringMap;
}

// Keys and values that are the same in everyone's cluster.
const publicValues =
  /^((topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)|topology\.[a-z.]+\/zone|(node|beta)\.kubernetes\.io\/instance-type|(beta\.)?kubernetes\.io\/(os|arch)|kwok\.x-k8s\.io\/node|kwok-partition)$/;
const publicKeys =
  /^(kubernetes\.io\/(hostname|metadata\.name)|node-role\.kubernetes\.io\/(control-plane|master)|pod-template-hash|controller-revision-hash|CriticalAddonsOnly|kwok-provider|kwok-grpc-provider\/.*|(nvidia|amd)\.com\/gpu)$/;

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
  const key = (name: string): string =>
    publicKeys.test(name) || publicValues.test(name) ? name : of("key", name);
  function value(forKey: string, text: string): string {
    if (forKey === "kubernetes.io/metadata.name") return namespace(text);
    // Short numbers stay, since Gt and Lt compare them.
    return publicValues.test(forKey) ||
      forKey.startsWith("kwok-grpc-provider/") ||
      /^(true|false|\d{0,4})$/.test(text)
      ? text
      : of("value", text);
  }
  const resource = (name: string): string =>
    !isAnonymous || !name.includes("/") || publicKeys.test(name)
      ? name
      : `example.com/${of("resource", name)}`;
  return {
    of,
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
