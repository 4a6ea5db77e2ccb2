import { waitFor } from "../../../base/wait-for.js";
import { findInstallation } from "../../../cloud/provider/installation.js";
import { orMissing } from "../../../kube/api-error.js";
import { apply } from "../../../kube/apply.js";
import type { KubeClient } from "../../../kube/client.js";
import { isHeld } from "../../../kube/lease.js";
import type { Lease } from "../../../kube/lease.js";
import { listAll } from "../../../kube/list.js";
import type { KubeObject } from "../../../kube/objects.js";
import { retrying } from "../../../kube/retry.js";
import { poolApiVersion, poolKindNames, specKeys } from "../../input/workload/pool.js";
import type { PoolKind } from "../../input/workload/pool.js";

const [group = "", version = ""] = poolApiVersion.split("/");
const managedBy = "app.kubernetes.io/managed-by";

export const pluralOf = (kind: PoolKind): string => `${kind.toLowerCase()}s`;

function crdOf(kind: PoolKind): KubeObject {
  // Our own check names mistakes better, in the pool's status, and accepts the same spellings as files do.
  const open = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  const available = '.status.conditions[?(@.type=="Available")]';
  const additionalPrinterColumns = [
    { name: "Wanted", type: "integer", jsonPath: `.spec.${specKeys(kind).count}` },
    { name: "Members", type: "integer", jsonPath: ".status.members" },
    { name: "Available", type: "string", jsonPath: `${available}.status` },
    { name: "Message", type: "string", jsonPath: `${available}.message`, priority: 1 },
    { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
  ];
  const schema = { openAPIV3Schema: { type: "object", properties: { spec: open, status: open } } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${pluralOf(kind)}.${group}`, labels: { [managedBy]: "kwok-grpc-provider" } },
    spec: {
      group,
      names: { kind, plural: pluralOf(kind), singular: kind.toLowerCase(), categories: ["pools"] },
      scope: kind === "NodePool" ? "Cluster" : "Namespaced",
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          schema,
          subresources: { status: {} },
          additionalPrinterColumns,
        },
      ],
    },
  };
}

/** CRDs that the operator left behind stay as they are. */
export async function installCrds(client: KubeClient, signal: AbortSignal): Promise<void> {
  for (const crd of poolKindNames.map(crdOf)) {
    const target = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${crd.metadata.name}`;
    const existing = await retrying(() => orMissing(client.json<KubeObject>("GET", target)));
    if (!existing || existing.metadata.labels?.[managedBy] === "kwok-grpc-provider")
      await retrying(() => apply(client, target, crd));
  }
  for (const kind of poolKindNames) {
    const isServed = (): Promise<unknown> =>
      orMissing(client.text("GET", `/apis/${poolApiVersion}/${pluralOf(kind)}`, { query: { limit: "1" } }));
    await waitFor(() => retrying(isServed), {
      timeoutMs: 60_000,
      signal,
      onTimeout: () => `the API server does not serve ${pluralOf(kind)} after a minute`,
    });
  }
}

/** The operator and we would each undo what the other does to a pool's members. */
export async function refuseBesideOperator(client: KubeClient): Promise<void> {
  const [deployment] = (await findInstallation(client)).operators;
  const leases = await listAll<Lease>(client, "/apis/coordination.k8s.io/v1/leases", {
    fieldSelector: "metadata.name=2f4ccc1c.run-ai.com",
  });
  const lease = leases.find(isHeld)?.metadata;
  if (!deployment && !lease) return;
  const where = deployment
    ? `Deployment ${deployment.namespace}/${deployment.name}`
    : `it holds Lease ${lease?.namespace}/${lease?.name}`;
  throw new OperatorError(
    `kwok-operator runs in this cluster (${where}), and serves the same pools. Remove it, or use it in place of \`pools serve\`.`,
  );
}

export class OperatorError extends Error {}
