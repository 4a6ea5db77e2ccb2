import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { placeOf } from "../../../src/cloud/config/offerings.js";
import { methods } from "../../../src/cloud/config/simulation.js";
import { FleetError } from "../../../src/cloud/fleet/fleet-error.js";
import { reconfigure } from "../../../src/cloud/fleet/reconfigure.js";
import { kubernetes, service } from "../../../src/cloud/grpc/schema.js";
import { configOf, sizeKey, template } from "../../support/builders.js";
import { createCore } from "../../support/model.js";

const hour = { start: { seconds: 100 }, end: { seconds: 3700 } };
const coreWith = (simulation = {}) =>
  createCore(
    configOf([template("web", { max: 50_000 }), template("gpu", { resources: { "nvidia.com/gpu": "2" } })], {
      simulation,
    }),
  );

test("every method in the schema has a handler", () => {
  expect(Object.keys(service)).toEqual([...methods]);
});

test("a template is encoded once, until the configuration or the emptiest partition changes", async () => {
  const config = (labels) => configOf([template("web", { labels })], { partitions: ["first", "second"] });
  const core = createCore(config({ edition: "earlier" }));
  const ask = () =>
    core.raw("NodeGroupTemplateNodeInfo", service.NodeGroupTemplateNodeInfo.requestSerialize({ id: "web" }));
  expect(await ask()).toBe(await ask());
  expect(String(await ask())).toContain("first");
  reconfigure(core.fleet, core.observer, config({ edition: "later" }));
  expect(String(await ask())).toContain("later");
  const life = { state: "running", uid: "1", seenAt: 0, unlabelled: false, unequipped: false } as const;
  core.fleet.add({ name: "one", groupId: "web", partition: "first", place: placeOf(), life });
  expect(String(await ask())).toContain("second");
});

describe("prices", () => {
  const nodePrice = async (core, node, period: any = hour) =>
    (await core.call("PricingNodePrice", { node, ...period })).price;

  test("a node costs its capacity at the default rates, in either generation's fields", async () => {
    expect(await nodePrice(coreWith(), { labels: { pool: "gpu" } })).toBeCloseTo(
      4 * 0.03 + 16 * 0.004 + 2 * 0.7,
    );
    const halfHour = { oldStart: { seconds: 1 }, oldEnd: { seconds: 1801 } };
    expect(await nodePrice(coreWith(), { annotations: { [sizeKey("name")]: "web" } }, halfHour)).toBeCloseTo(
      0.092,
    );
  });

  test("pricePerHour and rates can be set", async () => {
    const core = coreWith({
      groups: { gpu: { pricePerHour: 0.5 } },
      rates: { cpuPerHour: 1, memoryGiBPerHour: 0.5 },
    });
    expect([
      await nodePrice(core, { labels: { pool: "gpu" } }),
      await nodePrice(core, { labels: { pool: "web" } }),
    ]).toEqual([0.5, 12]);
  });

  const cpu = (amount, field = "requests") => ({ resources: { [field]: { cpu: { text: amount } } } });
  const sidecar = (amount) => ({ ...cpu(amount), restartPolicy: "Always" });
  test.each([
    ["containers add up", { containers: [cpu("1"), cpu("500m")] }, 1.5],
    ["a limit stands in for a request", { containers: [cpu("2", "limits")] }, 2],
    [
      "the largest init container counts alone",
      { containers: [cpu("1")], initContainers: [cpu("3"), cpu("2")] },
      3,
    ],
    ["sidecars run beside the containers", { containers: [cpu("2")], initContainers: [sidecar("1")] }, 3],
    [
      "only earlier sidecars run beside an init container",
      { initContainers: [sidecar("1"), cpu("5"), sidecar("2")] },
      6,
    ],
    [
      "pod-level requests win, and overhead is added",
      { containers: [cpu("1")], ...cpu("4"), overhead: { cpu: { text: "1" } } },
      5,
    ],
  ])("in a pod, %s", async (_, spec, cpus) => {
    const pod = kubernetes.Pod.serialize({ spec });
    expect(await coreWith({ rates: { cpuPerHour: 1 } }).call("PricingPodPrice", { pod, ...hour })).toEqual({
      price: cpus,
    });
  });
});

test("options are absent unless overridden, and then fill both generations' fields", async () => {
  const core = coreWith({
    groups: {
      gpu: { autoscalingOptions: { scaleDownUnneededTime: "1.5s", scaleDownUtilizationThreshold: 0 } },
    },
  });
  const defaults = {
    utilizationThreshold: 0.5,
    gpuUtilizationThreshold: 0.4,
    oldUnreadyTime: { nanoseconds: 6e10 },
    provisionTime: { seconds: 900 },
  };
  expect(await core.call("NodeGroupGetOptions", { id: "web", defaults })).toEqual({ options: null });
  expect((await core.call("NodeGroupGetOptions", { id: "gpu", defaults })).options).toMatchObject({
    utilizationThreshold: 0,
    gpuUtilizationThreshold: 0.4,
    unneededTime: { seconds: 1, nanos: 5e8 },
    oldUnneededTime: { nanoseconds: 1.5e9 },
    unreadyTime: { seconds: 60 },
    oldUnreadyTime: { nanoseconds: 6e10 },
    provisionTime: { seconds: 900 },
    oldProvisionTime: { nanoseconds: 9e11 },
  });
});

test("50,000 failed instances of a long-named group fit the autoscaler's 4 MiB limit", async () => {
  const id = "a-very-long-group-name-".repeat(2) + "x";
  const core = createCore(
    configOf([template(id, { max: 50_000 })], { simulation: { quotas: { q: { groups: [id], nodes: 0 } } } }),
  );
  await core.call("NodeGroupIncreaseSize", { id, delta: 50_000 });
  const reply = await core.raw("NodeGroupNodes", service.NodeGroupNodes.requestSerialize({ id }));
  expect(core.fleet.group(id).counts.failed).toBe(50_000);
  expect(reply.length).toBeLessThan(4 * 2 ** 20);
});

test("arbitrary and damaged requests are answered or refused, and never break a handler", async () => {
  const core = coreWith({ defaults: { autoscalingOptions: { scaleDownUnneededTime: "1s" } } });
  const pod = kubernetes.Pod.serialize({
    spec: { containers: [{ resources: { requests: { cpu: { text: "1" } } } }] },
  });
  const node = { providerID: "kwok:x", labels: { pool: "web" } };
  const valid = {
    id: "gpu",
    delta: 1,
    node,
    nodes: [node],
    pod,
    defaults: { unreadyTime: { seconds: 1 } },
    ...hour,
  };
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...methods),
      fc.option(fc.uint8Array(), { freq: 3 }),
      edits,
      async (method, noise, changes) => {
        const request = Buffer.from(noise ?? service[method].requestSerialize(valid));
        for (const [at, byte] of changes) request[at % request.length] = byte;
        const outcome = await core.raw(method, request).catch((error) => error);
        if (outcome instanceof Error) expect(outcome).toBeInstanceOf(FleetError);
        else expect(service[method].responseDeserialize(outcome)).not.toEqual({ price: NaN });
      },
    ),
    { seed: 1, numRuns: 10_000 },
  );
});
