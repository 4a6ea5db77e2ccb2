import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { execa } from "execa";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { installRelease } from "../../../../src/testbed/run/install/autoscaler.js";
import { findControlPlane } from "../../../../src/testbed/run/install/control-plane.js";
import { installKubectl } from "../../../../src/testbed/run/install/kubectl.js";
import { installKwok } from "../../../../src/testbed/run/install/kwok.js";
import { etcdVersion } from "../../../../src/testbed/run/install/official-releases.js";
import { gatherPrograms } from "../../../../src/testbed/run/install/programs.js";
import { scratch } from "../../../support/cli.js";
import { autoscalerLayer, startRegistry } from "../../../support/registry.js";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const quiet = { progress() {} };
const sha256 = (content) => createHash("sha256").update(content).digest("hex");

/** A machine without conda or Go, and a local server laid out like the official release hosts. */
async function freshMachine({ corrupt = "" } = {}) {
  const file = scratch();
  const etcd = `etcd-${etcdVersion}-linux-${process.arch === "x64" ? "amd64" : process.arch}`;
  for (const directory of [etcd, "bin"]) mkdirSync(file(directory));
  writeFileSync(file(`${etcd}/etcd`), "etcd");
  await execa("tar", ["-czf", "etcd.tgz", etcd], { cwd: file() });
  const archive = readFileSync(file("etcd.tgz"));

  const requests: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    requests.push(url);
    if (url.includes("1.36.txt")) response.writeHead(404).end();
    else if (url.endsWith("stable-1.33.txt")) response.end("v1.33.9\n");
    else if (url.endsWith("SHA256SUMS"))
      response.end(`${sha256("")}  other.zip\n${sha256(archive)}  ${etcd}.tar.gz\n`);
    else if (url.endsWith(".sha256")) response.end(sha256(url.slice(0, -7)));
    else if (corrupt && url.endsWith(corrupt)) response.end("damaged");
    else response.end(url.endsWith(".tar.gz") ? archive : url);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  vi.stubEnv("KWOK_GRPC_PROVIDER_MIRROR", `http://127.0.0.1:${(server.address() as any).port}`);
  vi.stubEnv("KWOK_GRPC_PROVIDER_OFFLINE", "");
  vi.stubEnv("XDG_CACHE_HOME", file("cache"));
  vi.stubEnv("PATH", file("bin"));
  vi.spyOn(process, "platform", "get").mockReturnValue("linux");
  return { file, requests };
}

test("official releases are downloaded once, with progress", async () => {
  const { requests } = await freshMachine();
  const lines: string[] = [];
  const binaries = await findControlPlane({ progress: (line) => lines.push(line) }, "1.33");
  expect(readFileSync(binaries.etcd, "utf8")).toBe("etcd");
  expect(readFileSync(binaries["kube-scheduler"], "utf8")).toMatch(
    /^\/release\/v1\.33\.9\/bin\/linux\/\w+\/kube-scheduler$/,
  );
  expect(lines.join("\n")).toMatch(/downloading .*kube-apiserver\n {2}100%/);
  const count = requests.length;
  expect(await findControlPlane(quiet, "1.33")).toEqual(binaries);
  expect(requests).toHaveLength(count);
  expect(readFileSync(await installKwok(quiet), "utf8")).toContain("/kwok/releases/download/");
});

test.each(["kube-scheduler", ".tar.gz"])("a damaged %s is refused and not kept", async (corrupt) => {
  const { file } = await freshMachine({ corrupt });
  await expect(findControlPlane(quiet)).rejects.toThrow(/digest is \w+, but the release lists/);
  expect(readdirSync(file("cache/kwok-grpc-provider")).filter((entry) => entry !== "etcd")).toEqual([]);
});

test("a binary on PATH is used, unless another version is asked for", async () => {
  const { file } = await freshMachine();
  writeFileSync(file("bin/kube-apiserver"), "#!/bin/sh\necho Kubernetes v1.31.2", { mode: 0o755 });
  const found = async (version?) => (await findControlPlane(quiet, version))["kube-apiserver"];
  expect([await found(), await found("1.31")]).toEqual([
    file("bin/kube-apiserver"),
    file("bin/kube-apiserver"),
  ]);
  expect(await found("1.33")).toContain("kubernetes-1.33");
});

test("kubectl is of the API server's version, unless one is on PATH", async () => {
  const { file } = await freshMachine();
  writeFileSync(file("kube-apiserver"), "#!/bin/sh\necho Kubernetes v1.31.2", { mode: 0o755 });
  const install = () => installKubectl(file("kube-apiserver"), quiet);
  expect(readFileSync(await install(), "utf8")).toMatch(/^\/release\/v1\.31\.2\/bin\/linux\/\w+\/kubectl$/);
  writeFileSync(file("bin/kubectl"), "", { mode: 0o755 });
  expect(await install()).toBe(file("bin/kubectl"));
});

test("off Linux and without conda, the way out is named", async () => {
  await freshMachine();
  vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  await expect(findControlPlane(quiet)).rejects.toThrow(/only for Linux.*Dockerfile's lab target/);
});

test("sources fall through, and the last error lists them all", async () => {
  const { file } = await freshMachine();
  for (const tool of ["micromamba", "go"])
    writeFileSync(file(`bin/${tool}`), `#!/bin/sh\necho ${tool} says no\nexit 1`, { mode: 0o755 });
  expect((await findControlPlane(quiet, "1.33"))["kube-apiserver"]).toContain("kubernetes-1.33");
  await expect(findControlPlane(quiet, "1.36")).rejects.toThrow(
    /^cannot get kubernetes-1.36. Tried conda \(micromamba says no\), then the official release \(.*HTTP 404\). Choose another/,
  );
  expect(readFileSync(await installKwok(quiet), "utf8")).toContain("/kwok/releases/download/");
});

test("an autoscaler's version picks its own Kubernetes, or the default with a warning", async (context) => {
  const registry = await startRegistry(context);
  await freshMachine();
  const releases = process.env.KWOK_GRPC_PROVIDER_MIRROR;
  vi.stubEnv("KWOK_GRPC_PROVIDER_MIRROR", registry.mirror);
  for (const version of ["1.33.6", "1.36.1"]) {
    await registry.push(`v${version}`, [autoscalerLayer(version)]);
    await installRelease(version, quiet);
  }
  vi.stubEnv("KWOK_GRPC_PROVIDER_MIRROR", releases);
  const lines: string[] = [];
  const gather = (choices) =>
    gatherPrograms({ ...choices, kwok: "find", progress: (line) => lines.push(line) });
  expect(await gather({ autoscaler: "1.33" })).toMatchObject({
    kubernetesVersion: "1.33",
    autoscaler: { version: "1.33.6" },
  });
  expect(await gather({ autoscaler: "1.36" })).toMatchObject({ kubernetesVersion: "1.34.3" });
  expect(lines.join("\n")).toMatch(/warning: autoscaler 1.36.1 runs on Kubernetes 1.34.3/);
  await expect(gather({ autoscaler: "1.36", kubernetesVersion: "1.33" })).rejects.toThrow(
    /needs 1.34 or later/,
  );
});
