// Where @kubernetes/client-node differs from kubectl, and so our own code stays. Once one fails, the library can take over.
import { readFileSync } from "node:fs";
import { KubeConfig, KubernetesObjectApi, PatchStrategy } from "@kubernetes/client-node";
import { afterEach, expect, test, vi } from "vitest";
import { createObjects } from "../../src/kube/objects.js";
import { scratch } from "../support/cli.js";
import { cluster, config, identity, nowhere, token } from "../support/kubeconfigs.js";
import { createWorld } from "../support/world.js";

afterEach(() => void vi.unstubAllEnvs());

/** What the library would send, going by KUBECONFIG. */
async function libraryOptions() {
  const library = new KubeConfig();
  library.loadFromDefault();
  const options: any = {};
  await library.applyToHTTPSOptions(options);
  return { ...options, context: library.getCurrentContext() };
}

test("of several files it follows the last, and it fails on a missing one or a repeated name", async (context) => {
  const file = scratch({ one: config("one", { token }), two: config("two", { token }, nowhere) });
  const contexts: string[] = [];
  for (const names of [
    ["one", "two"],
    ["absent", "one"],
    ["one", "one"],
  ]) {
    expect((await identity(context, names.map(file))).context).toBe("one");
    contexts.push(
      await libraryOptions().then(
        ({ context }) => context,
        () => "fails",
      ),
    );
  }
  expect(contexts).toEqual(["two", "fails", "fails"]);
});

test("it ignores tokenFile, as-groups and HTTPS_PROXY", async (context) => {
  const file = scratch({
    token,
    config: config("one", { tokenFile: "token", as: "dev", "as-groups": ["a"] }),
  });
  vi.stubEnv("HTTPS_PROXY", "http://127.0.0.1:1");
  expect((await identity(context, [file("config")])).groups).toContain("a");
  expect((await libraryOptions()).headers).toEqual({ "Impersonate-User": "dev" });
  vi.stubEnv(
    "KUBECONFIG",
    scratch({ k: config("one", { token }, { ...cluster, server: "https://cluster.invalid" }) })("k"),
  );
  expect((await libraryOptions()).agent.constructor.name).toBe("Agent");
});

test("it tells an exec plugin nothing, and keeps from the user what that asks of them", async (context) => {
  const apiVersion = "client.authentication.k8s.io/v1";
  const reply = JSON.stringify({ apiVersion, kind: "ExecCredential", status: { token } });
  const file = scratch({ reply });
  const sameStderr = `[ /dev/stderr -ef /proc/$PPID/fd/2 ] && echo shown || echo hidden`;
  const script = `echo \${KUBERNETES_EXEC_INFO:+told} $(${sameStderr}) > ${file("seen")}; cat ${file("reply")}`;
  const exec = { apiVersion, command: "sh", args: ["-c", script], interactiveMode: "Never" };
  await identity(context, [scratch({ k: config("one", { exec }) })("k")]);
  expect(readFileSync(file("seen"), "utf8")).toBe("told shown\n");
  await libraryOptions();
  expect(readFileSync(file("seen"), "utf8")).toBe("hidden\n");
});

test("its apply drops a misspelt field in silence, and a LimitRange's default", async () => {
  const { kube, name: namespace, kubeconfig } = await createWorld();
  const library = new KubeConfig();
  library.loadFromFile(kubeconfig);
  const range = (name, limit) => ({
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: { name, namespace },
    spec: { limits: [{ type: "Container", ...limit }] },
  });
  const ours = (object) => createObjects(kube).apply(object, object, "test");
  const theirs = (object) =>
    KubernetesObjectApi.makeApiClient(library).patch(
      object,
      undefined,
      undefined,
      "test",
      true,
      PatchStrategy.ServerSideApply,
    );
  const stored = async (name) => (await createObjects(kube).get(range(name, {})))?.spec?.limits;

  await expect(ours(range("a", { mxa: {} }))).rejects.toThrow(/mxa: field not declared/);
  await theirs(range("b", { mxa: {}, default: { cpu: "1" } }));
  expect(await stored("b")).toEqual([{ type: "Container" }]);
  await ours(range("c", { default: { cpu: "1" } }));
  expect(await stored("c")).toMatchObject([{ default: { cpu: "1" } }]);
});
