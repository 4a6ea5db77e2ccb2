import { describe, test } from "vitest";
import { compareVersions } from "../../src/base/versions.js";
import { listAll } from "../../src/kube/list.js";
import { csiNode, deployment, resourceSlice, statefulSet, template } from "../support/builders.js";
import { startRealLab } from "../support/lab.js";

const dra = "/apis/resource.k8s.io/v1";
const needRecent = ({ skip }, lab) =>
  skip(compareVersions(lab.info.autoscalerVersion, "1.35") < 0, "needs autoscaler 1.35 or later");

describe.concurrent("with the real autoscaler", { timeout: 400_000 }, () => {
  test("pods with ResourceClaims scale a group from one node up and back", async (context) => {
    const lab = await startRealLab(context, {
      templates: [template("gpu", { min: 1 }), resourceSlice("gpu", "d0", "d1")],
    });
    needRecent(context, lab);
    await lab.client.text("POST", `${dra}/deviceclasses`, { body: { metadata: { name: "any" }, spec: {} } });
    const spec = {
      spec: { devices: { requests: [{ name: "device", exactly: { deviceClassName: "any" } }] } },
    };
    await lab.client.text("POST", `${dra}/namespaces/default/resourceclaimtemplates`, {
      body: { metadata: { name: "one" }, spec },
    });
    const claiming = {
      requests: { cpu: "100m" },
      resourceClaims: [{ name: "device", resourceClaimTemplateName: "one" }],
    };
    for (const [replicas, nodes] of [
      [6, 3],
      [0, 1],
    ]) {
      await lab.deploy(deployment("app", replicas, claiming));
      await lab.running("app", replicas);
      await lab.until(lab.sizes).toEqual({ gpu: nodes });
      await lab.until(() => listAll(lab.client, `${dra}/resourceslices`)).toHaveLength(nodes);
    }
  });

  test("CSI-aware scheduling respects an attach limit, in one scale-up", async (context) => {
    const lab = await startRealLab(context, { templates: [template("web", { min: 1 }), csiNode("web", 2)] });
    needRecent(context, lab);
    await lab.restartAutoscaler(["--enable-csi-node-aware-scheduling", "--max-nodes-total=1"]);
    // Only then may the node become its group's template, which is how the autoscaler learns the limit.
    await lab
      .until(async () => Date.now() - Date.parse((await lab.nodes())[0].metadata.creationTimestamp))
      .toBeGreaterThan(65_000);
    await lab.deploy(statefulSet("db", 8));
    // It may grow only once all six wait, or a scan among them would make two scale-ups.
    const isRefused = ({ status }) =>
      status.conditions?.some(({ message }) => /max volume count/.test(message));
    await lab.until(async () => (await lab.pods("db")).filter(isRefused)).toHaveLength(6);
    await lab.restartAutoscaler(["--max-nodes-total=0"]);
    await lab.running("db", 8);
    context.expect(await lab.sizes()).toEqual({ web: 4 });
    context
      .expect(await lab.providerMetrics())
      .toContain('calls_total{method="NodeGroupIncreaseSize",code="OK"} 1\n');
    await lab.deploy(statefulSet("db", 0));
    await lab.until(() => listAll(lab.client, "/apis/storage.k8s.io/v1/csinodes")).toHaveLength(1);
  });
});
