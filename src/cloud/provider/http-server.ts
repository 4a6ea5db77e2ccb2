import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Registry } from "prom-client";
import { messageOf } from "../../base/errors.js";
import { formatAddress } from "../grpc/address.js";
import type { Address } from "../grpc/address.js";

/** Serves /healthz, /readyz and /metrics until `signal` aborts, and returns the address it took. */
export async function startHttpServer(
  address: Address,
  options: { registry: Registry; isReady(): boolean; signal: AbortSignal },
): Promise<string> {
  const { registry, signal } = options;
  const server = createServer((request, response) => {
    const send = (status: number, body: string, type = "text/plain"): void =>
      void response.writeHead(status, { "content-type": type }).end(body);
    switch (request.url?.split("?")[0]) {
      case "/healthz":
        return send(200, "ok\n");
      case "/readyz":
        return options.isReady() ? send(200, "ok\n") : send(503, "not serving\n");
      case "/metrics":
        return void registry.metrics().then(
          (text) => send(200, text, registry.contentType),
          (error: unknown) => send(500, messageOf(error)),
        );
      default:
        return send(404, "try /healthz, /readyz or /metrics\n");
    }
  });
  signal.addEventListener("abort", () => server.close().closeAllConnections());
  await once(server.listen("socket" in address ? { path: address.socket } : address), "listening").catch(
    (cause: unknown) => {
      throw new Error(
        `cannot listen on ${formatAddress(address)}; choose another --http-listen (${messageOf(cause)})`,
        { cause },
      );
    },
  );
  return formatAddress(
    "socket" in address ? address : { ...address, port: (server.address() as AddressInfo).port },
  );
}
