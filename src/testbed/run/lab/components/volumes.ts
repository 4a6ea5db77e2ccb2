import { setTimeout as sleep } from "node:timers/promises";
import type { V1PersistentVolume, V1PersistentVolumeClaim, V1StorageClass } from "@kubernetes/client-node";
import { messageOf } from "../../../../base/errors.js";
import { keys } from "../../../../cloud/config/keys.js";
import { hasStatus, orMissing } from "../../../../kube/api-error.js";
import { apply } from "../../../../kube/apply.js";
import { mergePatch, path } from "../../../../kube/client.js";
import type { KubeClient } from "../../../../kube/client.js";
import { mirror } from "../../../../kube/mirror.js";
import type { Named, With } from "../../../../kube/model.js";
import type { KubeNode } from "../../../../kube/node.js";
import { createWorkQueue } from "../../../../kube/work-queue.js";
import type { Component } from "../site.js";

const labDriver = "disk.kwok-grpc-provider";
const restMs = 100;
const provisionedBy = "pv.kubernetes.io/provisioned-by";

type Claim = With<Named<V1PersistentVolumeClaim>, "spec">;
type Volume = With<Named<V1PersistentVolume>, "spec">;

const selectedNode = ({ metadata }: Claim): string | undefined =>
  metadata.annotations?.["volume.kubernetes.io/selected-node"];

async function provision(client: KubeClient, claim: Claim): Promise<void> {
  const { name, namespace, uid, annotations = {} } = claim.metadata;
  const { storageClassName = "", accessModes, volumeMode, resources } = claim.spec;
  const node = await orMissing(
    client.json<KubeNode>("GET", path`/api/v1/nodes/${selectedNode(claim) ?? ""}`),
  );
  if (!node) {
    // This is how a provisioner has the scheduler choose again.
    const body = { metadata: { annotations: { "volume.kubernetes.io/selected-node": null } } };
    const target = path`/api/v1/namespaces/${namespace ?? ""}/persistentvolumeclaims/${name}`;
    await orMissing(client.text("PATCH", target, { body, contentType: mergePatch }));
    return;
  }
  const storageClass = await client.json<V1StorageClass>(
    "GET",
    path`/apis/storage.k8s.io/v1/storageclasses/${storageClassName}`,
  );
  const provisioner = annotations["volume.kubernetes.io/storage-provisioner"] ?? labDriver;
  const zone = node.metadata.labels?.[keys.zone];
  const inZone = {
    nodeSelectorTerms: [{ matchExpressions: [{ key: keys.zone, operator: "In", values: [zone] }] }],
  };
  const spec = {
    accessModes,
    volumeMode,
    storageClassName,
    capacity: resources?.requests,
    claimRef: { name, namespace, uid },
    persistentVolumeReclaimPolicy: storageClass.reclaimPolicy,
    csi: { driver: provisioner.replaceAll("/", "."), volumeHandle: uid },
    nodeAffinity: zone && { required: inZone },
  };
  const metadata = {
    name: `pvc-${uid}`,
    labels: { [keys.labVolume]: "true" },
    annotations: { [provisionedBy]: provisioner },
  };
  await client
    .text("POST", "/api/v1/persistentvolumes", { body: { metadata, spec } })
    .catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
    });
}

/** Stands in for every storage driver: a claim that waits for its pod gets a volume in the zone of the node that the scheduler chose. */
export const volumes: Component = async ({ client, clock, progress, stopping: signal }) => {
  await apply(client, "/apis/storage.k8s.io/v1/storageclasses/lab-zonal", {
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name: "lab-zonal", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
    provisioner: labDriver,
    volumeBindingMode: "WaitForFirstConsumer",
  });
  const waiting = new Map<string, Claim>();
  const onError = (key: string, error: unknown): void =>
    progress(`warning: the volume of ${key}: ${messageOf(error)}`);
  const serve = createWorkQueue({
    async reconcile(key) {
      const claim = waiting.get(key);
      if (claim) await provision(client, claim);
    },
    onError,
    restMs,
    signal,
  });
  const remove = createWorkQueue({
    async reconcile(name) {
      await orMissing(client.text("DELETE", path`/api/v1/persistentvolumes/${name}`));
    },
    onError,
    restMs,
    signal,
  });
  await mirror<Claim, Claim>(client, {
    path: "/api/v1/persistentvolumeclaims",
    signal,
    keep: (claim) =>
      selectedNode(claim) &&
      !claim.spec.volumeName &&
      claim.metadata.annotations?.["volume.kubernetes.io/storage-provisioner"]
        ? claim
        : undefined,
    onChange(claim, _, key) {
      if (!claim) return void waiting.delete(key);
      waiting.set(key, claim);
      serve(key);
      // The queue rests on the machine's clock.
      void clock.holding(() => sleep(2 * restMs));
    },
  });
  await mirror<Volume, true>(client, {
    path: "/api/v1/persistentvolumes",
    query: { labelSelector: keys.labVolume },
    signal,
    keep: ({ spec, status }) =>
      (status?.phase === "Released" && spec.persistentVolumeReclaimPolicy === "Delete") || undefined,
    onChange: (isReleased, _, name) => isReleased && remove(name),
  });
};
