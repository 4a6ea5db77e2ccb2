import { readdirSync, readFileSync } from "node:fs";
import { execa } from "execa";
import { test } from "vitest";
import { parseDocuments } from "../../src/base/yaml.js";
import { apply } from "../../src/kube/apply.js";
import { deployment, statefulSet, template } from "../support/builders.js";
import { cli, scratch } from "../support/cli.js";
import { startRealLab } from "../support/lab.js";
import { needProgram } from "../support/programs.js";

const zone = "topology.kubernetes.io/zone";

test(
  "a dump of a lab imports, and runs to the same nodes with no pod pending",
  { timeout: 400_000 },
  async (context) => {
    const { expect } = context;
    const kubectl = needProgram(context, "kubectl");
    const gpuTaint = { key: "nvidia.com/gpu", effect: "NoSchedule" };
    const lab = await startRealLab(context, {
      templates: [
        ...["a", "b", "c"].map((each) => template(`web-${each}`, { labels: { [zone]: each }, min: 1 })),
        template("gpu", { resources: { "nvidia.com/gpu": "1" }, taints: [gpuTaint] }),
      ],
    });
    const spread = [
      {
        maxSkew: 1,
        topologyKey: zone,
        whenUnsatisfiable: "DoNotSchedule",
        labelSelector: { matchLabels: { app: "web" } },
      },
    ];
    const web = deployment("web", 12, { requests: { cpu: "1700m" }, topologySpreadConstraints: spread });
    Object.assign(web.spec.template.spec.containers[0], { env: [{ name: "TOKEN", value: "hunter2" }] });
    const anywhere = { tolerations: [{ operator: "Exists" }] };
    const agent = deployment("agent", undefined, { requests: { cpu: "100m" }, ...anywhere });
    for (const body of [
      { ...agent, kind: "DaemonSet" },
      web,
      statefulSet("db", 2),
      deployment("train", 2, { requests: { "nvidia.com/gpu": "1" }, ...anywhere }),
    ])
      await lab.deploy(body);
    await apply(lab.client, "/apis/policy/v1/namespaces/default/poddisruptionbudgets/web", {
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: { name: "web" },
      spec: { maxUnavailable: 1, selector: { matchLabels: { app: "web" } } },
    });
    for (const [app, count] of Object.entries({ web: 12, db: 2, train: 2 })) await lab.running(app, count);
    const sizes = { "web-a": 2, "web-b": 2, "web-c": 2, gpu: 2 };
    await lab.until(lab.sizes).toEqual(sizes);
    await lab.running("agent", 8);

    const kinds = "nodes,pods,daemonsets,deployments,statefulsets,pdb,pv,priorityclasses,namespaces";
    const { stdout } = await execa(kubectl, [
      "--kubeconfig",
      lab.info.kubeconfig,
      "get",
      kinds,
      "-A",
      "-o",
      "yaml",
    ]);
    const file = scratch({ "dump.yaml": stdout });
    expect(await cli(["import", "-f", file("dump.yaml"), "--out", file("dump")])).toMatchObject({
      exitCode: 0,
    });
    expect(await cli(["import", "--kubeconfig", lab.info.kubeconfig, "--out", file("live")])).toMatchObject({
      exitCode: 0,
    });
    await lab.stop();
    const read = (name) => readFileSync(file(name), "utf8");
    const objectsOf = (name) => parseDocuments({ name, text: read(`${name}/workloads.yaml`) });
    expect(objectsOf("live")).toEqual(objectsOf("dump"));
    expect(stdout).toContain("hunter2");
    expect(
      readdirSync(file("dump"))
        .map((name) => read(`dump/${name}`))
        .join(""),
    ).not.toContain("hunter2");

    const run = await cli([
      "run",
      file("dump/scenario.yaml"),
      "--out",
      file("out"),
      "--autoscaler",
      process.env.CLUSTER_AUTOSCALER,
    ]);
    expect(run).toMatchObject({ exitCode: 0 });
    const { timeline } = JSON.parse(read("out/result.json"));
    expect(Object.fromEntries(timeline.nodes.map(({ group, counts }) => [group, counts.at(-1)]))).toEqual(
      sizes,
    );
    expect(timeline.pendingPods.at(-1)).toBe(0);
  },
);
