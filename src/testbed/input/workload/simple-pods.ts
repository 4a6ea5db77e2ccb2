import { keys } from "../../../cloud/config/keys.js";
import type { StringMap } from "../../../kube/node.js";
import type { KubeObject } from "../../../kube/objects.js";
import { annotationsFor, defaultGraceSeconds, longestSeconds } from "./pod-times.js";
import type { PodTimes } from "./pod-times.js";

export interface PodSize extends PodTimes {
  cpu?: string;
  memory?: string;
  gpu?: number;
  nodeSelector?: StringMap;
}

const gpuResource = "nvidia.com/gpu";
export const providerToleration = { key: keys.providerTaint, operator: "Exists" };

export function simplePodSpec({ cpu, memory, gpu, nodeSelector, stopsIn }: PodSize): Record<string, unknown> {
  return {
    nodeSelector,
    // No kubelet would end a grace period in a cluster without kwok.
    terminationGracePeriodSeconds: stopsIn
      ? Math.max(defaultGraceSeconds, Math.ceil(longestSeconds(stopsIn)))
      : 0,
    // A cloud's admission plugin does the same for a pod that asks for a GPU.
    tolerations: [providerToleration, ...(gpu ? [{ key: gpuResource, operator: "Exists" }] : [])],
    containers: [
      {
        name: "main",
        image: "pause",
        resources: { requests: { cpu, memory }, ...(gpu && { limits: { [gpuResource]: String(gpu) } }) },
      },
    ],
  };
}

export function simpleDeployment(name: string, replicas: number, size: PodSize): KubeObject {
  const labels = { app: name };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels, annotations: annotationsFor(size) }, spec: simplePodSpec(size) },
    },
  };
}
