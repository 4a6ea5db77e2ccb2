import { readFile } from "node:fs/promises";
import type { OutgoingHttpHeaders } from "node:http";
import type { ConnectionOptions } from "node:tls";
import { InputError, messageOf } from "../base/errors.js";
import { loopbackHosts, parseProxy, proxyFor } from "../base/proxy.js";
import type { Connection, User } from "./kubeconfig.js";
import http from "node:http";
import https from "node:https";

export interface Credentials {
  agent: http.Agent;
  headers: OutgoingHttpHeaders;
  tls: Pick<ConnectionOptions, "ca" | "cert" | "key" | "servername" | "rejectUnauthorized">;
  /** When to resolve them again, as from Date.now(). */
  expiresAt: number;
}

// As often as kubectl reads a token file again.
const rereadMs = 60_000;

async function createAgent(connection: Connection): Promise<http.Agent> {
  const own = connection.cluster["proxy-url"];
  const proxy = own
    ? parseProxy(own, `${connection.source}: proxy-url`)
    : proxyFor(connection.server, loopbackHosts);
  // The API server closes an idle connection after 90 s, and a request that crossed that would fail.
  const options = { keepAlive: true, timeout: 60_000 };
  let agent: http.Agent;
  if (!proxy) agent = new (/^https/i.test(connection.server) ? https : http).Agent(options);
  else if (proxy.protocol.startsWith("socks")) {
    // Go lets the proxy resolve names, which this library does only for socks5h.
    agent = new (await import("socks-proxy-agent")).SocksProxyAgent(
      proxy.href.replace(/^socks5:/, "socks5h:"),
      options,
    );
  } else agent = new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, options);
  // It serves one server with one identity; its own name for that pool would spell out the certificates each time.
  return Object.assign(agent, { getName: () => "api-server" });
}

function impersonation(user: User): OutgoingHttpHeaders {
  if (!user.as) return {};
  const extra = Object.entries(user["as-user-extra"] ?? {}).map(([key, values]) => [
    `impersonate-extra-${encodeURIComponent(key)}`,
    values,
  ]);
  return {
    "impersonate-user": user.as,
    "impersonate-group": user["as-groups"] ?? [],
    ...(user["as-uid"] && { "impersonate-uid": user["as-uid"] }),
    ...(Object.fromEntries(extra) as OutgoingHttpHeaders),
  };
}

/** The library takes over a second to load, so only the users of this old mechanism wait for it. */
async function authProviderHeaders(
  authProvider: User["auth-provider"],
  server: string,
): Promise<OutgoingHttpHeaders> {
  const config = new (await import("@kubernetes/client-node")).KubeConfig();
  config.loadFromClusterAndUser(
    { name: "cluster", server, skipTLSVerify: false },
    { name: "user", authProvider },
  );
  const options: https.RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  return options.headers as OutgoingHttpHeaders;
}

/** The connections of `earlier` are kept, unless the certificates have changed. */
export async function resolveCredentials(
  connection: Connection,
  earlier: Credentials | undefined,
): Promise<Credentials> {
  const { cluster, user, server, source } = connection;
  const headers = impersonation(user);
  // kubectl sends no secret in plaintext either.
  if (!/^https/i.test(server))
    return {
      agent: earlier?.agent ?? (await createAgent(connection)),
      headers,
      tls: {},
      expiresAt: Infinity,
    };

  const load = async (
    field: string,
    path: string | undefined,
    data?: string,
  ): Promise<Buffer | undefined> => {
    if (data || !path) return data ? Buffer.from(data, "base64") : undefined;
    return readFile(path).catch((cause: unknown) => {
      throw new InputError(`${source}: ${field}: cannot be read (${messageOf(cause)}). Check the path.`, {
        cause,
      });
    });
  };
  const ca = await load(
    "certificate-authority",
    cluster["certificate-authority"],
    cluster["certificate-authority-data"],
  );
  const cert = await load("client-certificate", user["client-certificate"], user["client-certificate-data"]);
  const key = await load("client-key", user["client-key"], user["client-key-data"]);
  const inFile = await load("tokenFile", user.tokenFile).catch((error: unknown) => {
    if (!user.token) throw error;
  });
  const own = inFile?.toString().trim() || user.token;
  const plugin =
    user.exec && !own && !cert && !user.username
      ? await (await import("./exec-plugin.js")).runExecPlugin(user.exec, connection, ca)
      : undefined;
  const token = own || plugin?.token;
  if (token) headers.authorization = `Bearer ${token}`;
  else if (user.username)
    headers.authorization = `Basic ${Buffer.from(`${user.username}:${user.password ?? ""}`).toString("base64")}`;
  else if (user["auth-provider"])
    Object.assign(headers, await authProviderHeaders(user["auth-provider"], server));

  const tls = {
    ca,
    cert: cert ?? plugin?.clientCertificateData ?? undefined,
    key: key ?? plugin?.clientKeyData ?? undefined,
    rejectUnauthorized: !cluster["insecure-skip-tls-verify"],
    ...(cluster["tls-server-name"] && { servername: cluster["tls-server-name"] }),
  };
  const isSame = earlier && JSON.stringify(earlier.tls) === JSON.stringify(tls);
  return {
    agent: isSame ? earlier.agent : await createAgent(connection),
    headers,
    tls,
    expiresAt: plugin ? Date.parse(plugin.expirationTimestamp ?? "") || Infinity : Date.now() + rereadMs,
  };
}
