import type { CoreV1Event } from "@kubernetes/client-node";
import { path } from "./client.js";
import type { KubeClient } from "./client.js";
import type { ObjectRef } from "./config-maps.js";
import type { Json } from "./model.js";

export interface ConfigMapEvent {
  type: "Normal" | "Warning";
  reason: string;
  message: string;
}

export async function recordEvent(
  client: KubeClient,
  about: ObjectRef & { uid?: string },
  event: ConfigMapEvent,
): Promise<void> {
  const now = new Date().toISOString();
  const body = {
    ...event,
    message: event.message.slice(0, 1000),
    metadata: { generateName: `${about.name}.` },
    involvedObject: { apiVersion: "v1", kind: "ConfigMap", ...about },
    source: { component: "kwok-grpc-provider" },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  } satisfies Json<CoreV1Event>;
  await client.text("POST", path`/api/v1/namespaces/${about.namespace}/events`, { body });
}
