import { execa } from "execa";
import { expect, test } from "vitest";
import { createKubeClient } from "../../../../src/kube/direct-client.js";
import { listAll } from "../../../../src/kube/list.js";
import { deployment, yamlOf } from "../../../support/builders.js";
import { cli, cliJson, scratch } from "../../../support/cli.js";
import { csiNodeFaults } from "../../../support/csi-nodes.js";
import { needKwok } from "../../../support/lab.js";
import { needProgram } from "../../../support/programs.js";

test("in a lab with --pools, kubectl applies, scales and deletes pools, and a deleted member returns", async (context) => {
  needKwok(context);
  needProgram(context, "kubectl");
  const file = scratch();
  const options = { env: { XDG_STATE_HOME: file() } };
  context.onTestFinished(async () => {
    await cli(["lab", "down", "live"], options);
  });
  expect(await cli(["lab", "up", "live", "--pools"], options)).toMatchObject({ exitCode: 0 });
  const [{ kubeconfig }] = await cliJson(["lab", "list"], options);
  const client = createKubeClient({ kubeconfig });
  context.onTestFinished(() => client.close());
  const kubectl = async (words, input = "") =>
    (
      await execa("kubectl", ["--kubeconfig", kubeconfig, "--cache-dir", file("kube"), ...words.split(" ")], {
        input,
      })
    ).stdout;
  const count = async (resource) =>
    (await listAll(client, resource, { labelSelector: "kwok.x-k8s.io/controller" })).length;
  const kinds = [
    "/api/v1/nodes",
    "/apis/apps/v1/deployments",
    "/apis/batch/v1/jobs",
    "/apis/apps/v1/daemonsets",
    "/apis/apps/v1/statefulsets",
    "/api/v1/persistentvolumes",
    "/api/v1/pods",
  ];
  const counts = () => Promise.all(kinds.map(count));

  await kubectl("apply -f test/fixtures/pools.yaml");
  await kubectl("wait --for=condition=Available pools --all --timeout=60s");
  await expect.poll(counts).toEqual([4, 2, 2, 1, 2, 4, 19]);
  expect(await kubectl("get nodepools")).toMatch(/WANTED +MEMBERS +AVAILABLE.*\nfleet +4 +4 +True/);
  await expect.poll(() => kubectl("get pvc -o jsonpath={..phase}")).toBe("Bound Bound Bound Bound");

  for (const member of ["node/fleet-1", "pod/api-0", "deployment/api-1"]) {
    const uid = () => kubectl(`get ${member} --ignore-not-found -o jsonpath={.metadata.uid}`);
    const before = await uid();
    await kubectl(`delete ${member} --wait=false`);
    await expect.poll(async () => ![before, ""].includes(await uid())).toBe(true);
  }

  await expect.poll(() => csiNodeFaults(client)).toEqual([]);

  await kubectl('patch podpool api --type=merge -p {"spec":{"podCount":-1}}');
  await expect
    .poll(() => kubectl("get podpool api -o wide"))
    .toMatch(/-1 +3 +False .*podCount: write a whole number/);
  await kubectl('patch podpool api --type=merge -p {"spec":{"podCount":5}}');
  await expect.poll(() => kubectl("get podpool api")).toMatch(/5 +5 +True/);

  await kubectl("delete -f test/fixtures/pools.yaml");
  await expect.poll(counts, { timeout: 100_000 }).toEqual([0, 0, 0, 0, 0, 0, 0]);
  await expect.poll(() => csiNodeFaults(client)).toEqual([]);

  await kubectl(
    "apply -f -",
    yamlOf(
      deployment("operator", 1, { containers: [{ name: "manager", image: "example/kwok-operator:1" }] }),
    ),
  );
  expect(await cli(["pools", "serve", "--kubeconfig", kubeconfig])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("kwok-operator runs in this cluster (Deployment default/operator)"),
  });
});
