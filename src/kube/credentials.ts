import type { Agent, OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { KubeConfig } from "@kubernetes/client-node";
import { InputError, messageOf } from "../errors.js";
import type { ClusterAccess } from "./client.js";

export interface Credentials {
  agent: Agent;
  headers: OutgoingHttpHeaders;
  auth: string | undefined;
  /** Differs when connections made with earlier credentials must not be reused. */
  identity: string;
}

export function loadKubeConfig({ kubeconfig, context }: ClusterAccess): KubeConfig {
  const source = kubeconfig ?? process.env.KUBECONFIG ?? "the default kubeconfig";
  const config = new KubeConfig();
  try {
    if (kubeconfig) config.loadFromFile(kubeconfig);
    else config.loadFromDefault();
  } catch (cause) {
    throw new InputError(`${source}: not a usable kubeconfig (${messageOf(cause)}). Check --kubeconfig.`, {
      cause,
    });
  }
  if (context) config.setCurrentContext(context);
  // With nothing to load, the library makes up a plaintext cluster under this context name.
  if (config.currentContext === "loaded-context") {
    throw new InputError(
      "No kubeconfig found. Pass --kubeconfig or set KUBECONFIG, or start a local cluster with `lab up`.",
    );
  }
  if (!config.getContextObject(config.currentContext) || !config.getCurrentCluster()) {
    const known = config.contexts.map(({ name }) => name).join(", ") || "none";
    throw new InputError(
      `${source}: has no context "${config.currentContext ?? ""}" with a cluster. Pass --context (known: ${known}).`,
    );
  }
  return config;
}

export async function resolveCredentials(config: KubeConfig): Promise<Credentials> {
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  // The library's agent knows the CA, client certificate and proxy, but would connect anew for each request.
  // It serves one server with one identity; its own name for that pool would spell out the certificates each time.
  const agent = Object.assign(options.agent as Agent, { keepAlive: true, getName: () => "api-server" });
  return {
    agent,
    headers: options.headers as OutgoingHttpHeaders,
    auth: options.auth ?? undefined,
    identity: JSON.stringify([options.ca, options.cert]),
  };
}
