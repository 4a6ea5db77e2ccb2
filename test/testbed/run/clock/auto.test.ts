import { readdirSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { isRunning } from "../../../../src/base/process-id.js";
import { deployment } from "../../../support/builders.js";
import { childrenOf, provider, run } from "../../../support/runs.js";

const oneNode = [{ scaleGroup: { group: "web", to: 1 } }, { wait: { readyNodes: 1 } }];
const untilAsleep = (read) =>
  expect.poll(() => read("events.jsonl"), { timeout: 120_000 }).toContain('"type":"step","title":"sleep');

const cronJob = {
  apiVersion: "batch/v1",
  kind: "CronJob",
  metadata: { name: "report" },
  spec: {
    schedule: "*/5 * * * *",
    jobTemplate: { spec: { template: deployment("report", 1, { restartPolicy: "Never" }).spec.template } },
  },
};

test("by default a run skips time: a CronJob keeps its schedule, and nothing is doubted", async () => {
  const { child, file, result } = run({
    provider,
    steps: [...oneNode, { apply: cronJob }, { sleep: "20m" }],
  });
  expect(await child).toMatchObject({ exitCode: 0, stderr: expect.not.stringContaining("in real time") });
  expect(result()).toMatchObject({
    speed: 1,
    clock: { kind: "skipping" },
    figures: { pods: 4, podsNeverBound: 0 },
    fidelity: { trusted: true },
  });
  // Its logs are as open as its other results, so that another user can merge them.
  expect(readdirSync(file("out/logs"))).toContain("provider.log");
  expect(statSync(file("out/logs")).mode).toBe(statSync(file("out")).mode);
});

test("after a long quiet time, a Job still ends at its deadline", async () => {
  const template = deployment("late", 1, { restartPolicy: "Never" }).spec.template;
  template.metadata.annotations = { "kwok-grpc-provider/runs-for": "1h" };
  const job = {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name: "late" },
    spec: { activeDeadlineSeconds: 400, template },
  };
  const { child, events } = run({
    provider,
    steps: [...oneNode, { sleep: "5m" }, { apply: job }, { sleep: "8m" }],
  });
  await child;
  expect(Math.abs(events("pod-ended")[0].at - events("pod")[0].at - 400)).toBeLessThan(4);
});

test("a number holds the skipping clock to so many times real time, with the same figures and no doubt", async () => {
  const steps = [...oneNode, { apply: cronJob }, { sleep: "3m" }];
  const { child, result } = run({ provider, speed: 12, startAt: "01:58", steps });
  expect(await child).toMatchObject({ exitCode: 0, stderr: expect.not.stringContaining("speed") });
  const { clock, timeline } = result();
  expect(result()).toMatchObject({
    clock: { kind: "skipping", speedLimit: 12 },
    figures: { pods: 1 },
    fidelity: { trusted: true },
  });
  expect(timeline.at.at(-1) / clock.realSeconds).toBeLessThan(12.01);
});

test("a request does not meet the API server's closing of an idle connection", async () => {
  const steps = Array.from({ length: 12 }, (_, index) => [
    { sleep: `${89 + (index % 3)}s` },
    { simulation: { defaults: { bootDelay: `${index + 1}s` } } },
  ]).flat();
  const { child, result } = run({ provider, steps });
  await child;
  expect(result()).toMatchObject({ outcome: "passed", fidelity: { trusted: true } });
});

test("a kill of the runner leaves no program, stopped or running, and no files", async () => {
  const { child, file, read } = run({ provider, steps: [{ sleep: "1000h" }] });
  await untilAsleep(read);
  await sleep(500);
  const pids = childrenOf(child.pid);
  expect(pids.length).toBeGreaterThan(5);
  child.kill("SIGKILL");
  await expect.poll(() => pids.filter((pid) => isRunning(pid))).toEqual([]);
  expect(readdirSync(file())).toEqual(["out", "s.yaml"]);
});

test.each([
  ["the runner and its programs", (pid) => [pid, ...childrenOf(pid)]],
  ["the runner alone", (pid) => [pid]],
])("a pause of %s leaves no doubt", async (_, paused) => {
  const { child, read, result } = run({ provider, steps: [...oneNode, { sleep: "5m" }] });
  await untilAsleep(read);
  const pids = paused(child.pid);
  for (const pid of pids) process.kill(pid, "SIGSTOP");
  // Longer than a call or a scrape may take.
  await sleep(11_000);
  for (const pid of pids) process.kill(pid, "SIGCONT");
  await child;
  expect(result()).toMatchObject({ outcome: "passed", fidelity: { trusted: true } });
});
