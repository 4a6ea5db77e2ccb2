import { expect, test } from "vitest";
import { parseDocuments } from "../../../src/base/yaml.js";
import {
  configOf,
  csiNode,
  load,
  resourceSlice,
  settings,
  template,
  yamlOf,
} from "../../support/builders.js";

const zone = "topology.kubernetes.io/zone";
const cni = { key: "startup-taint.cluster-autoscaler.kubernetes.io/cni", effect: "NoSchedule" };
const defaults = (behaviour) => ({ simulation: { defaults: behaviour } });
const named = (name, node) => ({ ...node, metadata: { ...node.metadata, name } });

test.each<any>([
  [
    "a group's second shape",
    [
      template("web", { labels: { [zone]: "a" } }),
      named("big", template("web", { max: 5, labels: { [zone]: "b" }, resources: { cpu: "64" } })),
    ],
    {},
    /"big" differs from "template-web" \(resources, zone, max-count\) and is not used/,
  ],
  [
    "a start-up taint",
    [template("web", { taints: [cni] })],
    {},
    /start-up taint .*\/cni is left out.*startupTaints/,
  ],
  [
    "a slice of no template",
    [template("web"), resourceSlice("other", "d0")],
    {},
    /"template-other", but no template has that name/,
  ],
  [
    "a DRA group without a node",
    [template("web"), resourceSlice("web", "d0")],
    {},
    /cannot start from zero: the protocol cannot carry/,
  ],
  [
    "an option of newer autoscalers",
    [template("web")],
    defaults({ autoscalingOptions: { zeroOrMaxNodeScaling: true } }),
    /zeroOrMaxNodeScaling is ignored by autoscalers before 1.33/,
  ],
  [
    "a zone's id",
    [template("web", { labels: { [zone]: "a", "topology.k8s.aws/zone-id": "use1-az1" } })],
    defaults({ zones: ["a", "b"] }),
    /zone-id names the template's own zone/,
  ],
])("%s gets a warning", (_, templates, config, message) => {
  expect(configOf(templates, config).warnings).toContainEqual(expect.stringMatching(message));
});

test("what is used whole gets no warning", () => {
  const templates = [
    template("web", { min: 1, taints: [cni] }),
    named("twin", template("web")),
    resourceSlice("web", "d0"),
    csiNode("web", 1),
  ];
  expect(configOf(templates, defaults({ startupTaints: [{ ...cni, for: "1s" }] })).warnings).toEqual([]);
});

test("a ConfigMap key that is not read is named", () => {
  const data = { templates: yamlOf(template("web")), resourceSlices: "x" };
  const { warnings } = load(
    yamlOf(settings(), { kind: "ConfigMap", metadata: { name: "kwok-provider-templates" }, data }),
  );
  expect(warnings).toEqual([
    expect.stringMatching(/the key "resourceSlices" is not read. The protocol cannot carry DRA devices/),
  ]);
});

test("every label that names the template's zone names the group's", () => {
  const labels = {
    [zone]: "us-east-1a",
    "topology.ebs.csi.aws.com/zone": "us-east-1a",
    "example.com/place": "us-east-1a",
    tier: "a",
  };
  const { groups } = configOf(
    [template("web", { labels })],
    defaults({ zones: ["us-east-1a", "us-east-1b"] }),
  );
  expect(Object.values(groups[1].template.labels)).toEqual([
    "web",
    "us-east-1b",
    "us-east-1b",
    "us-east-1b",
    "a",
  ]);
});

test("a grouping label with an empty value is called that", () => {
  expect(() => configOf([template("")])).toThrow(/"pool" is on the templates .* but its value is empty/);
});

test("a custom resource keeps its types, and Kubernetes' own text fields their spelling", () => {
  const text = `
apiVersion: example.com/v1
kind: Thing
metadata: {name: 1, labels: {version: 1.10}}
spec: {values: [1, 2], flags: {debug: true}, name: 5}
---
apiVersion: v1
kind: Pod
metadata: {name: p}
spec: {containers: [{args: [1.10], env: [{name: DEBUG, value: true}]}]}`;
  expect(parseDocuments({ name: "f", text })).toMatchObject([
    {
      metadata: { name: "1", labels: { version: "1.10" } },
      spec: { values: [1, 2], flags: { debug: true }, name: 5 },
    },
    { spec: { containers: [{ args: ["1.10"], env: [{ value: "true" }] }] } },
  ]);
});
