import { expect, test } from "vitest";
import { asAdvertised } from "../../../src/cloud/config/advertised.js";
import { patched } from "../../../src/cloud/config/input.js";
import { overridesOf, withOverrides } from "../../../src/testbed/input/scenario/override.js";
import { configOf, inputOf, settings, template, yamlOf } from "../../support/builders.js";

const gpu = template("gpu", { labels: { team: "ml" }, resources: { "nvidia.com/gpu": "1" } });
const simulate = (simulation) => configOf([template("web"), gpu], { simulation });

test("a resourceDelay for all groups is for those that have the resource, and follows the speed", () => {
  const { groups } = simulate({ speed: 10, defaults: { resourceDelay: { "nvidia.com/gpu": "3m" } } });
  expect(groups[1].behaviour.resourceDelay).toEqual({ "nvidia.com/gpu": 18_000 });
});

test.each<any>([
  [{ resourceDelay: { "nvidia.com/gpus": "1m" } }, /gpu\.resourceDelay: .* the nearest is "nvidia.com\/gpu"/],
  [{ resourceDelay: "3m" }, /resourceDelay: write a delay for each resource/],
  [{ resourceDelay: { cpu: "1m" } }, /use readyDelay/],
  [{ advertised: { metadata: { labels: { teams: null } } } }, /metadata\.labels: .* the nearest is "team"/],
  [{ advertised: { status: { allocatable: { gpu: null } } } }, /status\.allocatable: no node here has "gpu"/],
  [{ advertised: { status: { allocatable: { memory: "32 GB" } } } }, /write 32Gi/],
  [{ advertised: { metadata: { labels: null } } }, /write a value for each label/],
  [{ advertised: { labels: { team: null } } }, /advertised: unknown key "labels"/],
])("%j is refused with its fix", (behaviour, message) => {
  expect(() => simulate({ groups: { gpu: behaviour } })).toThrow(message);
});

test("advertised is a merge patch, which cannot take the provider's taint away", () => {
  const advertised = {
    metadata: { labels: { team: null, tier: "1.10" } },
    spec: { taints: [{ key: "only-shown", effect: "NoSchedule" }] },
    status: { allocatable: { memory: "32Gi", "nvidia.com/gpu": null } },
  };
  const { template: real, behaviour } = simulate({ groups: { gpu: { advertised } } }).groups[1];
  const { labels, taints, status } = asAdvertised(real, behaviour.advertised);
  expect([real.labels.team, labels.team, labels.tier]).toEqual(["ml", undefined, "1.10"]);
  expect(taints.map(({ key }) => key)).toEqual(["only-shown", "kwok-provider"]);
  expect(status.allocatable).toEqual({ cpu: "4", memory: "32Gi", pods: "110" });
  expect(status.capacity).toEqual(real.status.capacity);
  expect(asAdvertised(real, { spec: { taints: null } }).taints).toHaveLength(1);
});

const lacksTeam = { metadata: { labels: { team: null } } };

test("a step replaces advertised as a whole, with its nulls, and null for all of it ends it", () => {
  const step = (input, advertised) =>
    patched(input, { simulation: { groups: { gpu: { advertised } } } }, "step");
  const first = step(inputOf(yamlOf(settings(), gpu)), { spec: { taints: [] } });
  const second = step(first, lacksTeam);
  expect(second.settings.simulation.groups.gpu).toEqual({ advertised: lacksTeam });
  expect(step(second, null).settings.simulation.groups.gpu).toEqual({});
});

test("--set can hide a label", () => {
  const path = "provider.simulation.groups.gpu.advertised";
  const document: any = withOverrides({}, overridesOf({ set: [`${path}.metadata.labels.team=null`] }));
  expect(document.provider.simulation.groups.gpu).toEqual({ advertised: lacksTeam });
  const ended: any = withOverrides(document, overridesOf({ set: [`${path}=null`] }));
  expect(ended.provider.simulation.groups.gpu).toEqual({});
});

test("a step changes one resource's delay, and keeps the others", () => {
  const step = (input, resourceDelay) =>
    patched(input, { simulation: { defaults: { resourceDelay } } }, "step");
  const first = step(inputOf(yamlOf(settings(), gpu)), {
    "a.io/x": { min: "1s", max: "2s" },
    "a.io/y": "3s",
  });
  expect(
    step(first, { "a.io/x": { p50: "1s", p99: "2s" } }).settings.simulation.defaults.resourceDelay,
  ).toEqual({
    "a.io/x": { p50: 1000, p99: 2000 },
    "a.io/y": 3000,
  });
});
