import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { dirname } from "node:path";
import { execa } from "execa";
import { afterEach, expect, test, vi } from "vitest";
import { packageFile } from "../../../../src/base/package-files.js";
import {
  installImage,
  installRelease,
  kindOfChoice,
} from "../../../../src/testbed/run/install/autoscaler.js";
import { createAuthority } from "../../../../src/testbed/run/lab/certificates.js";
import { scratch } from "../../../support/cli.js";
import { autoscalerLayer, layer, listen, startRegistry } from "../../../support/registry.js";

afterEach(() => void vi.unstubAllEnvs());

async function machine(context) {
  const registry = await startRegistry(context);
  const file = scratch();
  for (const [name, value] of Object.entries({
    ...registry.env,
    XDG_CACHE_HOME: file("cache"),
    PATH: file("bin"),
  }))
    vi.stubEnv(name, value);
  const lines: string[] = [];
  const options = { progress: (line) => void lines.push(line) };
  const read = async (arriving) => readFileSync((await arriving).binary, "utf8");
  return {
    registry,
    file,
    lines,
    release: (version) => read(installRelease(version, options)),
    image: (name) => read(installImage(name, options)),
    files: () => readdirSync(file(), { recursive: true, encoding: "utf8" }).sort(),
  };
}

test("a minor version is its last patch: one file of one layer is kept, and then the registry is not needed", async (context) => {
  const { registry, release, lines, files } = await machine(context);
  const base = layer({ path: "bin", type: "SymbolicLink", linkpath: "usr/bin" });
  for (const tag of ["v1.35.0", "v1.35.2", "v1.35.10", "v1.35.11-rc.1", "v1.36.1"])
    await registry.push(tag, [
      base,
      layer({ path: "etc/other" }, { path: "./cluster-autoscaler", content: tag }),
    ]);
  expect(await Promise.all([release("1.35"), release("v1.35")])).toEqual(["v1.35.10", "v1.35.10"]);
  expect(new Set(registry.requests.filter((url) => url.includes("/blobs/"))).size).toBe(1);
  expect(lines.join("\n")).toMatch(/downloading [^]*100%/);
  expect(files().filter((path) => path.includes("/bin/"))).toEqual([
    expect.stringMatching(/autoscaler-sha256-\w{64}\/bin\/cluster-autoscaler$/),
  ]);
  expect(await release("1.35.0")).toBe("v1.35.0");
  await registry.stop();
  expect([await release("1.35"), await release("1.35.0")]).toEqual(["v1.35.10", "v1.35.0"]);
});

test.for(["lists its tags", "lists none"])(
  "if a registry that %s lacks the last patch, the highest that it has is taken, with a warning",
  async (kind, context) => {
    const { registry, release, lines } = await machine(context);
    if (kind === "lists none")
      registry.tamper = (url, _, response) => {
        if (url.endsWith("/tags/list")) response.statusCode = 404;
      };
    const push = (tag) => registry.push(tag, [autoscalerLayer(tag)]);
    for (const tag of ["v1.33.0", "v1.33.4", "v1.34.5", "v1.36.0", "v1.40.0"]) await push(tag);
    expect([await release("1.33"), await release("1.36")]).toEqual(["v1.33.4", "v1.36.0"]);
    expect(lines.filter((line) => line.startsWith("warning"))).toEqual([
      expect.stringMatching(/1.33.6 .* 1.33.4 is used.$/),
      expect.stringMatching(/1.36.1 .* 1.36.0 is used. A .0 release has known faults/),
    ]);
    expect(await release("1.40")).toBe("v1.40.0");
    await push("v1.36.1");
    expect(await release("1.36")).toBe("v1.36.1");
    vi.stubEnv("KWOK_GRPC_PROVIDER_OFFLINE", "1");
    expect(await release("1.33")).toBe("v1.33.4");
  },
);

test("a mirror that lists only what it has cached is still asked for the last patch", async (context) => {
  const { registry, release } = await machine(context);
  for (const tag of ["v1.36.0", "v1.36.1"]) await registry.push(tag, [autoscalerLayer(tag)]);
  registry.tamper = (url) => (url.endsWith("/tags/list") ? '{"tags": ["v1.36.0"]}' : undefined);
  expect(await release("1.36")).toBe("v1.36.1");
});

test("empty layers above the binary are passed over", async (context) => {
  const { registry, release } = await machine(context);
  // What Docker adds for a step that changes no file, and the same without compression.
  const standard = Buffer.from("H4sIAAAJbogA/2IYBaNgFIxYAAgAAP//Lq+17wAEAAA=", "base64");
  await registry.push("v1.35.2", [autoscalerLayer("beneath"), standard, Buffer.alloc(1024), layer()]);
  expect(await release("1.35.2")).toBe("beneath");
});

const good = [autoscalerLayer("x".repeat(5000))];
const inBlob = (change) => (url, body, response) =>
  url.includes("/blobs/") ? change(body, response) : undefined;
const cut = inBlob((body, response) => {
  response
    .writeHead(200, { "content-length": body.length })
    .write(body.subarray(0, 20), () => response.destroy());
  return null;
});
const wanted = { path: "cluster-autoscaler", content: "x" };

test.for<[string, any, RegExp]>([
  [
    "a layer with a wrong digest",
    { tamper: inBlob(() => autoscalerLayer("other")) },
    /digest is \w+, but the release lists/,
  ],
  [
    "an index with a wrong digest",
    { tamper: (url, body) => (url.includes("/manifests/v") ? `${body} ` : undefined) },
    /its digest is .* but the registry lists/,
  ],
  [
    "a manifest with a wrong digest",
    { tamper: (url, body) => (url.includes("/manifests/sha") ? `${body} ` : undefined) },
    /its digest is .* but the registry lists/,
  ],
  ["a cut download", { tamper: cut }, /cut off after \d+ bytes/],
  ["an unknown version", { version: "1.35.77" }, /there is no autoscaler 1.35.77.*known releases are 1.27.8/],
  ["a minor version with no image", { tag: "v1.39.0", version: "1.40" }, /there is no autoscaler 1.40.1/],
  [
    "a missing platform",
    { architecture: "riscv64" },
    /not built for linux\/\w+, only for linux\/mips, linux\/riscv64/,
  ],
  [
    "an entry with ../",
    { layers: [layer(wanted, { path: "../../../../escaped" })] },
    /escaped" points outside/,
  ],
  [
    "a symbolic link",
    { layers: [layer({ path: wanted.path, type: "SymbolicLink", linkpath: "/bin/sh" })] },
    /is a link, not a file/,
  ],
  [
    "a hard link",
    { layers: [layer({ path: wanted.path, type: "Link", linkpath: "bin/sh" })] },
    /is a link, not a file/,
  ],
  [
    "a link that leads out",
    { layers: [layer({ path: "out", type: "SymbolicLink", linkpath: "../.." }, wanted)] },
    /link to outside/,
  ],
  [
    "a file that a later layer removes",
    { layers: [...good, layer({ path: ".wh.cluster-autoscaler" })] },
    /has no file \/cluster-autoscaler/,
  ],
  [
    "a short layer that is no archive",
    { layers: [...good, Buffer.from("junk")] },
    /layer sha256:\w+ is refused/,
  ],
  ["a layer that is no archive", { layers: [Buffer.alloc(2000, "junk")] }, /layer sha256:\w+ is refused/],
])("%s is refused, and nothing is left", async ([, given, message], context) => {
  const { registry, release, files } = await machine(context);
  await registry.push(given.tag ?? "v1.35.2", given.layers ?? good, given.architecture);
  if (given.tamper) registry.tamper = given.tamper;
  await expect(release(given.version ?? "1.35.2")).rejects.toThrow(message);
  expect(files().filter((path) => !/^cache(\/kwok-grpc-provider)?$/.test(path))).toEqual([]);
});

test("a download that is cut once, or meets a 503, is tried again", async (context) => {
  const { registry, release } = await machine(context);
  await registry.push("v1.35.2", good);
  const faults = [cut, inBlob((_, response) => void (response.statusCode = 503))];
  registry.tamper = (url, ...rest) => (url.includes("/blobs/") ? faults.shift()?.(url, ...rest) : undefined);
  expect(await release("1.35.2")).toHaveLength(5000);
  expect(faults).toEqual([]);
});

test("a host that never answers is given up; offline, none is asked", async (context) => {
  const { registry, release } = await machine(context);
  vi.stubEnv("KWOK_GRPC_PROVIDER_OFFLINE", "1");
  await expect(release("1.35")).rejects.toThrow(
    /^cannot get autoscaler 1.35: KWOK_GRPC_PROVIDER_OFFLINE is set. Pass --autoscaler PATH/,
  );
  expect(registry.requests).toEqual([]);
  vi.stubEnv("KWOK_GRPC_PROVIDER_OFFLINE", "0");
  registry.tamper = () => null;
  await expect(release("1.35")).rejects.toThrow(/tags\/list: Headers Timeout/);
});

test("downloads go through HTTPS_PROXY", async (context) => {
  const { registry, file } = await machine(context);
  await registry.push("v1.35.2", good);
  const authority = await createAuthority("mirror");
  writeFileSync(file("ca.crt"), authority.cert);
  const secure = await listen(
    https.createServer(await authority.issue("server"), registry.handle),
    context.onTestFinished,
  );
  const tunnels: any[] = [];
  const proxy = http.createServer().on("connect", ({ url = "" }, socket) => {
    tunnels.push(url);
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(connect(Number(url.split(":")[1]), "127.0.0.1").on("error", () => {})).pipe(socket);
  });
  const env = {
    KWOK_GRPC_PROVIDER_MIRROR: `https://${secure}`,
    HTTPS_PROXY: `http://${await listen(proxy, context.onTestFinished)}`,
    NO_PROXY: "",
    NODE_EXTRA_CA_CERTS: file("ca.crt"),
  };
  const script = `(await import(process.argv[1])).installRelease("1.35.2", { progress() {} })`;
  await execa(
    process.execPath,
    ["--input-type=module", "-e", script, packageFile("dist/testbed/run/install/autoscaler.js")],
    { env },
  );
  expect(tunnels).toContain(secure);
});

test("--autoscaler-image follows a tag that moves, and warns when only the cache is left", async (context) => {
  const { registry, image, lines } = await machine(context);
  const name = `${registry.direct}/autoscaling/cluster-autoscaler:dev`;
  for (const build of ["first", "second"]) {
    await registry.pushPlain("dev", [autoscalerLayer(build)]);
    expect(await image(name)).toBe(build);
  }
  await registry.pushPlain("other", good, "riscv64");
  await expect(image(name.replace(":dev", ":other"))).rejects.toThrow(/only for linux\/riscv64/);
  await registry.stop();
  expect(await image(name)).toBe("second");
  expect(lines.at(-1)).toMatch(/^warning: .*may be out of date/);
  await expect(image("--privileged")).rejects.toThrow(/not an image name/);
});

test("an image that only the local engine has is copied out of a container that never starts", async (context) => {
  const { file, image } = await machine(context);
  mkdirSync(dirname(file("bin/docker")));
  const script = `echo "$@" >> ${file("calls")}\ncase $1 in create) echo box;; container) echo sha256:abc;; cp) printf local > "$3";; esac`;
  writeFileSync(file("bin/docker"), `#!/bin/sh\n${script}`, { mode: 0o755 });
  expect(await image("localhost:1/mine:dev")).toBe("local");
  expect(readFileSync(file("calls"), "utf8")).toMatch(
    /^create --pull=never .* localhost:1\/mine:dev\n.*\ncp box:\/cluster-autoscaler .*\nrm box\n$/,
  );
});

test.for(["never", "missing"])(
  "a docker client without an engine does not hide podman, which has the image with --pull=%s",
  async (pull, context) => {
    const { file, image } = await machine(context);
    mkdirSync(file("bin"));
    const scripts = {
      docker: "echo Cannot connect to the Docker daemon >&2; exit 1",
      podman: `case $1 in create) [ $2 = --pull=${pull} ];; container) echo abc;; cp) printf podman > "$3";; esac`,
    };
    for (const [name, script] of Object.entries(scripts))
      writeFileSync(file(`bin/${name}`), `#!/bin/sh\n${script}`, { mode: 0o755 });
    expect(await image("localhost:1/mine:dev")).toBe("podman");
  },
);

test("a file that exists wins over a version", () => {
  const before = process.cwd();
  process.chdir(scratch({ "1.35": "" })());
  const kinds = ["1.35", "1.34", "v1.34.5", "auto", "./none"].map(kindOfChoice);
  process.chdir(before);
  expect(kinds).toEqual(["path", "version", "version", "auto", "path"]);
});
