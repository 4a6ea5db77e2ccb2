import { test } from "vitest";
import { needAutoscaler } from "../support/lab.js";
import { doubtsIn, provider, run } from "../support/runs.js";

const autoscaler = ["--autoscaler", process.env.CLUSTER_AUTOSCALER];

const crd = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: {
    name: "provisioningrequests.autoscaling.x-k8s.io",
  },
  spec: {
    group: "autoscaling.x-k8s.io",
    scope: "Namespaced",
    names: { kind: "ProvisioningRequest", plural: "provisioningrequests" },
    versions: ["v1", "v1beta1"].map((name) => ({
      name,
      served: true,
      storage: name === "v1",
      schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
    })),
  },
};

test("the autoscaler starts after the setup, and finds its CRD there", async (context) => {
  needAutoscaler(context);
  const { child, result } = run(
    {
      provider: { ...provider, simulation: { defaults: { bootDelay: "60s" } } },
      autoscaler: { flags: { "enable-provisioning-requests": true } },
      setup: [
        { apply: crd },
        { pods: { name: "web", count: 2, cpu: 3 } },
        { sleep: "10m" },
        { wait: { nodes: 0 } },
      ],
      steps: [{ wait: { runningPods: 2 } }],
    },
    ...autoscaler,
  );
  context.expect(await child).toMatchObject({ exitCode: 0 });
  const { figures, versions, fidelity } = result();
  context
    .expect([versions.autoscaler, doubtsIn(fidelity)])
    .toEqual([context.expect.stringMatching(/^1\.\d+/), []]);
  context.expect(figures.podWaitMax).toSatisfy((seconds) => seconds > 55 && seconds < 120);
  context.expect(figures.loops).toBeGreaterThan(0);
});
