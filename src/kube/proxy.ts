import { BlockList, isIP } from "node:net";
import { InputError } from "../errors.js";
import type { Connection } from "./kubeconfig.js";

const variable = (name: string): string => process.env[name] || process.env[name.toLowerCase()] || "";

function isInRange(host: string, range: string): boolean {
  const [network = "", bits] = range.split("/");
  const family = isIP(host);
  if (family === 0 || isIP(network) !== family || !(Number(bits ?? 0) <= (family === 6 ? 128 : 32)))
    return false;
  const [list, type] = [new BlockList(), family === 6 ? "ipv6" : "ipv4"] as const;
  if (bits === undefined) list.addAddress(network, type);
  else list.addSubnet(network, Number(bits), type);
  return list.check(host, type);
}

function isExempt(host: string, port: string, entry: string): boolean {
  if (entry === "*" || isInRange(host, entry)) return true;
  const [, name = "", onlyPort = port] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (onlyPort !== port) return false;
  if (isIP(host)) return isInRange(host, name);
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

/** The proxy that kubectl would use. No library here has Go's rules: address ranges in NO_PROXY, and never for loopback. */
export function proxyFor({
  server,
  cluster,
  source,
}: Pick<Connection, "server" | "cluster" | "source">): URL | undefined {
  const url = new URL(server);
  const isTls = url.protocol === "https:";
  const [host, port] = [url.hostname.replace(/^\[|\]$/g, ""), url.port || (isTls ? "443" : "80")];
  const name = isTls ? "HTTPS_PROXY" : "HTTP_PROXY";
  const exemptions = ["127.0.0.0/8", "::1", ...variable("NO_PROXY").toLowerCase().split(",")];
  const isDirect =
    host === "localhost" || exemptions.some((entry) => entry.trim() && isExempt(host, port, entry.trim()));
  const written = cluster["proxy-url"] || (isDirect ? "" : variable(name));
  if (!written) return undefined;
  const proxy = written.includes("://") ? written : `http://${written}`;
  if (URL.canParse(proxy) && /^(https?|socks5h?):/.test(proxy)) return new URL(proxy);
  throw new InputError(
    `${cluster["proxy-url"] ? `${source}: proxy-url` : name}: write an http, https or socks5 URL, such as http://proxy:3128.`,
  );
}
