import { InputError } from "../../../base/errors.js";
import { keys } from "../../../cloud/config/keys.js";

export const queryNames = ["replicas", "cpu", "nodes", "targets", "total"] as const;
export type QueryName = (typeof queryNames)[number];

export interface QueryOptions {
  /** Label matchers for every series, such as `cluster="prod"`. */
  selector?: string;
  /** Each is `NAME=PROMQL`, in place of the query of that name. */
  query?: string[];
}

/** As kube-state-metrics writes a node's label. */
export const seriesLabelOf = (key: string): string =>
  `label_${key
    .replace(/[^a-zA-Z0-9_]/g, "_")
    .replace(/([a-z0-9])([A-Z])/g, "$1_$2")
    .toLowerCase()}`;

/** They keep `cluster`, so that two clusters are not taken for one, and take the `max` of an exporter and its twin. */
function standardQueries(selector: string, poolKeys: string[], step: number): Record<QueryName, string> {
  function series(name: string, ...matchers: string[]): string {
    const all = [...matchers, selector].filter(Boolean);
    return all.length > 0 ? `${name}{${all.join(",")}}` : name;
  }
  const realNodes = 'node!~"fargate-.*|virtual-(kubelet|node).*"';
  const kinds = [...poolKeys, keys.zone, keys.instanceType].map(seriesLabelOf).join(",");
  const [pod, window] = ["cluster,namespace,pod", `[${Math.max(120, step)}s]`];
  // A pod that has just ended still has a part in the rate.
  const owners = (kind: string): string =>
    `max_over_time(${series("kube_pod_owner", `owner_kind="${kind}"`)}${window})`;
  const workloads = [
    `label_replace(${owners("ReplicaSet")},"deployment","$1","owner_name","(.+)-[^-]+")`,
    `label_replace(${owners("StatefulSet")},"statefulset","$1","owner_name","(.+)")`,
  ].join(" or ");
  // Without honor_labels, a scrape puts its own namespace in place of the series'.
  const where = "cluster,namespace,exported_namespace";
  const usage = series("container_cpu_usage_seconds_total", 'container!=""', 'container!="POD"');
  return {
    replicas: `max by (${where},deployment) (${series("kube_deployment_spec_replicas")}) or max by (${where},statefulset) (${series("kube_statefulset_replicas")})`,
    cpu: `sum by (cluster,namespace,deployment,statefulset) (max by (${pod},container) (rate(${usage}${window})) * on (${pod}) group_left (deployment,statefulset) max by (${pod},deployment,statefulset) (${workloads}))`,
    nodes: `count by (cluster,${kinds}) (max by (cluster,node,${kinds}) (${series("kube_node_labels", realNodes)}))`,
    targets: `max by (cluster,node_group) (${series("cluster_autoscaler_node_group_target_count")})`,
    total: `count by (cluster) (max by (cluster,node) (${series("kube_node_info", realNodes)}))`,
  };
}

/** `poolKeys` are the node labels that may name a pool. */
export function queriesOf(
  { selector = "", query = [] }: QueryOptions,
  poolKeys: string[],
  step: number,
): Record<QueryName, string> {
  const matchers = selector.trim().replace(/^\{(.*)\}$/s, "$1");
  if (!/^(\s*\w+\s*(=|!=|=~|!~)\s*"([^"\\]|\\.)*"\s*(,|$))*$/.test(matchers))
    throw new InputError(
      `--selector ${selector}: write label matchers, with their quotes: 'cluster="prod"'.`,
    );
  const queries = standardQueries(matchers, poolKeys, step);
  for (const text of query) {
    const [, written, promQl = ""] = /^(\w+)=(.*\S.*)$/s.exec(text) ?? [];
    const name = queryNames.find((each) => each === written);
    if (!name)
      throw new InputError(`--query ${text}: write NAME=PROMQL, with one of ${queryNames.join(", ")}.`);
    queries[name] = promQl;
  }
  return queries;
}
