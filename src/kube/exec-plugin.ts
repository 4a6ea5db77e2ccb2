import { z } from "zod";
import { messageOf } from "../base/errors.js";
import type { Connection, ExecPlugin } from "./kubeconfig.js";

const replySchema = z.object({
  status: z.object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.string().nullish(),
  }),
});
export type PluginCredential = z.output<typeof replySchema>["status"];

/** Runs a kubeconfig's credential plugin. It gets no terminal, so it cannot prompt. */
export async function runExecPlugin(
  plugin: ExecPlugin,
  { cluster, server, source }: Connection,
  ca: Buffer | undefined,
): Promise<PluginCredential> {
  const { execa } = await import("../base/exec.js");
  const described = {
    server,
    "tls-server-name": cluster["tls-server-name"],
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"],
    "certificate-authority-data": ca?.toString("base64"),
    "proxy-url": cluster["proxy-url"],
    config:
      cluster.extensions?.find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension ?? null,
  };
  const info = {
    kind: "ExecCredential",
    apiVersion: plugin.apiVersion,
    spec: { cluster: plugin.provideClusterInfo ? described : undefined, interactive: false },
  };
  const env = Object.fromEntries((plugin.env ?? []).map(({ name, value }) => [name, value]));
  const { failed, stdout, cause, exitCode } = await execa(plugin.command, plugin.args, {
    env: { ...env, KUBERNETES_EXEC_INFO: JSON.stringify(info) },
    stdin: "ignore",
    stderr: 2,
    reject: false,
  });
  const problem = (what: string): Error =>
    new Error(
      `${source}: the credential plugin ${plugin.command} ${what}. ${plugin.installHint ?? "Run it by hand to see why."}`,
    );
  if (failed) throw problem(cause ? `could not start (${messageOf(cause)})` : `exited with code ${exitCode}`);
  try {
    return replySchema.parse(JSON.parse(stdout)).status;
  } catch {
    // The parser's message would quote the output, which may hold a secret.
    throw problem("printed no ExecCredential");
  }
}
