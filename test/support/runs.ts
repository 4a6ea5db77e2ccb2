import { readdirSync, readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { liveNodes } from "../../src/testbed/judge/explain/growth.js";
import { History } from "../../src/testbed/judge/history/history.js";
import { settings, template, yamlOf } from "./builders.js";
import { cli, scratch } from "./cli.js";
import { createWorld } from "./world.js";

export const provider = {
  config: settings(),
  templates: [template("web")],
  simulation: { seed: 7, groups: { web: { pricePerHour: 3600 } } },
};

/** A group that starts with this many nodes, and a setup that waits for them. */
export const withNodes = (desired, simulation = {}) => ({
  provider: { config: settings(), templates: [template("web", { desired })], simulation },
  setup: [{ wait: { readyNodes: desired } }],
});

export function run({ prepare = (_file) => {}, ...scenario }, ...flags) {
  const file = scratch({ "s.yaml": yamlOf({ autoscaler: false, ...scenario }) });
  prepare(file);
  const child = cli(["run", file("s.yaml"), "--out", file("out"), ...flags], { env: { TMPDIR: file() } });
  onTestFinished(async () => {
    child.kill();
    await child;
  });
  const read = (name) => readFileSync(file(`out/${name}`), "utf8");
  return {
    child,
    file,
    read,
    result: () => JSON.parse(read("result.json")),
    events: (type) =>
      read("events.jsonl")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
        .filter((each) => each.type === type),
    /** Of its lab, while that runs. */
    kubeconfig: () => file(`${readdirSync(file()).find((name) => name.startsWith("kwok-run-"))}/kubeconfig`),
  };
}

/** A provider in the shared cluster, and a way to run scenarios against it. */
export async function site(options = {}) {
  const world = await createWorld(options);
  await world.start({ registerReady: true });
  const flags = [...world.flags, "--address", world.provider.address];
  return { world, flags, runThere: (scenario, ...more) => run(scenario, ...flags, ...more) };
}

export const childrenOf = (pid) =>
  (readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? []).map(Number);

export const childOf = (parent, word) =>
  childrenOf(parent).find((pid) =>
    readFileSync(`/proc/${pid}/cmdline`, "utf8")
      .split("\0")
      .slice(0, 3)
      .some((arg) => arg.endsWith(word)),
  );

/** Each node with the workloads of its pods, as the first measured step begins. */
export function placementAt(log): string[] {
  const history = new History();
  for (const event of log
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))) {
    if (event.type === "step" && !event.isSetup) break;
    history.apply(event);
  }
  return liveNodes(history)
    .map(({ group, place, pods }) =>
      [`${group} ${place.split("/").at(-1)}:`, ...[...pods].map(({ workload = "" }) => workload).sort()].join(
        " ",
      ),
    )
    .sort();
}

/** Returns a run's doubts, but for the one that the labs of other tests cause. */
export const doubtsIn = ({ notes }) => notes.filter((note) => !note.startsWith("The machine had other work"));
