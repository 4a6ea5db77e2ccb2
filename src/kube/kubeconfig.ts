import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../base/errors.js";
import { check } from "../base/schema.js";
import { parseDocuments } from "../base/yaml.js";
import type { ClusterAccess } from "./client.js";

const text = z.string().optional();

const clusterSchema = z.object({
  server: text,
  "certificate-authority": text,
  "certificate-authority-data": text,
  "insecure-skip-tls-verify": z.boolean().optional(),
  "tls-server-name": text,
  "proxy-url": text,
  extensions: z.array(z.object({ name: z.string(), extension: z.unknown().optional() })).optional(),
});
export type Cluster = z.output<typeof clusterSchema>;

const execSchema = z.object({
  apiVersion: text,
  command: z.string(),
  args: z.array(z.string()).optional(),
  env: z.array(z.object({ name: z.string(), value: z.string().default("") })).optional(),
  installHint: text,
  provideClusterInfo: z.boolean().optional(),
});
export type ExecPlugin = z.output<typeof execSchema>;

const userSchema = z.object({
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  "client-certificate": text,
  "client-certificate-data": text,
  "client-key": text,
  "client-key-data": text,
  as: text,
  "as-uid": text,
  "as-groups": z.array(z.string()).optional(),
  "as-user-extra": z.record(z.string(), z.array(z.string())).optional(),
  exec: execSchema.optional(),
  "auth-provider": z.looseObject({ name: z.string() }).optional(),
});
export type User = z.output<typeof userSchema>;

const name = z.string().default("");
const fileSchema = z.object({
  "current-context": text,
  clusters: z.array(z.object({ name, cluster: clusterSchema.default({}) })).default([]),
  users: z.array(z.object({ name, user: userSchema.default({}) })).default([]),
  contexts: z
    .array(z.object({ name, context: z.object({ cluster: text, user: text, namespace: text }).default({}) }))
    .default([]),
});
type KubeconfigFile = z.output<typeof fileSchema>;

/** One context with everything that it names. Its paths are absolute. */
export interface Connection {
  /** Where it was read from, for messages. */
  source: string;
  /** Absent for a pod's service account. */
  context: string | undefined;
  server: string;
  namespace: string;
  cluster: Cluster;
  user: User;
}

function readFile(path: string): KubeconfigFile {
  let content: string;
  try {
    content = new TextDecoder().decode(readFileSync(path));
  } catch (cause) {
    throw new InputError(`${path}: not a usable kubeconfig (${messageOf(cause)}). Check --kubeconfig.`, {
      cause,
    });
  }
  const file = check(fileSchema, parseDocuments({ name: path, text: content })[0] ?? {}, path);
  const beside = (relative: string | undefined): string | undefined =>
    relative && resolve(dirname(path), relative);
  for (const { cluster } of file.clusters)
    cluster["certificate-authority"] = beside(cluster["certificate-authority"]);
  for (const { user } of file.users) {
    for (const key of ["tokenFile", "client-certificate", "client-key"] as const)
      user[key] = beside(user[key]);
    if (user.exec?.command.includes("/")) user.exec.command = resolve(dirname(path), user.exec.command);
  }
  return file;
}

function serviceAccount(accountDirectory: string): Connection | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  const file = (base: string): string => join(accountDirectory, base);
  if (!host || !port || !existsSync(file("token"))) return undefined;
  return {
    source: "the pod's service account",
    context: undefined,
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    namespace: existsSync(file("namespace")) ? readFileSync(file("namespace"), "utf8").trim() : "default",
    cluster: { "certificate-authority": file("ca.crt") },
    user: { tokenFile: file("token") },
  };
}

/** Follows kubectl: of several files, the first to set a value or define a name wins, and a missing one is skipped. */
export function loadConnection(
  { kubeconfig, context: wanted }: ClusterAccess,
  accountDirectory = "/var/run/secrets/kubernetes.io/serviceaccount",
): Connection {
  const searched = (process.env.KUBECONFIG || join(homedir(), ".kube", "config")).split(delimiter);
  const paths = kubeconfig ? [kubeconfig] : searched.filter((path) => existsSync(path));
  const files = paths.map(readFile);
  const source = paths.join(delimiter);
  const contexts = files.flatMap((file) => file.contexts);
  const current = wanted || files.map((file) => file["current-context"]).find(Boolean);
  const account = current || kubeconfig ? undefined : serviceAccount(accountDirectory);
  if (account) return account;
  if (paths.length === 0) {
    throw new InputError(
      `No kubeconfig found at ${searched.join(delimiter)}. Pass --kubeconfig or set KUBECONFIG, or start a local cluster with \`lab up\`.`,
    );
  }

  const context = contexts.find((entry) => entry.name === current)?.context;
  const cluster = files
    .flatMap((file) => file.clusters)
    .find((entry) => entry.name === context?.cluster)?.cluster;
  if (!context || !cluster?.server) {
    const known = [...new Set(contexts.map((entry) => entry.name))].join(", ") || "none";
    throw new InputError(
      `${source}: has no context "${current ?? ""}" with a cluster. Pass --context (known: ${known}).`,
    );
  }
  const server = cluster.server.includes("://") ? cluster.server : `http://${cluster.server}`;
  if (!URL.canParse(server) || !/^https?:/i.test(server))
    throw new InputError(
      `${source}: cluster "${context.cluster}": server: write a URL such as https://127.0.0.1:6443.`,
    );
  return {
    source,
    context: current,
    server,
    namespace: context.namespace?.trim() || "default",
    cluster,
    user: files.flatMap((file) => file.users).find((entry) => entry.name === context.user)?.user ?? {},
  };
}
