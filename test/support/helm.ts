import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { execa } from "execa";
import { parse } from "yaml";
import { parseDocuments } from "../../src/base/yaml.js";
import { kubeconfigText } from "../../src/testbed/run/lab/credentials.js";
import { scratch, serve } from "./cli.js";
import { needProgram } from "./programs.js";
import { uniqueName } from "./world.js";

export const chart = "deploy/chart";
export const release = "kwok-grpc-provider";

export const needHelm = (context) => needProgram(context, "helm");

export async function render(values = {}, ...args): Promise<any[]> {
  const { stdout } = await execa("helm", ["template", release, chart, "-f", "-", ...args], {
    input: JSON.stringify(values),
  });
  return parseDocuments({ name: "helm", text: stdout });
}

/** A namespace under the restricted Pod Security level. No kubelet runs, so tests start a pod's program themselves. */
export async function createSite(cluster) {
  const namespace = uniqueName();
  const { client, kubeconfig } = cluster;
  const file = scratch();
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  await client.text("POST", "/api/v1/namespaces", { body: { metadata: { name: namespace, labels } } });
  const pathOf = (resource) => {
    const prefix =
      { deployments: "/apis/apps/v1", jobs: "/apis/batch/v1" }[resource.split("/")[0]] ?? "/api/v1";
    return `${prefix}/namespaces/${namespace}/${resource}`;
  };
  const get = (resource, query?) => client.json("GET", pathOf(resource), { query });
  const helm = (args, values = {}) =>
    execa("helm", [...args, "--kubeconfig", kubeconfig, "-n", namespace], { input: JSON.stringify(values) });

  /** The pod's arguments with its volumes as local files, and a kubeconfig with its service account's token. */
  async function launch({ spec }, edit = (text) => text) {
    const [container] = spec.containers;
    const localize = (text) =>
      edit(
        text
          .replaceAll("0.0.0.0:", "127.0.0.1:")
          .replace(/(127\.0\.0\.1):\d+/, "$1:0")
          .replaceAll("/etc/", file(`${spec.serviceAccountName}/`)),
      );
    for (const { name, mountPath } of container.volumeMounts ?? []) {
      const { secret, configMap } = spec.volumes.find((volume) => volume.name === name);
      const { data } = await get(secret ? `secrets/${secret.secretName}` : `configmaps/${configMap.name}`);
      mkdirSync(localize(mountPath), { recursive: true });
      for (const [key, value] of Object.entries<string>(data)) {
        writeFileSync(
          `${localize(mountPath)}/${key}`,
          secret ? Buffer.from(value, "base64") : localize(value),
        );
      }
    }
    const { status } = await client.json("POST", pathOf(`serviceaccounts/${spec.serviceAccountName}/token`), {
      body: { spec: {} },
    });
    const ca = Buffer.from(
      parse(readFileSync(kubeconfig, "utf8")).clusters[0].cluster["certificate-authority-data"],
      "base64",
    );
    const own = file(`${spec.serviceAccountName}.kubeconfig`);
    writeFileSync(own, kubeconfigText("pod", client.server, ca.toString(), status.token));
    return [
      ...[...(container.command?.slice(1) ?? []), ...(container.args ?? [])].map(localize),
      `--kubeconfig=${own}`,
    ];
  }

  return {
    namespace,
    owner: `${release}.${namespace}`,
    pathOf,
    get,
    helm,
    launch,
    install: (values = {}) => helm(["upgrade", "--install", release, chart, "-f", "-"], values),
    async serve() {
      const [, ...args] = await launch((await get(`deployments/${release}`)).spec.template);
      return serve(args);
    },
    async clientTls() {
      const { data } = await get(`secrets/${release}-client`);
      const [ca, cert, key] = ["ca.crt", "tls.crt", "tls.key"].map((name) =>
        Buffer.from(data[name], "base64"),
      );
      return { ca, cert, key, serverName: `${release}.${namespace}.svc` };
    },
  };
}
