import { readdirSync, readFileSync } from "node:fs";
import { execa } from "execa";
import { beforeEach, expect, test } from "vitest";
import { parse } from "yaml";
import { csiNode, load, template, yamlOf } from "../support/builders.js";
import { scratch } from "../support/cli.js";
import { chart, needHelm, render } from "../support/helm.js";

beforeEach(needHelm);

const notFake = { key: "kwok.x-k8s.io/node", operator: "DoesNotExist" };
const termsOf = ({ affinity }) =>
  affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms;
const read = (file) => readFileSync(file, "utf8");

test("the chart lints", async () => {
  expect((await execa("helm", ["lint", "--strict", chart])).stdout).toContain("0 chart(s) failed");
});

test.each([
  [{ replicas: 2 }, /replicas/],
  [{ tls: { mode: "none" } }, /tls.mode/],
  [{ config: { simulation: { seeds: 1 } } }, /seeds/],
  [{ tls: { mode: "existing" } }, /set tls.existing.(server|client)Secret/],
  [{ config: { nodegroups: { fromNodeAnnotationKey: "x" } } }, /fromNodeLabelKey to null/],
])("the values %j are refused", async (values, message) => {
  await expect(render(values)).rejects.toThrow(message);
});

test("every pod takes the global settings and stays off fake nodes, whatever affinity is given", async () => {
  const own = ["a", "b"].map((key) => ({ matchExpressions: [{ key, operator: "Exists" }] }));
  const objects = await render({
    kwok: { enabled: true },
    global: { imageRegistry: "mirror.example", imagePullSecrets: ["pull"] },
    commonLabels: { team: "x" },
    affinity: {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: own } },
    },
  });
  const pods = objects.flatMap(({ spec }) => (spec?.template ? [spec.template.spec] : []));
  expect(pods).toHaveLength(3);
  for (const pod of pods) {
    expect(termsOf(pod)).toEqual(
      own.map(({ matchExpressions }) => ({ matchExpressions: [...matchExpressions, notFake] })),
    );
    expect(pod).toMatchObject({
      imagePullSecrets: [{ name: "pull" }],
      containers: [{ image: expect.stringMatching(/^mirror\.example\//) }],
    });
  }
  expect(objects.filter(({ metadata }) => metadata.labels.team !== "x")).toEqual([]);
  for (const file of ["autoscaler", "kwok"])
    expect(termsOf(parse(read(`deploy/${file}-values.yaml`)))).toEqual([{ matchExpressions: [notFake] }]);
});

test.each([[[template("web")]], [`  # indented\n${yamlOf(template("web"))}`]])(
  "templates and the simulation reach the provider",
  async (templates) => {
    const config = {
      nodegroups: { fromNodeLabelKey: "pool" },
      simulation: { groups: { web: { capacity: 2_000_000 } } },
    };
    const maps = (await render({ templates, config })).filter(({ kind }) => kind === "ConfigMap");
    expect(load(yamlOf(...maps)).groups).toMatchObject([{ id: "web", behaviour: { capacity: 2_000_000 } }]);
  },
);

test("keepNodesOnUninstall leaves out the cleanup", async () => {
  expect(
    (await render({ keepNodesOnUninstall: true })).filter(
      ({ metadata }) => metadata.annotations?.["helm.sh/hook"],
    ),
  ).toEqual([]);
});

test("the plain manifests are what the chart renders", async () => {
  const file = scratch();
  await execa("deploy/render-manifests.sh", [file()]);
  const objects = (path) =>
    read(path)
      .split(/^---$/m)
      .map((text) => parse(text));
  for (const name of readdirSync(file()))
    expect(objects(`deploy/manifests/${name}`)).toEqual(objects(file(name)));
  expect(readdirSync("deploy/manifests")).toEqual(readdirSync(file()));
});

test("the docs name every value, and the chart's version is the package's", () => {
  const docs = read("docs/chart.md");
  const paths = (value, path): string[] =>
    docs.includes(`\`${path}\``)
      ? []
      : value?.constructor === Object && Object.keys(value).length > 0
        ? Object.entries(value).flatMap(([key, child]) => paths(child, path ? `${path}.${key}` : key))
        : [path];
  expect(
    Object.entries(parse(read(`${chart}/values.yaml`))).flatMap(([key, value]) => paths(value, key)),
  ).toEqual([]);
  expect(parse(read(`${chart}/Chart.yaml`)).appVersion).toBe(JSON.parse(read("package.json")).version);
});

const skip = { config: { nodes: { skipCSINode: true } } };
test.each([
  [{}, true],
  // An upgrade with --reuse-values keeps the earlier default.
  [{ extraRights: { csiNodes: false } }, true],
  [skip, false],
  [{ ...skip, extraRights: { csiNodes: true } }, true],
  [{ ...skip, templates: [template("web"), csiNode("web", 1)] }, true],
  [{ ...skip, existingConfigMaps: { config: "mine" } }, true],
])("with %j, the provider's right to CSINodes is %s", async (values, isGranted) => {
  const role = (await render(values)).find(
    ({ kind, metadata }) =>
      kind === "ClusterRole" && metadata.labels["app.kubernetes.io/component"] === "provider",
  );
  expect(role.rules.some(({ resources }) => resources.includes("csinodes"))).toBe(isGranted);
});
