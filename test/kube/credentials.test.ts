import { writeFileSync } from "node:fs";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { loadConnection } from "../../src/kube/kubeconfig.js";
import { createTransport } from "../../src/kube/transport.js";
import { createAuthority } from "../../src/testbed/run/lab/certificates.js";
import { scratch } from "../support/cli.js";
import { startCluster } from "../support/cluster.js";
import { ca, cluster, config, identity, review, reviews } from "../support/kubeconfigs.js";
import { createWorld } from "../support/world.js";

afterEach(() => void vi.unstubAllEnvs());

/** A new service account's token, which is a JWT that the API server takes. */
async function tokenOf({ kube, name: namespace }, name) {
  const accounts = `/api/v1/namespaces/${namespace}/serviceaccounts`;
  await kube.text("POST", accounts, { body: { metadata: { name } } });
  return (await kube.json("POST", `${accounts}/${name}/token`, { body: {} })).status.token;
}

test("a client certificate may be in files or in the kubeconfig, or come from a plugin", async (context) => {
  const authority = await createAuthority("clients");
  const { cert, key } = await authority.issue("dev");
  const apiVersion = "client.authentication.k8s.io/v1";
  const status = { clientCertificateData: cert, clientKeyData: key };
  const file = scratch({
    ca: authority.cert,
    cert,
    key,
    reply: JSON.stringify({ apiVersion, kind: "ExecCredential", status }),
  });
  const own = await startCluster({ args: { apiserver: [`--client-ca-file=${file("ca")}`] } });
  onTestFinished(own.stop);
  for (const user of [
    { "client-certificate": "cert", "client-key": "key" },
    { "client-certificate-data": btoa(cert), "client-key-data": btoa(key) },
    { exec: { apiVersion, command: "cat", args: [file("reply")], interactiveMode: "Never" } },
  ]) {
    writeFileSync(
      file("config"),
      config("one", user, loadConnection({ kubeconfig: own.kubeconfig }).cluster),
    );
    expect(await identity(context, [file("config")])).toMatchObject({ username: "dev" });
  }
});

test("an auth-provider's ID token is sent", async (context) => {
  const world = await createWorld();
  const settings = {
    "idp-issuer-url": "https://127.0.0.1:1",
    "client-id": "x",
    "id-token": await tokenOf(world, "oidc"),
  };
  const file = scratch({ config: config("one", { "auth-provider": { name: "oidc", config: settings } }) });
  expect((await identity(context, [file("config")])).username).toBe(
    `system:serviceaccount:${world.name}:oidc`,
  );
});

test("in a pod, the service account is used, and its token is read again once it is refused", async () => {
  const world = await createWorld();
  const file = scratch({ "ca.crt": ca, namespace: "home\n", token: "expired", "no-context": "kind: Config" });
  const { hostname, port } = new URL(cluster.server);
  vi.stubEnv("KUBERNETES_SERVICE_HOST", hostname);
  vi.stubEnv("KUBERNETES_SERVICE_PORT", port);
  vi.stubEnv("KUBECONFIG", file("no-context"));
  const load = () => loadConnection({}, file());
  const client = createTransport(load(), { reload: async () => load() });
  onTestFinished(() => client.close());
  const username = async () =>
    (await client.json<any>("POST", reviews, { body: review })).status.userInfo.username;

  expect([client.namespace, client.context]).toEqual(["home", undefined]);
  await expect(username()).rejects.toMatchObject({ status: 401 });
  writeFileSync(file("token"), await tokenOf(world, "pod"));
  await expect.poll(username).toBe(`system:serviceaccount:${world.name}:pod`);
  // A kubeconfig that names a context wins.
  vi.stubEnv("KUBECONFIG", world.kubeconfig);
  expect(load().context).toBeDefined();
});
