import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createSecureServer } from "node:http2";
import type { AddressInfo } from "node:net";
import type { V1APIService } from "@kubernetes/client-node";
import { apply } from "../../../kube/apply.js";
import type { Named } from "../../../kube/model.js";
import type { Condition } from "../../../kube/node.js";
import { waitFor } from "../../../base/wait-for.js";
import type { Site } from "./site.js";

export interface Reply {
  status: number;
  body: object;
}

/** Groups of the Kubernetes API that this process answers for. */
export interface ExtensionApis {
  /** Each is `GROUP/VERSION`. */
  versions: string[];
  answer(url: URL): Reply;
}

const service = { namespace: "kube-system", name: "lab-apis" };

async function listen({ secrets, clock, stopping }: Site, apis: ExtensionApis): Promise<number> {
  const [ca, cert, key] = await Promise.all(
    [secrets.ca, secrets.cert, secrets.key].map((file) => readFile(file)),
  );
  // Only the API server has a certificate of the lab's.
  const server = createSecureServer(
    { ca, cert, key, requestCert: true, rejectUnauthorized: true },
    (request, response) => {
      void clock.holding(() => new Promise((resolve) => request.stream.once("close", resolve)));
      const { status, body } = apis.answer(new URL(request.url, "https://lab"));
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    },
  );
  await once(server.listen({ port: 0, host: "127.0.0.1", signal: stopping }), "listening");
  return (server.address() as AddressInfo).port;
}

/** Resolves once the API server passes their requests on. */
export async function serveExtensionApis(site: Site, apis: ExtensionApis): Promise<void> {
  const { client, signal } = site;
  const port = await listen(site, apis);
  // Endpoints on loopback are refused, and a name for it is not.
  await apply(client, `/api/v1/namespaces/${service.namespace}/services/${service.name}`, {
    apiVersion: "v1",
    kind: "Service",
    metadata: service,
    spec: { type: "ExternalName", externalName: "localhost" },
  });
  for (const [group, version] of apis.versions.map((each) => each.split("/"))) {
    const name = `${version}.${group}`;
    const target = `/apis/apiregistration.k8s.io/v1/apiservices/${name}`;
    const priorities = { groupPriorityMinimum: 100, versionPriority: 100 };
    await apply(client, target, {
      apiVersion: "apiregistration.k8s.io/v1",
      kind: "APIService",
      metadata: { name },
      // The lab's certificate does not have the Service's name.
      spec: { group, version, service: { ...service, port }, insecureSkipTLSVerify: true, ...priorities },
    });
    let state: Condition | undefined;
    await waitFor(
      async () => {
        state = (await client.json<Named<V1APIService>>("GET", target)).status?.conditions?.[0];
        return state?.status === "True";
      },
      {
        timeoutMs: 60_000,
        signal,
        onTimeout: () => `the API server cannot reach ${group}: ${state?.message}`,
      },
    );
  }
}
