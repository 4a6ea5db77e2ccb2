import { BlockList, isIP } from "node:net";
import { InputError } from "./errors.js";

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

export function parseProxy(written: string, source: string): URL {
  const proxy = written.includes("://") ? written : `http://${written}`;
  if (URL.canParse(proxy) && /^(https?|socks5h?):/.test(proxy)) return new URL(proxy);
  throw new InputError(`${source}: write an http, https or socks5 URL, such as http://proxy:3128.`);
}

/** What Go, and so kubectl, never sends through a proxy. */
export const loopbackHosts = ["localhost", "127.0.0.0/8", "::1"];

/** The proxy that the environment names for a URL. Node's libraries lack Go's address ranges in NO_PROXY, which clusters rely on. */
export function proxyFor(target: string | URL, alsoExempt: string[] = []): URL | undefined {
  const url = new URL(target);
  const isTls = url.protocol === "https:";
  const [host, port] = [url.hostname.replace(/^\[|\]$/g, ""), url.port || (isTls ? "443" : "80")];
  const name = isTls ? "HTTPS_PROXY" : "HTTP_PROXY";
  const exemptions = [
    ...alsoExempt,
    ...(variable("NO_PROXY")
      .toLowerCase()
      .match(/[^,\s]+/g) ?? []),
  ];
  return variable(name) && !exemptions.some((entry) => isExempt(host, port, entry))
    ? parseProxy(variable(name), name)
    : undefined;
}
