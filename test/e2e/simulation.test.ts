import { describe, test } from "vitest";
import { mayDropBalancingFlags } from "../../src/autoscaler/balancing.js";
import { compareVersions } from "../../src/base/versions.js";
import { writeProviderConfig } from "../../src/testbed/run/lab/provider-config.js";
import { deployment, inputOf, settings, template, yamlOf } from "../support/builders.js";
import { startRealLab } from "../support/lab.js";

const pair = [template("cheap"), template("dear")];
const priced = (cheap) => ({
  simulation: { groups: { cheap: { pricePerHour: 0.1, ...cheap }, dear: { pricePerHour: 0.5 } } },
});
const flags = ["--expander=price"];

describe.concurrent("with the real autoscaler", { timeout: 400_000 }, () => {
  test("the price expander picks the cheaper of two groups of the same shape", async (context) => {
    const lab = await startRealLab(context, { templates: pair.toReversed(), config: priced({}), flags });
    for (const replicas of [1, 2, 3, 4]) {
      await lab.deploy(deployment("app", replicas));
      await lab.running("app", replicas);
    }
    context.expect(await lab.sizes()).toEqual({ cheap: 4, dear: 0 });
  });

  test("a stock-out puts the group in backoff, its failed instances go, and pods land on the other group", async (context) => {
    const lab = await startRealLab(context, { templates: pair, config: priced({ capacity: 0 }), flags });
    await lab.deploy(deployment("app", 3));
    await lab.running("app", 3);
    await lab.until(lab.sizes).toEqual({ cheap: 0, dear: 3 });
    context.expect(await lab.status()).toMatch(/STOCKOUT[^]*Backoff|Backoff[^]*STOCKOUT/);
  });

  test("a never-registering node is given up after the group's provision time", async (context) => {
    const config = priced({
      neverRegisterRate: 1,
      listDelay: "3s",
      autoscalingOptions: { maxNodeProvisionTime: "15s" },
    });
    const lab = await startRealLab(context, { templates: pair, config, flags });
    const since = Date.now();
    await lab.deploy(deployment("app", 1));
    await lab.until(lab.sizes).toEqual({ cheap: 1, dear: 0 });
    await lab.running("app", 1);
    await lab.until(lab.sizes).toEqual({ cheap: 0, dear: 1 });
    context.expect(Date.now() - since).toBeGreaterThan(15_000);
  });

  test("listed at once, a never-registering node has its group picked again from 1.36, with no backoff", async (context) => {
    const config = priced({ neverRegisterRate: 1, autoscalingOptions: { maxNodeProvisionTime: "15s" } });
    // Both deadlines then fall well between two loops.
    const lab = await startRealLab(context, {
      templates: pair,
      config,
      flags: [...flags, "--scan-interval=6s"],
    });
    await lab.deploy(deployment("app", 1));
    const increases = async () =>
      /NodeGroupIncreaseSize",code="OK"} (\d+)/.exec(await lab.providerMetrics())?.[1];
    await lab.until(increases).toBe("2");
    const retries = compareVersions(lab.info.autoscalerVersion ?? "", "1.36") >= 0;
    await lab.until(lab.sizes).toEqual(retries ? { cheap: 1, dear: 0 } : { cheap: 0, dear: 1 });
  });

  test.for([
    ["that it knows by its prefix", "startup-taint.cluster-autoscaler.kubernetes.io/cni", []],
    [
      "that a flag names",
      "node.cilium.io/agent-not-ready",
      ["--ignore-taint=node.cilium.io/agent-not-ready"],
    ],
  ] as const)(
    "a pod waits for a start-up taint %s, and one node is enough",
    async ([, key, flags], context) => {
      const lab = await startRealLab(context, {
        templates: [template("web", { taints: [{ key, value: "true", effect: "NoSchedule" }] })],
        config: { simulation: { defaults: { startupTaints: [{ key, for: "8s" }] } } },
        flags: [...flags, "--scale-down-unneeded-time=1h"],
      });
      await lab.deploy(deployment("app", 1));
      await lab
        .until(async () => (await lab.nodes())[0]?.spec.taints.map((taint) => taint.key))
        .toContain(key);
      context.expect((await lab.pods("app"))[0].spec.nodeName).toBeUndefined();
      await lab.running("app", 1);
      context.expect(await lab.sizes()).toEqual({ web: 1 });
    },
  );

  test.for([false, true])(
    "with topUp: false, --enforce-node-group-min-size=%s decides whether the minimum is reached",
    async (isOn, context) => {
      const lab = await startRealLab(context, {
        templates: [template("web", { min: 2 })],
        config: { simulation: { defaults: { topUp: false } } },
        flags: [`--enforce-node-group-min-size=${isOn}`],
      });
      await lab
        .until(async () => Number(/"Refresh",code="OK"} (\d+)/.exec(await lab.providerMetrics())?.[1]))
        .toBeGreaterThan(8);
      context.expect(await lab.sizes()).toEqual({ web: isOn ? 2 : 0 });
    },
  );

  test("interrupted nodes are replaced, and the group still scales up afterwards", async (context) => {
    const templates = [template("spot")];
    const lab = await startRealLab(context, { templates });
    const simulate = (defaults) =>
      writeProviderConfig(
        lab.client,
        "default",
        inputOf(yamlOf(settings({ simulation: { defaults } }), ...templates)),
      );
    await lab.deploy(deployment("app", 3));
    await lab.running("app", 3);
    const first = (await lab.nodes()).map(({ metadata }) => metadata.name);
    await simulate({ interruption: { meanLifetime: "1s", notice: "10s" } });
    await lab
      .until(async () => (await lab.nodes()).filter(({ metadata }) => first.includes(metadata.name)))
      .toEqual([]);
    await simulate({});
    await lab.deploy(deployment("app", 5));
    // Kubernetes takes about a minute to clear the pods of a node that is gone.
    await lab
      .until(async () => (await lab.pods("app")).filter(({ spec }) => first.includes(spec.nodeName)))
      .toEqual([]);
    await lab.running("app", 5);
    await lab.until(lab.sizes).toEqual({ spot: 5 });
  });

  test("three zones fill evenly, with two partitions", async (context) => {
    const config = { partitions: ["a", "b"], simulation: { defaults: { zones: ["x", "y", "z"] } } };
    const lab = await startRealLab(context, {
      templates: [template("web")],
      config,
      flags: ["--balance-similar-node-groups"],
    });
    context.skip(
      mayDropBalancingFlags(lab.info.autoscalerVersion),
      "it may not ignore the partition's label",
    );
    for (const replicas of [4, 12]) {
      await lab.deploy(deployment("app", replicas));
      await lab.running("app", replicas);
    }
    await lab.until(lab.sizes).toEqual({ "web-x": 4, "web-y": 4, "web-z": 4 });
  });

  test("a group whose min-count exceeds its capacity does not stall the others", async (context) => {
    const config = { simulation: { groups: { short: { capacity: 1 } } } };
    const lab = await startRealLab(context, {
      templates: [template("short", { min: 3 }), template("web")],
      config,
    });
    for (const replicas of [3, 0]) {
      await lab.deploy(deployment("app", replicas, { nodeSelector: { pool: "web" } }));
      await lab.running("app", replicas);
      await lab.until(lab.sizes).toEqual({ short: 1, web: replicas });
    }
  });

  test("a per-group unneeded time takes effect", async (context) => {
    const config = {
      simulation: { groups: { quick: { autoscalingOptions: { scaleDownUnneededTime: "3s" } } } },
    };
    const templates = [template("quick", { desired: 2 }), template("slow", { desired: 2 })];
    const lab = await startRealLab(context, { templates, config, flags: ["--scale-down-unneeded-time=1h"] });
    await lab.until(lab.sizes).toEqual({ quick: 0, slow: 2 });
  });

  test("a node with a readyDelay is taken up by kwok and runs pods", async (context) => {
    const lab = await startRealLab(context, {
      templates: [template("web")],
      config: { simulation: { defaults: { bootDelay: "2s", readyDelay: "5s" } } },
    });
    await lab.deploy(deployment("app", 2));
    await lab.running("app", 2);
    context.expect(await lab.sizes()).toEqual({ web: 2 });
  });
});
