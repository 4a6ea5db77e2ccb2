import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import https from "node:https";
import { parse } from "yaml";
import { createAuthority } from "../../src/testbed/run/lab/certificates.js";
import { kubeconfigText } from "../../src/testbed/run/lab/credentials.js";

/**
 * Stands before the real API server. `proxy.fault(request)` may return a status to answer with, "reset",
 * "lose-reply", "silence", a promise to wait for, or `{ url }` to rewrite the request.
 */
export async function startFaultProxy(upstreamKubeconfig, kubeconfig) {
  const { clusters, users } = parse(readFileSync(upstreamKubeconfig, "utf8"));
  const ca = Buffer.from(clusters[0].cluster["certificate-authority-data"], "base64");
  const agent = new https.Agent({ ca, keepAlive: true });
  const authority = await createAuthority("proxy");
  const watches = new Set<any>();
  const proxy: any = { kubeconfig, fault: () => undefined, requests: [], connections: 0 };

  const server = https.createServer(await authority.issue("server"), async (request: any, response) => {
    const { method, headers } = request;
    const seen = { method, url: request.url, isWatch: request.url.includes("watch=true"), at: Date.now() };
    proxy.requests.push(seen);
    const fault = await proxy.fault(seen);
    if (fault === "reset") return void request.socket.destroy();
    if (fault === "silence") return;
    if (typeof fault === "number") {
      const retryAfter = fault === 429 ? { "retry-after": "1" } : {};
      return void response.writeHead(fault, retryAfter).end(JSON.stringify({ message: "injected fault" }));
    }
    const upstream = https.request(
      clusters[0].cluster.server + (fault?.url ?? seen.url),
      { method, headers, agent },
      (reply) => {
        if (fault === "lose-reply") return void reply.resume().on("end", () => request.socket.destroy());
        response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
        reply.on("error", () => response.destroy()).pipe(response);
        if (!seen.isWatch) return;
        const watch = { reply, response };
        watches.add(watch);
        response.on("close", () => watches.delete(watch) && upstream.destroy());
      },
    );
    request.pipe(upstream.on("error", () => response.destroy()));
  });
  server.on("secureConnection", () => proxy.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");

  proxy.useToken = (token) => {
    writeFileSync(
      kubeconfig,
      kubeconfigText("proxy", `https://127.0.0.1:${(server.address() as any).port}`, authority.cert, token),
    );
  };
  proxy.useToken(users[0].user.token);
  proxy.silenceWatches = () =>
    watches.forEach(({ reply }) =>
      reply
        .unpipe()
        .removeAllListeners("error")
        .on("error", () => {}),
    );
  proxy.resetWatches = () => watches.forEach(({ response }) => response.destroy());
  proxy.stop = () => {
    server.close().closeAllConnections();
    agent.destroy();
  };
  return proxy;
}
