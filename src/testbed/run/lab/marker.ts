import type { KubeClient } from "../../../kube/client.js";
import { applyConfigMap, getConfigMap } from "../../../kube/config-maps.js";

const ref = { namespace: "kube-system", name: "kwok-grpc-provider-lab" };

/** What a lab says of itself in a ConfigMap, since no pod shows its programs. */
export interface LabMarker {
  kwokPartitions: string[];
  kwokVersion?: string;
  autoscalerVersion?: string;
  autoscalerDigest?: string;
  /** Absent if it runs none. */
  autoscalerFlags?: string[];
  autoscalerDefaults?: Record<string, string>;
  autoscalerMetrics?: string;
}

export async function writeLabMarker(client: KubeClient, marker: LabMarker): Promise<void> {
  const entries = Object.entries(marker).filter(([, value]) => value !== undefined);
  await applyConfigMap(
    client,
    ref,
    Object.fromEntries(entries.map(([key, value]) => [key, JSON.stringify(value)])),
  );
}

export async function readLabMarker(client: KubeClient): Promise<LabMarker | undefined> {
  const data = (await getConfigMap(client, ref))?.data;
  return (
    data && {
      kwokPartitions: [],
      ...Object.fromEntries(Object.entries(data).map(([key, text]) => [key, JSON.parse(String(text))])),
    }
  );
}
