import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { listOwnedNodes } from "../../src/cloud/state/cleanup.js";
import { apply } from "../../src/kube/apply.js";
import { createKubeClient } from "../../src/kube/direct-client.js";
import { listAll } from "../../src/kube/list.js";
import { deployment } from "../support/builders.js";
import { cliJson } from "../support/cli.js";
import { argsIn } from "../support/engine.js";
import { chart, createSite, needHelm, release } from "../support/helm.js";
import { impatient } from "../support/lab.js";

afterEach(() => void vi.unstubAllEnvs());

/** Only the cluster that TEST_KUBECONFIG names. KUBECONFIG and ~/.kube/config may be production's. */
function needCluster({ skip }) {
  const kubeconfig = process.env.TEST_KUBECONFIG ?? "";
  skip(!kubeconfig, "TEST_KUBECONFIG is not set to a test cluster that has a kubelet");
  // Helm lets these variables override the file's server and context.
  for (const name of Object.keys(process.env)) if (name.startsWith("HELM_KUBE")) vi.stubEnv(name, undefined);
  const client = createKubeClient({ kubeconfig });
  onTestFinished(() => client.close());
  return { kubeconfig, client };
}

const until = (read) => expect.poll(read, { timeout: 180_000, interval: 1000 });
const namesOf = (objects) => objects.map(({ metadata }) => metadata.name).sort();
const wait = ["--wait", "--timeout=5m"];

/** Installs our chart, and then the autoscaler's as our notes say. */
async function installBoth(cluster) {
  const site = await createSite(cluster);
  onTestFinished(async () => {
    await cluster.client.text("DELETE", `/api/v1/namespaces/${site.namespace}`);
  });
  const uninstall = (name) => site.helm(["uninstall", name, "--ignore-not-found", ...wait]);
  const install = (name, ...args) => {
    // Where the hook's image cannot start, the release's cluster roles must still go.
    onTestFinished(async () => {
      await uninstall(name).catch(() => site.helm(["uninstall", name, "--no-hooks"]));
    }, 400_000);
    return site.helm(["install", name, ...args, ...wait]);
  };
  const { stdout: notes } = await install(release, chart, "--set=kwok.enabled=true", ...argsIn("CHART_ARGS"));
  await install(
    "autoscaler",
    process.env.AUTOSCALER_CHART,
    ...[...notes.matchAll(/(-f|--set) '?([^\s']+)/g)].flatMap(([, flag, value]) => [flag, value]),
    ...impatient.map((flag) => flag.replace("--", "--set-string=extraArgs.")),
    ...argsIn("AUTOSCALER_CHART_ARGS"),
  );
  return { ...site, uninstall };
}

/** Pods that the restricted level admits, each of which needs a fake node to itself. */
function podsForFakeNodes(replicas) {
  const body: any = deployment("app", replicas, {
    nodeSelector: { "kwok-nodegroup": "general" },
    securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
  });
  body.spec.template.spec.containers[0].securityContext = {
    allowPrivilegeEscalation: false,
    capabilities: { drop: ["ALL"] },
  };
  return body;
}

test(
  "on a kubelet, both charts scale from zero, up again and down, and the uninstall leaves no node or CSINode",
  { timeout: 1_200_000 },
  async (context) => {
    const cluster = needCluster(context);
    context.skip(
      !process.env.AUTOSCALER_CHART,
      "AUTOSCALER_CHART is not set to the upstream chart's directory",
    );
    needHelm(context);
    const { client, kubeconfig } = cluster;
    const allCsiNodes = async () => namesOf(await listAll(client, "/apis/storage.k8s.io/v1/csinodes"));
    const before = await allCsiNodes();
    const csiNodes = async () => (await allCsiNodes()).filter((name) => !before.includes(name));
    const site = await installBoth(cluster);
    const nodes = async () => namesOf(await listOwnedNodes(client, site.owner));
    expect(await nodes()).toEqual([]);

    for (const replicas of [2, 4, 1]) {
      await apply(client, site.pathOf("deployments/app"), podsForFakeNodes(replicas));
      await until(async () => (await site.get("deployments/app")).status.readyReplicas).toBe(replicas);
      await until(nodes).toHaveLength(replicas);
      await until(csiNodes).toEqual(await nodes());
    }
    const { findings } = await cliJson(["doctor", "--kubeconfig", kubeconfig, "--namespace", site.namespace]);
    // AUTOSCALER_CHART_ARGS may name a release other than the cluster's on purpose.
    expect(findings.filter(({ check }) => check !== "version-skew")).toEqual([]);

    await site.uninstall(release);
    expect(await nodes()).toEqual([]);
    await until(csiNodes).toEqual([]);
  },
);
