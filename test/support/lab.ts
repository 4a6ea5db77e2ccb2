import { expect } from "vitest";
import { createProviderClient, listGroups } from "../../src/cloud/grpc/client.js";
import { apply } from "../../src/kube/apply.js";
import { listAll } from "../../src/kube/list.js";
import { findKwok } from "../../src/testbed/run/install/kwok.js";
import { gatherPrograms } from "../../src/testbed/run/install/programs.js";
import { launchLab } from "../../src/testbed/run/lab/lab.js";
import { Processes } from "../../src/testbed/run/lab/processes.js";
import { inputOf, settings, yamlOf } from "./builders.js";
import { scratch } from "./cli.js";

export function needKwok({ skip }) {
  skip(!findKwok(), "kwok is not installed; run `lab install`");
}

export function needAutoscaler(context) {
  context.skip(!process.env.CLUSTER_AUTOSCALER, "CLUSTER_AUTOSCALER is not set");
  needKwok(context);
}

export const impatient = [
  "--scan-interval=1s",
  "--scale-down-delay-after-add=0s",
  "--scale-down-unneeded-time=3s",
  "--unremovable-node-recheck-timeout=1s",
  "--node-delete-delay-after-taint=0s",
  "--max-scale-down-parallelism=1000",
];

/** A lab with real kwok and the real autoscaler, stopped after the test. */
export function startRealLab(context, options) {
  needAutoscaler(context);
  return startTestLab(context, { ...options, autoscaler: "auto" });
}

export async function startTestLab(
  context,
  { templates, autoscaler = false, config = {}, flags = [], file = scratch({}, context.onTestFinished) }: any,
) {
  const directory = file();
  const input = inputOf(yamlOf(settings(config), ...templates));
  const processes = new Processes(directory);
  const args = { autoscaler: [...impatient, ...flags] };
  const lab = await launchLab({
    name: "e2e",
    directory,
    processes,
    input,
    programs: await gatherPrograms({ autoscaler, kwok: "find", progress() {} }),
    args,
    progress() {},
  });
  const rpc = createProviderClient({ address: lab.info.address });
  context.onTestFinished(async () => {
    rpc.close();
    await lab.stop();
  });
  const pods = (app) =>
    listAll<any>(lab.client, "/api/v1/namespaces/default/pods", { labelSelector: `app=${app}` });
  const sizes = async () =>
    Object.fromEntries((await listGroups(rpc)).map(({ id, target, deleting }) => [id, target + deleting]));
  const until = (read) => (context.expect ?? expect).poll(read, { timeout: 170_000, interval: 1000 });
  return {
    ...lab,
    processes,
    rpc,
    restartAutoscaler(extraFlags) {
      args.autoscaler.push(...extraFlags);
      return lab.restart("autoscaler");
    },
    pods,
    sizes,
    until,
    groups: () => listGroups(rpc),
    deploy: (body) =>
      apply(
        lab.client,
        `/apis/apps/v1/namespaces/default/${body.kind.toLowerCase()}s/${body.metadata.name}`,
        body,
      ),
    running: (app, count) =>
      until(async () => (await pods(app)).filter(({ status }) => status.phase === "Running").length).toBe(
        count,
      ),
    nodes: () => listAll<any>(lab.client, "/api/v1/nodes"),
    providerMetrics: async () => (await fetch(`http://${lab.info.httpAddress}/metrics`)).text(),
    status: async () =>
      (
        await lab.client.json<any>(
          "GET",
          "/api/v1/namespaces/kube-system/configmaps/cluster-autoscaler-status",
        )
      ).data.status,
  };
}
