import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import { connect, createServer } from "node:net";
import { afterEach, expect, inject, onTestFinished, test, vi } from "vitest";
import { loopbackHosts, proxyFor } from "../../src/base/proxy.js";
import { createKubeClient } from "../../src/kube/direct-client.js";
import { cli, scratch } from "../support/cli.js";
import { ca, cluster, config, identity, nowhere, review, reviews, token } from "../support/kubeconfigs.js";

afterEach(() => void vi.unstubAllEnvs());

async function listening(server) {
  const sockets = new Set<any>();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return `127.0.0.1:${server.address().port}`;
}

function tunnel(socket) {
  const upstream = connect(Number(new URL(cluster.server).port), "127.0.0.1");
  socket.pipe(upstream.on("error", () => {})).pipe(socket);
}

test("of several files the first wins, names may repeat, and missing or empty ones are skipped", async (context) => {
  const file = scratch({
    empty: "",
    first: config("one", { token, as: "first" }),
    second: config("two", { token }, nowhere),
    again: config("one", { token, as: "again", "as-groups": ["late"] }, nowhere),
  });
  const paths = ["absent", "empty", "first", "second", "again"].map(file);
  expect(await identity(context, ["", ...paths])).toEqual({
    context: "one",
    username: "first",
    groups: ["system:authenticated"],
  });
});

test("a context may name what other files define, and paths are relative to their own file", async (context) => {
  const file = scratch({ choice: "current-context: one" });
  mkdirSync(file("sub"));
  writeFileSync(file("sub/token"), `${token}\n`);
  writeFileSync(file("sub/ca.crt"), ca);
  const own = { server: cluster.server, "certificate-authority": "ca.crt" };
  writeFileSync(
    file("sub/config"),
    `\uFEFF${config("one", { tokenFile: "token" }, own, { "current-context": "" })}`.replaceAll("\n", "\r\n"),
  );
  expect(await identity(context, [file("choice"), file("sub/config")])).toMatchObject({ username: "admin" });
});

test("impersonation is passed on whole", async (context) => {
  const user = {
    token,
    as: "dev",
    "as-uid": "7",
    "as-groups": ["a", "b"],
    "as-user-extra": { "x.io/k": ["v"] },
  };
  expect(await identity(context, [scratch({ k: config("one", user) })("k")])).toMatchObject({
    username: "dev",
    uid: "7",
    groups: ["a", "b", "system:authenticated"],
    extra: { "x.io/k": ["v"] },
  });
});

test("an exec plugin is told what kubectl tells it", async (context) => {
  const apiVersion = "client.authentication.k8s.io/v1";
  const exec = {
    apiVersion,
    command: "./plugin",
    interactiveMode: "Never",
    provideClusterInfo: true,
    env: [{ name: "SECRET", value: token }],
  };
  const file = scratch({ k: config("one", { exec }) });
  const reply = `{"apiVersion":"${apiVersion}","kind":"ExecCredential","status":{"token":"'$SECRET'"}}`;
  writeFileSync(file("plugin"), `#!/bin/sh\necho $KUBERNETES_EXEC_INFO >> ${file("told")}\necho '${reply}'`, {
    mode: 0o755,
  });
  expect(await identity(context, [file("k")])).toMatchObject({ username: "admin" });
  const told = readFileSync(file("told"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(told.length).toBeGreaterThan(1);
  expect(told.at(-1)).toEqual(told[0]);
});

test("an http:// server, such as kubectl proxy, gets no token", async (context) => {
  const seen = new Set();
  const upstream = createKubeClient({ kubeconfig: inject("kubeconfig" as never) });
  onTestFinished(() => upstream.close());
  const address = await listening(
    http.createServer(async (request, response) => {
      seen.add(request.headers.authorization);
      response.end(await upstream.text("POST", reviews, { body: review }));
    }),
  );
  await identity(context, [scratch({ k: config("one", { token }, { server: `http://${address}` }) })("k")]);
  expect([...seen]).toEqual([undefined]);
});

test.for(["proxy-url", "socks5", "HTTPS_PROXY"])(
  "%s leads through the proxy, which resolves the name",
  async (form, context) => {
    let tunnels = 0;
    const address = await listening(
      form === "socks5"
        ? createServer(async (socket) => {
            await once(socket, "data");
            socket.write(Buffer.from([5, 0]));
            await once(socket, "data");
            socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
            tunnels++;
            tunnel(socket);
          })
        : http.createServer().on("connect", (_, socket) => {
            socket.write("HTTP/1.1 200 OK\r\n\r\n");
            tunnels++;
            tunnel(socket);
          }),
    );
    const own = { ...cluster, server: "https://cluster.invalid", "tls-server-name": "localhost" };
    vi.stubEnv("NO_PROXY", "other.invalid");
    if (form === "HTTPS_PROXY") vi.stubEnv(form, `http://${address}`);
    else own["proxy-url"] = `${form === "socks5" ? form : "http"}://${address}`;
    expect(await identity(context, [scratch({ k: config("one", { token }, own) })("k")])).toMatchObject({
      username: "admin",
    });
    expect(tunnels).toBeGreaterThan(1);
  },
);

test.each([
  ["https://api.example.com", "", true],
  ["https://127.0.0.1:6443", "", false],
  ["https://localhost:6443", "", false],
  ["https://[::1]:6443", "", false],
  ["https://api.example.com", "*", false],
  ["https://api.example.com", "other, Example.com", false],
  ["https://example.com", ".example.com", true],
  ["https://notexample.com", "example.com", true],
  ["https://api.example.com", "api.example.com:6443", true],
  ["https://api.example.com:6443", "api.example.com:6443", false],
  ["https://192.0.2.7", "192.0.2.0/24", false],
  ["https://192.0.2.7", "192.0.2.8,192.0.2.0/99", true],
])("%s with NO_PROXY=%s is proxied: %s", (server, exempt, isProxied) => {
  vi.stubEnv("HTTPS_PROXY", "127.0.0.1:1");
  vi.stubEnv("NO_PROXY", exempt);
  expect(proxyFor(server, loopbackHosts) !== undefined).toBe(isProxied);
});

test("a command that writes names its cluster", async () => {
  const file = scratch({ first: config("one", { token }), second: config("two", { token }, nowhere) });
  expect(
    await cli(["cleanup", "--name=nobody"], { env: { KUBECONFIG: `${file("first")}:${file("second")}` } }),
  ).toMatchObject({
    exitCode: 0,
    stderr: `cluster: ${cluster.server} (context "one")`,
  });
});
