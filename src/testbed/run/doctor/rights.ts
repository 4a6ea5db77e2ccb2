import type { V1ResourceAttributes } from "@kubernetes/client-node";
import type { Config } from "../../../cloud/config/config.js";
import { makesCsiNodes } from "../../../cloud/config/equipment.js";
import type { ProviderLocation } from "../../../cloud/provider/installation.js";
import { csiNodeVerbs, withoutCsiNode } from "../../../cloud/state/csi-nodes.js";
import { stateRef } from "../../../cloud/state/store.js";
import type { KubeClient } from "../../../kube/client.js";
import { loadApi } from "../../../kube/library.js";
import type { Finding } from "./finding.js";

/** Checks a service account's rights or, without one, the caller's own. */
export async function checkRights(
  client: KubeClient,
  { namespace, owner, program }: ProviderLocation,
  configMaps: string[],
  config: Config | undefined,
  account: string | undefined = program?.serviceAccount,
): Promise<Finding[]> {
  const state = { resource: "configmaps", ...stateRef(namespace, owner) };
  const rights: V1ResourceAttributes[] = [
    ...["get", "list", "watch", "create", "patch", "delete"].map((verb) => ({ verb, resource: "nodes" })),
    { verb: "patch", resource: "nodes", subresource: "status" },
    ...configMaps.map((name) => ({ verb: "get", resource: "configmaps", namespace, name })),
    ...["get", "create", "patch"].map((verb) => ({ verb, ...state })),
    { verb: "create", resource: "events", namespace },
  ];
  const equipment = config?.groups.map((group) => group.equipment) ?? [];
  if (equipment.some(({ slices }) => slices.length > 0))
    rights.push({ verb: "create", group: "resource.k8s.io", resource: "resourceslices" });
  if (!config || makesCsiNodes(config.groups))
    rights.push(...csiNodeVerbs.map((verb) => ({ verb, group: "storage.k8s.io", resource: "csinodes" })));
  if (config?.groups.some(({ behaviour }) => behaviour.interruption?.drain))
    rights.push(
      { verb: "list", resource: "pods" },
      { verb: "create", resource: "pods", subresource: "eviction" },
    );
  const home = program?.namespace ?? namespace;
  const groups = ["system:authenticated", "system:serviceaccounts", `system:serviceaccounts:${home}`];
  const subject = account ? { user: `system:serviceaccount:${home}:${account}`, groups } : undefined;
  const api = await loadApi(client, "AuthorizationV1Api");
  const missing: string[] = [];
  for (const right of rights) {
    const body = { spec: { ...subject, resourceAttributes: right } };
    const { status } = await (subject
      ? api.createSubjectAccessReview({ body })
      : api.createSelfSubjectAccessReview({ body }));
    if (!status?.allowed)
      missing.push(
        `${right.verb} ${[right.resource, right.subresource, right.name].filter(Boolean).join("/")}`,
      );
  }
  if (missing.length === 0) return [];
  const consequence = missing.some((right) => right.endsWith(" csinodes"))
    ? ` Its nodes may then lack a CSINode, and ${withoutCsiNode}.`
    : "";
  return [
    {
      check: "missing-rbac",
      problem: `${subject?.user ?? "This kubeconfig's user"} may not: ${missing.join(", ")}.${consequence}`,
      fix: `Grant these: configmaps and events in a Role in ${namespace}, the rest in a ClusterRole. With the chart, run helm upgrade and check existingConfigMaps and extraRights.`,
    },
  ];
}
