import { readFileSync } from "node:fs";
import { credentials, loadPackageDefinition, makeGenericClientConstructor } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { service as health } from "grpc-health-check";
import { expect, onTestFinished, test } from "vitest";
import { serviceName } from "../../../src/cloud/grpc/schema.js";
import { freePort } from "../../../src/testbed/run/lab/ports.js";
import { template } from "../../support/builders.js";
import { scratch, serve } from "../../support/cli.js";
import { startFaultProxy } from "../../support/fault-proxy.js";
import { createWorld, startWorld } from "../../support/world.js";

test("the provider is not ready, and does not listen, before the first node list", async () => {
  const world = await createWorld();

  const [http, grpc] = [await freePort(), await freePort()];

  const proxy = await startFaultProxy(world.kubeconfig, scratch()("kubeconfig"));
  onTestFinished(proxy.stop);
  proxy.fault = ({ url }) => (url.startsWith("/api/v1/nodes") ? 503 : undefined);
  const starting = world.start({
    kubeconfig: proxy.kubeconfig,
    httpListen: `127.0.0.1:${http}`,
    listen: `127.0.0.1:${grpc}`,
  });
  const statusOf = async (path) => (await fetch(`http://127.0.0.1:${http}${path}`)).status;
  await expect.poll(() => proxy.requests.some(({ url }) => url.startsWith("/api/v1/nodes"))).toBe(true);
  expect([await statusOf("/healthz"), await statusOf("/readyz")]).toEqual([200, 503]);
  await expect(fetch(`http://127.0.0.1:${grpc}`)).rejects.toMatchObject({ cause: { code: "ECONNREFUSED" } });
  proxy.fault = () => undefined;
  await starting;
  expect(await statusOf("/readyz")).toBe(200);
});

test("gRPC health and reflection answer", async () => {
  const { provider } = await startWorld();
  const checker: any = new (makeGenericClientConstructor(health as any, "Health"))(
    provider.address,
    credentials.createInsecure(),
  );
  const protos: any = loadPackageDefinition(
    loadSync("node_modules/@grpc/reflection/build/proto/grpc/reflection/v1/reflection.proto"),
  );
  const mirror = new protos.grpc.reflection.v1.ServerReflection(
    provider.address,
    credentials.createInsecure(),
  );
  onTestFinished(() => [checker, mirror].forEach((client) => client.close()));
  expect(
    await new Promise((resolve) => checker.Check({ service: "" }, (_, reply) => resolve(reply))),
  ).toEqual({ status: "SERVING" });
  const stream = mirror.ServerReflectionInfo();
  stream.write({ listServices: "" });
  stream.end({ fileContainingSymbol: serviceName });
  const [list, file] = await stream.toArray();
  expect(list.listServicesResponse.service).toContainEqual({ name: serviceName });
  expect(file.fileDescriptorResponse.fileDescriptorProto[0].includes("NodeGroupIncreaseSize")).toBe(true);
});

test("the metrics count what happened, and hold every name and label that the dashboard queries", async () => {
  const groups = { web: { capacity: 2 }, spot: { interruption: { meanLifetime: "1ms", notice: "0" } } };
  const world = await createWorld({
    templates: [template("web"), template("spot")],
    config: { simulation: { groups } },
  });
  const proxy = await world.startBehindProxy();
  await world.increase("web", 3);
  await world.increase("spot", 1);
  await world.increase("none", 1).catch(() => {});
  await world.settled("spot", 0);
  proxy.fault = ({ isWatch }) => (isWatch ? 500 : undefined);
  proxy.resetWatches();
  await expect.poll(world.metrics).toContain('kwok_provider_api_errors_total{code="500"}');
  const metrics = await world.metrics();
  for (const line of [
    'instances{group="web",state="running"} 2',
    'instances{group="web",state="failed"} 1',
    'target_size{group="web"} 3',
    'grpc_calls_total{method="NodeGroupIncreaseSize",code="OK"} 2',
    'grpc_call_duration_seconds_count{method="NodeGroupIncreaseSize",code="NOT_FOUND"} 1',
    'node_registration_seconds_count{group="web"} 2',
    'launch_failures_total{group="web",code="STOCKOUT"} 1',
  ]) {
    expect(metrics).toContain(`kwok_provider_${line}\n`);
  }

  const { panels } = JSON.parse(readFileSync("deploy/chart/files/dashboard.json", "utf8"));
  const queries = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
  expect(queries.length).toBeGreaterThan(8);
  for (const query of queries) {
    const [name] = /kwok_provider_\w+/.exec(query) ?? [];
    const sample = metrics.split("\n").find((line) => new RegExp(`^${name}[{ ]`).test(line));
    expect(sample, query).toBeDefined();
    for (const label of /by \((.*?)\)/.exec(query)?.[1].split(", ") ?? [])
      expect(sample).toContain(`${label}="`);
  }
});

test("the time billed to the provider leaves out what its caller does between calls", async () => {
  const world = await createWorld();
  const { address, httpAddress } = await serve([
    ...world.flags,
    "--listen=127.0.0.1:0",
    "--http-listen=127.0.0.1:0",
  ]);
  world.connect(address);
  const read = async (name) =>
    Number(
      new RegExp(`^${name} (.*)`, "m").exec(await (await fetch(`http://${httpAddress}/metrics`)).text())?.[1],
    );
  for (let call = 0; call < 2000; call++) await world.rpc.call("GPULabel");
  const before = await read("kwok_provider_grpc_caller_wait_seconds_total");
  const start = performance.now();
  for (let call = 0; call < 500; call++) {
    await world.rpc.call("GPULabel");
    for (const until = performance.now() + 2.5; performance.now() < until;);
  }
  // However slow the machine, the caller's own 1.25 s cannot be in it. Half is allowed for work that overlaps.
  expect((await read("kwok_provider_grpc_caller_wait_seconds_total")) - before).toBeLessThan(
    (performance.now() - start) / 1000 - 0.6,
  );
});

test("a slow look at the lock is no API error, which would put a run's figures in doubt", async () => {
  const world = await createWorld();
  const proxy = await world.startBehindProxy();
  let looks = 0;
  proxy.fault = ({ method, url }) =>
    method === "GET" && url.includes("-state-") && ++looks ? "silence" : undefined;
  await expect.poll(() => looks).toBeGreaterThan(2);
  proxy.fault = () => undefined;
  expect(await world.metrics()).not.toMatch(/^kwok_provider_api_errors_total\{code="network"/m);
});
