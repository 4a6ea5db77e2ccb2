import { readdirSync, readFileSync } from "node:fs";
import { execa } from "execa";
import { test } from "vitest";
import { apply } from "../../src/kube/apply.js";
import { deployment, namedTemplate, statefulSet, template } from "../support/builders.js";
import { cli, scratch } from "../support/cli.js";
import { type, zone } from "../support/dumps.js";
import { startRealLab } from "../support/lab.js";
import { needProgram } from "../support/programs.js";
import { doubtsIn, placementAt } from "../support/runs.js";

const kinds = "nodes,pods,daemonsets,deployments,statefulsets,pdb,pv,priorityclasses,namespaces,configmaps";
const gpuTaint = { key: "nvidia.com/gpu", effect: "NoSchedule" };
const anywhere = { tolerations: [{ operator: "Exists" }] };
const on = (pool, cpu) => ({ requests: { cpu }, nodeSelector: { pool } });

test(
  "a lab with mixed groups that has grown and shrunk imports, and starts as it was three times of three",
  { timeout: 900_000 },
  async (context) => {
    const { expect } = context;
    const kubectl = needProgram(context, "kubectl");
    const machine = (name, group, cpu, sizes = {}) =>
      namedTemplate(name, group, { labels: { [type]: name }, resources: { cpu }, ...sizes });
    const lab = await startRealLab(context, {
      templates: [
        machine("m5", "spot", "4", { max: 60 }),
        machine("m6", "spot", "6"),
        machine("c5", "base", "8", { min: 2, max: 20 }),
        template("gpu", { resources: { "nvidia.com/gpu": "1" }, taints: [gpuTaint], max: 4 }),
        template("idle", { taints: [{ key: "idle", effect: "NoSchedule" }], max: 7 }),
      ],
      config: {
        simulation: {
          groups: {
            spot: {
              offerings: [
                { template: "m5", zones: ["a", "b", "c"], pricePerHour: 0.07 },
                { template: "m6", zones: ["a", "b"], pricePerHour: 0.1 },
              ],
            },
            base: { offerings: [{ zones: ["a", "b"] }] },
          },
        },
      },
    });
    const apps = Array.from({ length: 8 }, (_, n) => `app${n}`);
    async function scaleApps(count) {
      for (const [n, app] of apps.entries())
        await lab.deploy(deployment(app, count, on(n < 6 ? "spot" : "base", `${900 + 200 * n}m`)));
      for (const app of apps) await lab.running(app, count);
    }
    const train = deployment("train", 2, { requests: { "nvidia.com/gpu": "1" }, ...anywhere });
    Object.assign(train.spec.template.spec.containers[0], { env: [{ name: "TOKEN", value: "hunter2" }] });
    const agent = {
      ...deployment("agent", undefined, { requests: { cpu: "100m" }, ...anywhere }),
      kind: "DaemonSet",
    };
    for (const body of [agent, train, statefulSet("db", 3), deployment("asleep", 0)]) await lab.deploy(body);
    await apply(lab.client, "/apis/policy/v1/namespaces/default/poddisruptionbudgets/db", {
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: { name: "db" },
      spec: { maxUnavailable: 0, selector: { matchLabels: { app: "db" } } },
    });
    await scaleApps(20);
    const peak = (await lab.nodes()).length;
    await scaleApps(13);
    await lab.until(async () => (await lab.nodes()).length).toBeLessThan(peak);
    await lab.restartAutoscaler(["--scale-down-unneeded-time=10h"]);
    const isSettled = async () => {
      const [nodes, groups, agents] = [await lab.nodes(), await lab.groups(), await lab.pods("agent")];
      const told = [...(await lab.status()).matchAll(/cloudProviderTarget[:=] ?(\d+)/g)].reduce(
        (sum, [, count]) => sum + Number(count),
        0,
      );
      return [groups.reduce((sum, { target }) => sum + target, 0), agents.length, told].every(
        (count) => count === nodes.length,
      );
    };
    for (const app of apps) await lab.running(app, 13);
    await lab.running("db", 3);
    await lab.until(isSettled).toBe(true);

    const kube = async (...args) =>
      (await execa(kubectl, ["--kubeconfig", lab.info.kubeconfig, ...args])).stdout;
    const text = await kube("get", kinds, "-A", "-o", "json");
    const file = scratch({
      "dump.json": text,
      "info.txt": await kube("cluster-info", "dump", "-A", "-o", "yaml"),
    });
    const groups = (await lab.groups()).map(({ id, target, min, max }) => ({ id, nodes: target, min, max }));
    async function importTo(name, ...flags) {
      const outcome = await cli(["import", ...flags, "--out", file(name), "-o", "json"]);
      expect(outcome).toMatchObject({ exitCode: 0 });
      return JSON.parse(outcome.stdout);
    }
    const summary = await importTo("dump", "-f", file("dump.json"));
    await importTo("live", "--kubeconfig", lab.info.kubeconfig);
    await lab.stop();
    const read = (name) => readFileSync(file(name), "utf8");
    expect(summary.groups).toEqual(groups.sort((a, b) => a.id.localeCompare(b.id)));
    expect(summary.comparison.model).toEqual(summary.comparison.dump);
    expect((await importTo("info", "-f", file("info.txt"))).comparison).toEqual(summary.comparison);
    for (const name of ["groups.yaml", "workloads.yaml", "placement.csv"])
      expect(read(`live/${name}`)).toBe(read(`dump/${name}`));
    expect(text).toContain("hunter2");
    expect(
      readdirSync(file("dump"))
        .map((name) => read(`dump/${name}`))
        .join(""),
    ).not.toContain("hunter2");

    const ofKind = (kind) => JSON.parse(text).items.filter((each) => each.kind === kind);
    const real = ofKind("Node").map(({ metadata: { name, labels } }) => {
      const pods = ofKind("Pod").filter(
        ({ spec, metadata }) => spec.nodeName === name && !metadata.deletionTimestamp,
      );
      return [
        `${labels.pool} ${labels[zone] ?? ""}:`,
        ...pods.map(({ metadata }) => metadata.labels.app).sort(),
      ].join(" ");
    });
    expect(real.length).toBeGreaterThan(30);
    for (const seed of ["1", "2", "3"]) {
      const flags = ["--out", file(seed), "--seed", seed, "--autoscaler", process.env.CLUSTER_AUTOSCALER];
      const { exitCode, stderr } = await cli([
        "run",
        file("dump/scenario.yaml"),
        "--set",
        "warmUp=null",
        ...flags,
      ]);
      expect(exitCode, stderr).toBe(0);
      expect(placementAt(read(`${seed}/events.jsonl`))).toEqual(real.toSorted());
      const { figures, fidelity } = JSON.parse(read(`${seed}/result.json`));
      expect([figures.pods, doubtsIn(fidelity)]).toEqual([0, []]);
      expect((figures.cost / figures.duration) * 3600).toBeCloseTo(summary.comparison.dump.costPerHour, 3);
    }
  },
);
