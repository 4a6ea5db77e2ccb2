import { describe, test } from "vitest";
import { compareVersions } from "../../src/base/versions.js";
import { explainCluster, explainRun, runScenario } from "../../src/index.js";
import { deployment, settings, template, yamlOf } from "../support/builders.js";
import { cli, cliJson, scratch } from "../support/cli.js";
import { needAutoscaler, startRealLab } from "../support/lab.js";

async function run(context, { templates, simulation, flags = [], steps }: any) {
  needAutoscaler(context);
  const scenario = {
    provider: { config: settings(), templates, simulation },
    autoscaler: { flags },
    steps,
  };
  const file = scratch({ "s.yaml": yamlOf(scenario) }, context.onTestFinished);
  const result = await runScenario(file("s.yaml"), { out: file("out") });
  return { ...result, out: file("out"), error: result.steps.at(-1)?.error };
}

const said = ({ reasons }) => reasons.map(({ by, code }) => `${by} ${code}`);

describe.concurrent("with the real autoscaler", { timeout: 400_000 }, () => {
  test("a stock-out's result names the failed group, the backoff and the fallback, in order", async (context) => {
    const { decisions, summary, out } = await run(context, {
      templates: [template("cheap"), template("dear")],
      simulation: { groups: { cheap: { pricePerHour: 0.1, capacity: 0 }, dear: { pricePerHour: 0.5 } } },
      flags: ["--expander=price"],
      steps: [{ apply: deployment("app", 3) }, { wait: { runningPods: 3 } }],
    });
    const { expect } = context;
    expect(
      decisions.filter(({ kind }) => kind !== "refusal").map(({ kind, group }) => `${kind} ${group}`),
    ).toEqual(["scale-up cheap", "failure cheap", "backoff cheap", "scale-up dear"]);
    expect(summary.join(" ")).toMatch(
      /scale-up of cheap failed \(STOCKOUT\); the autoscaler backed off from it and fell back to dear/,
    );
    expect(said((await explainRun(out, decisions[0].subject))[0])).toEqual(
      expect.arrayContaining(["autoscaler backoff", "inference waited-for-node"]),
    );
    expect(said((await explainRun(out, "group/dear"))[0])).toContain("inference fallback");
  });

  test("explain and doctor give the true reason for each node that stays and each pod that waits", async (context) => {
    const { expect } = context;
    const held = ["bare", "local", "budget", "pinned", "busy"];
    const templates = [
      ...held.map((id) => template(id, { desired: 2 })),
      template("least", { min: 1 }),
      template("full", { max: 1 }),
      template("out"),
    ];
    const config = { simulation: { groups: { out: { capacity: 0 } } } };
    // Until every pod is placed, no node may go.
    const lab = await startRealLab(context, { templates, config, flags: ["--scale-down-unneeded-time=1h"] });
    const on = (pool, extra = {}, replicas = 1) =>
      deployment(pool, replicas, { nodeSelector: { pool }, requests: { cpu: "100m" }, ...extra });
    const post = (path, body) => lab.client.text("POST", path, { body });
    await post("/api/v1/namespaces/default/pods", {
      metadata: { name: "bare", labels: { app: "bare" } },
      spec: on("bare").spec.template.spec,
    });
    await post("/apis/policy/v1/namespaces/default/poddisruptionbudgets", {
      metadata: { name: "b" },
      spec: { maxUnavailable: 0, selector: { matchLabels: { app: "budget" } } },
    });
    const claim = {
      accessModes: ["ReadWriteOnce"],
      storageClassName: "",
      resources: { requests: { storage: "1Gi" } },
    };
    await post("/api/v1/namespaces/default/persistentvolumeclaims", { metadata: { name: "c" }, spec: claim });
    const pinned: any = on("pinned");
    pinned.spec.template.metadata.annotations = { "cluster-autoscaler.kubernetes.io/safe-to-evict": "false" };
    const big = { requests: { cpu: "3" } };
    const claiming = deployment("claim", 1, {
      volumes: [{ name: "v", persistentVolumeClaim: { claimName: "c" } }],
    });
    for (const each of [
      on("local", { volumes: [{ name: "v", emptyDir: {} }] }),
      on("budget"),
      pinned,
      on("busy", big),
      on("full", big, 2),
      on("out"),
      claiming,
    ])
      await lab.deploy(each);
    for (const app of [...held, "full"]) await lab.running(app, 1);

    const { kubeconfig } = lab.info;
    const why = async (subject) => said((await explainCluster({ kubeconfig }, subject))[0]);
    const expectWhy = (subject, ...reasons) =>
      expect.poll(() => why(subject), { interval: 2000 }).toEqual(expect.arrayContaining(reasons));
    for (const [app, code] of [
      ["bare", "no-controller"],
      ["local", "local-storage"],
      ["budget", "disruption-budget"],
      ["pinned", "not-safe-to-evict"],
    ])
      await expectWhy(
        `node/${(await lab.pods(app))[0].spec.nodeName}`,
        `autoscaler ${code}`,
        `inference ${code}`,
      );
    await expectWhy(`node/${(await lab.pods("busy"))[0].spec.nodeName}`, "inference utilisation");
    const least = (await lab.nodes()).find(({ metadata }) => metadata.labels.pool === "least");
    await expectWhy(`node/${least.metadata.name}`, "autoscaler min-size", "inference min-size");
    const waiting = async (app) =>
      `pod/default/${(await lab.pods(app)).find(({ spec }) => !spec.nodeName).metadata.name}`;
    await expectWhy(await waiting("full"), "autoscaler refusal", "inference max-size");
    await expectWhy(await waiting("out"), "autoscaler backoff", "provider capacity");
    expect((await cli(["explain", "--kubeconfig", kubeconfig, "deployment/full"])).stdout).not.toContain(
      "at 0 s",
    );
    await expectWhy(await waiting("claim"), "scheduler Unschedulable", "inference unbound-claim");

    const { findings } = await cliJson(["doctor", "--kubeconfig", kubeconfig]);
    expect(findings.map(({ check }) => check).sort()).toEqual([
      ...Array(4).fill("stuck-node"),
      ...Array(3).fill("stuck-pod"),
    ]);
    expect((await cli(["explain", "--kubeconfig", kubeconfig])).stdout).toMatch(
      /autoscaler \(.* ago\): not enough pod disruption budget[^]*inferred: the PodDisruptionBudget default\/b/,
    );
  });

  test("nodes that anti-affinity, spread or a volume holds are put down to that, by explain and by doctor", async (context) => {
    const zone = "topology.kubernetes.io/zone";
    // Room that stays: the autoscaler moves no pod to a node that is itself to go.
    // Two taints outweigh the one that the autoscaler may already have put on the other node.
    const spare = {
      min: 1,
      taints: ["spare", "reserve"].map((key) => ({ key, effect: "PreferNoSchedule" })),
    };
    const pools = ["apart", "spread", "volume"];
    const templates = pools.flatMap((kind) =>
      ["a", "b"].map((each) =>
        template(`${kind}-${each}`, {
          desired: 1,
          labels: { kind, [zone]: each },
          ...(kind === "volume" && each === "b" && spare),
        }),
      ),
    );
    const lab = await startRealLab(context, { templates, flags: ["--scale-down-unneeded-time=1h"] });
    const small = (name, extra, replicas = 2) =>
      deployment(name, replicas, { requests: { cpu: "100m" }, ...extra, nodeSelector: { kind: name } });
    await lab.client.text("POST", "/api/v1/namespaces/default/persistentvolumeclaims", {
      body: {
        metadata: { name: "c" },
        spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
      },
    });
    const labelSelector = { matchLabels: { app: "spread" } };
    const constraint = {
      maxSkew: 1,
      minDomains: 2,
      topologyKey: zone,
      whenUnsatisfiable: "DoNotSchedule",
      labelSelector,
    };
    await lab.deploy(small("apart", { alone: true }));
    await lab.deploy(small("spread", { topologySpreadConstraints: [constraint] }));
    await lab.deploy(
      small("volume", { volumes: [{ name: "v", persistentVolumeClaim: { claimName: "c" } }] }, 1),
    );
    const { kubeconfig } = lab.info;
    for (const [name, code] of [
      ["apart", "anti-affinity"],
      ["spread", "spread"],
      ["volume", "volume"],
    ])
      await context.expect
        .poll(async () => said((await explainCluster({ kubeconfig }, `deployment/${name}`)).at(-1) as any), {
          interval: 2000,
        })
        .toEqual(["autoscaler no-place-to-move", `inference ${code}`]);
    const { findings } = await cliJson(["doctor", "--kubeconfig", kubeconfig]);
    context.expect(findings.map(({ check }) => check)).toEqual(Array(3).fill("stuck-node"));
    context.expect(findings.at(-1).problem).toMatch(/a month[^]*its volume default\/c is in zone a/);
  });

  test("a timeout names the DaemonSet that leaves a pod no room, beside the autoscaler's words", async (context) => {
    const { spec, ...agent } = deployment("agent", undefined, { requests: { cpu: "1" } });
    const { error } = await run(context, {
      templates: [template("web")],
      steps: [
        { apply: { ...agent, spec, kind: "DaemonSet" } },
        { apply: deployment("big", 1, { requests: { cpu: "3500m" } }) },
        { wait: { runningPods: 1, timeout: "70s" } },
      ],
    });
    context
      .expect(error)
      .toMatch(
        /new node of web would not take it: Insufficient cpu[^]*DaemonSet default\/agent takes 1 core/,
      );
  });

  test("a timeout names the cooldown that keeps a node", async (context) => {
    const steps = [
      { apply: deployment("app", 1) },
      { wait: { runningPods: 1 } },
      { delete: "app" },
      { wait: { nodes: 0, timeout: "30s" } },
    ];
    const { error } = await run(context, {
      templates: [template("web")],
      flags: ["--scale-down-unneeded-time=1s"],
      steps,
    });
    context
      .expect(error)
      .toMatch(/inferred: no node is removed for another 9 min.*--scale-down-delay-after-add/);
  });

  test("a timeout names the label that keeps groups from balancing", async (context) => {
    const steps = [
      { apply: deployment("app", 4) },
      { wait: { runningPods: 4 } },
      { wait: { group: "a", nodes: 2, timeout: "1s" } },
    ];
    const { error } = await run(context, {
      templates: [template("a"), template("b")],
      flags: ["--balance-similar-node-groups"],
      steps,
    });
    context
      .expect(error)
      .toMatch(/Nodes by group: \w 4, \w 0[^]*the label pool.*--balancing-(ignore-label=pool|label)/);
  });

  // With loops every 10 s, no deadline is near one.
  test.for(["30s", "0s"])(
    "a timeout says that instances never register, and whether the autoscaler backs off, with a listDelay of %s",
    async (listDelay, context) => {
      const { error, versions } = await run(context, {
        templates: [template("web")],
        simulation: { defaults: { neverRegisterRate: 1, listDelay } },
        flags: ["--max-node-provision-time=55s"],
        steps: [{ apply: deployment("app", 1) }, { wait: { runningPods: 1, timeout: "250s" } }],
      });
      const retries = listDelay === "0s" && compareVersions(versions.autoscaler ?? "", "1.36") >= 0;
      context.expect(error).toContain("provider: instances of web never register");
      context.expect(error).toMatch(retries ? /times with no backoff/ : /web is in backoff/);
    },
  );

  test("a drain is a scale-down and an eviction", async (context) => {
    const steps = [
      { apply: [deployment("filler", 2, { alone: true })] },
      { wait: { runningPods: 2 } },
      { apply: deployment("app", 2, { requests: { cpu: "600m" } }) },
      { wait: { runningPods: 4 } },
      { name: "drain", delete: "filler" },
      { wait: { nodes: 1, runningPods: 2, timeout: "15m" } },
    ];
    const { decisions, workloads } = await run(context, {
      templates: [template("web")],
      steps,
    });
    context.expect(decisions.filter(({ kind }) => /down|evict/.test(kind))).toMatchObject([
      { kind: "scale-down", reason: "underused", group: "web" },
      { kind: "eviction", count: 1 },
    ]);
    context.expect(workloads.app.evictions).toBe(1);
  });

  test("run --kubeconfig does not simulate against the shape that the autoscaler has cached", async (context) => {
    const { expect } = context;
    const lab = await startRealLab(context, {
      templates: [template("web", { desired: 1, resources: { cpu: "1" } })],
      flags: ["--scale-down-unneeded-time=70s"],
    });
    const scenario = {
      provider: { config: settings(), templates: [template("web")] },
      steps: [{ apply: deployment("app", 1) }, { wait: { runningPods: 1, timeout: "30s" } }],
    };
    const file = scratch({ "s.yaml": yamlOf(scenario) }, context.onTestFinished);
    const runThere = () => runScenario(file("s.yaml"), { kubeconfig: lab.info.kubeconfig });
    await expect(runThere()).rejects.toThrow(/group "web" has nodes of another shape/);
    await lab.until(lab.sizes).toEqual({ web: 0 });
    expect(await runThere()).toMatchObject({
      outcome: "passed",
      versions: { autoscaler: lab.info.autoscalerVersion, kwok: expect.any(String) },
      autoscalerFlags: expect.arrayContaining(["--scale-down-unneeded-time=70s"]),
    });
  });
});
