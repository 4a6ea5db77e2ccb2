import { createHash } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { execa } from "execa";
import { Header } from "tar";
import { waitFor } from "../../src/base/wait-for.js";
import { goArch } from "../../src/testbed/run/install/download.js";
import { freePort } from "../../src/testbed/run/lab/ports.js";
import { yamlOf } from "./builders.js";
import { scratch } from "./cli.js";
import { needProgram } from "./programs.js";

const digestOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
const oci = (kind) => `application/vnd.oci.image.${kind}`;

/** A gzipped tar of `{path, content, type, linkpath}` entries, written as given. */
export function layer(...entries) {
  const blocks = entries.flatMap(({ content = "", type = "File", ...rest }) => {
    const [body, head] = [Buffer.from(content), Buffer.alloc(512)];
    new Header({ mode: 0o755, size: body.length, type, ...rest }).encode(head, 0);
    return [head, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]), { level: 1 });
}

export const autoscalerLayer = (content) => layer({ path: "cluster-autoscaler", content });

export async function listen(server, finished) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  finished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/**
 * Debian's docker-registry, behind a front that acts as the official one does: it wants an anonymous token, and
 * redirects blobs to another origin. `registry.tamper(url, body, response)` may change a body, or answer itself and return null.
 */
export async function startRegistry(context) {
  const finished = context.onTestFinished;
  const file = scratch({}, finished);
  const direct = `127.0.0.1:${await freePort()}`;
  writeFileSync(
    file("config.yml"),
    yamlOf({
      version: "0.1",
      storage: { filesystem: { rootdirectory: file("data") } },
      http: { addr: direct },
    }),
  );
  const child = execa(needProgram(context, "docker-registry"), ["serve", file("config.yml")], {
    reject: false,
    stdio: "ignore",
  });
  finished(() => void child.kill());
  await waitFor(() => fetch(`http://${direct}/v2/`).catch(() => false), {
    timeoutMs: 30_000,
    onTimeout: () => "docker-registry did not start",
  });

  async function relay({ url, headers }, response) {
    const reply = await fetch(`http://${direct}${url}`, { headers: { accept: headers.accept } });
    const digest = reply.headers.get("docker-content-digest");
    const original = Buffer.from(await reply.arrayBuffer());
    response.statusCode = reply.status;
    if (digest) response.setHeader("docker-content-digest", digest);
    const body = registry.tamper(url, original, response);
    if (body !== null) response.end(body ?? original);
  }
  const storage = createServer((request: any, response) => {
    if (request.headers.authorization) response.writeHead(400).end();
    else void relay(request, response);
  });
  const storageAddress = await listen(storage, finished);
  const handle = (request, response) => {
    const { url, headers } = request;
    registry.requests.push(url);
    if (url.startsWith("/token?")) response.end(JSON.stringify({ token: "anonymous" }));
    else if (!url.startsWith("/v2/")) response.writeHead(404).end();
    else if (headers.authorization !== "Bearer anonymous")
      response
        .writeHead(401, { "www-authenticate": `Bearer realm="${registry.mirror}/token",service="test"` })
        .end();
    else if (url.includes("/blobs/"))
      response.writeHead(307, { location: `http://${storageAddress}${url}` }).end();
    else void relay(request, response);
  };
  const front = createServer(handle);
  const mirror = `http://${await listen(front, finished)}`;

  const base = `http://${direct}/v2/autoscaling/cluster-autoscaler`;
  async function put(url, mediaType, body) {
    const reply = await fetch(url, { method: "PUT", body, headers: { "content-type": mediaType } });
    if (!reply.ok) throw new Error(await reply.text());
    return { mediaType, digest: digestOf(body), size: Buffer.byteLength(body) };
  }
  async function blob(mediaType, body) {
    const location = (await fetch(`${base}/blobs/uploads/`, { method: "POST" })).headers.get("location");
    return {
      ...(await put(`${location}&digest=${digestOf(body)}`, "application/octet-stream", body)),
      mediaType,
    };
  }
  const manifest = (kind, fields, tag?) => {
    const body = JSON.stringify({ schemaVersion: 2, mediaType: oci(kind), ...fields });
    return put(`${base}/manifests/${tag ?? digestOf(body)}`, oci(kind), body);
  };
  async function image(layers, architecture, tag?) {
    const platform = { os: "linux", architecture };
    const fields = {
      config: await blob(oci("config.v1+json"), JSON.stringify(platform)),
      layers: await Promise.all(layers.map((each) => blob(oci("layer.v1.tar+gzip"), each))),
    };
    return { ...(await manifest("manifest.v1+json", fields, tag)), platform };
  }

  const registry = {
    direct,
    mirror,
    handle,
    env: { KWOK_GRPC_PROVIDER_MIRROR: mirror, KWOK_GRPC_PROVIDER_OFFLINE: "" },
    requests: [] as string[],
    tamper: (_url, _body, _response): any => undefined,
    /** An index of two platforms, of which `architecture` has these layers. */
    async push(tag, layers, architecture = goArch()) {
      const manifests = [
        await image([autoscalerLayer("another machine's")], "mips"),
        await image(layers, architecture),
      ];
      await manifest("index.v1+json", { manifests }, tag);
    },
    pushPlain: (tag, layers, architecture = goArch()) => image(layers, architecture, tag),
    async stop() {
      front.close().closeAllConnections();
      child.kill();
      await child;
    },
  };
  return registry;
}
