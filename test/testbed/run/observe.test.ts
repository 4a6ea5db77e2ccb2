import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { parseStatus } from "../../../src/autoscaler/status.js";
import { createLogReader } from "../../../src/autoscaler/log-reader.js";
import { understand } from "../../../src/autoscaler/words.js";
import { createKubeClient } from "../../../src/kube/direct-client.js";
import { Clock } from "../../../src/testbed/run/clock/clock.js";
import { observePods } from "../../../src/testbed/run/observe/pods.js";
import { scratch } from "../../support/cli.js";
import { story } from "../../support/events.js";
import { startFaultProxy } from "../../support/fault-proxy.js";
import { createWorld } from "../../support/world.js";

test("a pod that was made and bound while the watch was broken has the wait of its timestamps", async () => {
  const world = await createWorld();
  const proxy = await startFaultProxy(world.kubeconfig, scratch()("kubeconfig"));
  const [client, watching, clock, run] = [
    createKubeClient({ kubeconfig: proxy.kubeconfig }),
    new AbortController(),
    new Clock(),
    story(),
  ];
  onTestFinished(() => {
    watching.abort();
    client.close();
    proxy.stop();
  });
  const emit = (event) => run.emit(clock.time(), event.type, event);
  await observePods(
    { client, emit, clock, signal: watching.signal },
    { workloadOf: ({ metadata }) => (metadata.namespace === world.name ? "app" : undefined) },
  );
  clock.start();
  proxy.fault = ({ isWatch }) => (isWatch ? 410 : 503);
  proxy.resetWatches();
  await expect.poll(() => run.history.mishaps.gaps).toHaveLength(1);
  const pods = `/api/v1/namespaces/${world.name}/pods`;
  await world.kube.text("POST", pods, {
    body: {
      metadata: { name: "p" },
      spec: { schedulerName: "none", containers: [{ name: "c", image: "c" }] },
    },
  });
  await sleep(3000);
  await world.kube.text("POST", `${pods}/p/binding`, {
    body: { metadata: { name: "p" }, target: { name: "somewhere" } },
  });
  proxy.fault = () => undefined;
  await expect.poll(() => run.history.cluster.total.bound.value).toBe(1);
  await expect.poll(() => run.history.mishaps.openGap("pods")).toBeUndefined();
  expect(run.end(clock.time()).figures.podWaitMax).toBeGreaterThan(2.9);
});

test("what the log, Events and the status say of one thing is one decision, and a repeat is another", () => {
  const run = story();
  const readLog = createLogReader();
  function hear(at, channel, message, subject?) {
    const statement = { message, fields: {}, isError: false, wallMs: 0 };
    for (const event of channel === "log" ? readLog(statement) : understand(statement, channel, subject))
      run.emit(at, event.type, event);
  }
  for (const id of ["default/a", "default/b"]) run.pod(0, id);
  for (const at of [1, 16]) {
    hear(at + 0.2, "event", "Scale-up: setting group web size to 2 instead of 0 (max: 9)");
    hear(at, "log", "Final scale-up plan: [{web 0->2 (max: 9)}]");
    hear(at, "log", "Scale-up: setting group web size to 2");
  }
  for (const id of ["a", "b"])
    hear(16.3, "event", "pod triggered scale-up: [{web 0->2 (max: 9)}]", `pod/default/${id}`);
  hear(
    17,
    "log",
    'Failed adding 2 nodes (2 unseen previously) to group web due to OutOfResource.STOCKOUT; errorMessages=[]string{"x"}',
  );
  hear(
    17,
    "log",
    "Disabling scale-up for node group web until 2026-01-01 00:05:00 +0000 UTC; errorClass=OutOfResource; errorCode=STOCKOUT",
  );
  hear(17.1, "event", "Failed adding 2 nodes to group web due to OutOfResource.STOCKOUT; source errors: x");
  hear(
    18,
    "event",
    "pod didn't trigger scale-up: 1 max node group size reached, 1 in backoff after failed scale-up",
    "pod/default/a",
  );
  hear(
    18,
    "event",
    "pod didn't trigger scale-up: 1 in backoff after failed scale-up, 1 max node group size reached",
    "pod/default/b",
  );
  hear(19, "event", "Removed unregistered node kwok:web-1");
  hear(19, "log", "Removing 2 unregistered nodes for node group web");
  hear(90, "event", "Removed unregistered node kwok:web-3");
  expect(run.end(100).decisions).toMatchObject([
    { at: 1, kind: "scale-up", group: "web", count: 2 },
    { at: 16, kind: "scale-up", message: expect.stringContaining("2 pods of app (default/a, default/b)") },
    { kind: "failure", reason: "STOCKOUT", count: 2 },
    { kind: "backoff", reason: "STOCKOUT" },
    { kind: "refusal", count: 2 },
    { kind: "give-up", group: "web", count: 2 },
    { kind: "give-up", message: "removed kwok:web-3, which never registered" },
  ]);
});

test("the status is read as free text and as YAML", () => {
  const text = `Cluster-autoscaler status at 2026-01-01:\nCluster-wide:\n  Health:      Unhealthy (ready=0)\n\nNodeGroups:\n  Name:        web\n  Health:      Healthy (ready=0 cloudProviderTarget=0 (minSize=1, maxSize=9))\n  ScaleUp:     Backoff (ready=0)\n`;
  const yaml = `clusterWide: {health: {status: Unhealthy}}\nnodeGroups:\n- {name: web, health: {status: Healthy, minSize: 1, maxSize: 9, cloudProviderTarget: 0}, scaleUp: {status: Backoff}}`;
  const groups = [
    { name: "web", isHealthy: true, backoff: "a failed scale-up", minSize: 1, maxSize: 9, target: 0 },
  ];
  expect([text, yaml].map(parseStatus)).toEqual([
    { isHalted: true, groups },
    { isHalted: true, groups },
  ]);
});
