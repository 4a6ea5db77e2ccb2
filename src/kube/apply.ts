import type { KubeClient, RequestOptions } from "./client.js";

/** Creates or updates the object at `target` by server-side apply. */
export function apply<Result>(
  client: KubeClient,
  target: string,
  body: object,
  options?: RequestOptions,
): Promise<Result> {
  const query = { fieldManager: "kwok-grpc-provider", force: "true", ...options?.query };
  return client.json<Result>("PATCH", target, {
    ...options,
    body,
    query,
    contentType: "application/apply-patch+yaml",
  });
}
