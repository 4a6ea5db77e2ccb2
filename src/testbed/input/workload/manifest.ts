import { isFields } from "../../../base/yaml.js";
import type { Fields } from "../../../base/yaml.js";
import type { StringMap } from "../../../kube/node.js";
import type { KubeObject } from "../../../kube/objects.js";

const serverFields =
  /^(uid|resourceVersion|creationTimestamp|deletionTimestamp|deletionGracePeriodSeconds|generation|managedFields|selfLink)$/;
const serverKeys =
  /controller-uid$|last-applied-configuration$|^deployment\.kubernetes\.io\/|^(pv|volume(\.beta)?)\.kubernetes\.io\/(bind|bound|selected|storage-prov)/;

function without<Value>(map: Record<string, Value>, pattern: RegExp): Record<string, Value> {
  return Object.fromEntries(Object.entries(map).filter(([key]) => !pattern.test(key)));
}

/** Changes an object's metadata, and that of the pod and Job templates in it. */
function withMetadata(object: Fields, change: (metadata: Fields) => Fields): Fields {
  const result = { ...object, metadata: change(isFields(object.metadata) ? object.metadata : {}) };
  if (!isFields(object.spec)) return result;
  const spec = { ...object.spec };
  for (const key of ["template", "jobTemplate"])
    if (isFields(spec[key])) spec[key] = withMetadata(spec[key], change);
  return { ...result, spec };
}

export function labelled(object: KubeObject, labels: StringMap): Fields {
  return withMetadata({ ...object }, (metadata) => ({
    ...metadata,
    labels: { ...(metadata.labels as StringMap), ...labels },
  }));
}

/** What its cluster filled in, by kind. */
const assigned: Record<string, RegExp> = {
  Job: /^selector$/,
  Pod: /^(nodeName|priority|preemptionPolicy)$/,
  Service: /^(clusterIPs|healthCheckNodePort)$/,
  PersistentVolumeClaim: /^volumeName$/,
};

/** A manifest that was dumped from a cluster, as its author wrote it. Any other is left as it is. */
export function asWritten(object: KubeObject): KubeObject {
  const { uid, resourceVersion } = object.metadata;
  if (uid === undefined && resourceVersion === undefined) return object;
  const { status, spec, ...rest } = withMetadata({ ...object }, (metadata) => ({
    // Its owners are in that cluster, and without them it would be collected as garbage.
    ...without(without(metadata, serverFields), /^ownerReferences$/),
    ...(isFields(metadata.labels) && { labels: without(metadata.labels, serverKeys) }),
    ...(isFields(metadata.annotations) && { annotations: without(metadata.annotations, serverKeys) }),
  })) as unknown as KubeObject;
  const own = spec && (spec.manualSelector ? spec : without(spec, assigned[object.kind] ?? /^$/));
  if (own && object.kind === "Service" && own.clusterIP !== "None") delete own.clusterIP;
  if (own && isFields(own.claimRef)) own.claimRef = without(own.claimRef, serverFields);
  // A Node's status is its description.
  return { ...rest, ...(own && { spec: own }), ...(object.kind === "Node" && { status }) };
}
