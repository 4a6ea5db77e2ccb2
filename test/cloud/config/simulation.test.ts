import { expect, test } from "vitest";
import { configOf, template } from "../../support/builders.js";

const simulate = (simulation) => configOf([template("web"), template("spot")], { simulation });

test("a group's settings lie over the defaults, option by option", () => {
  const { groups } = simulate({
    defaults: { bootDelay: "1m30s", capacity: 5, autoscalingOptions: { scaleDownUnneededTime: "1m" } },
    groups: { spot: { capacity: 0, autoscalingOptions: { zeroOrMaxNodeScaling: true } } },
  });
  expect(groups[1].behaviour).toEqual({
    bootDelay: 90_000,
    capacity: 0,
    autoscalingOptions: { scaleDownUnneededTime: 60_000, zeroOrMaxNodeScaling: true },
  });
});

test("zones fan a template out, and one zone can differ", () => {
  const { groups, quotas } = simulate({
    groups: { web: { zones: ["a", "b"], capacity: 9 }, "web-b": { capacity: 0 } },
    quotas: { all: { groups: ["web"], nodes: 3 } },
  });
  expect(
    groups.map(({ id, behaviour, template: { labels } }) => [
      id,
      behaviour.capacity,
      labels["topology.kubernetes.io/zone"],
    ]),
  ).toEqual([
    ["web-a", 9, "a"],
    ["web-b", 0, "b"],
    ["spot", undefined, undefined],
  ]);
  expect(quotas[0].groups).toEqual(["web-a", "web-b"]);
});

test.each([
  [{ defaults: { bootdelay: "1s" } }, /simulation.defaults: unknown key "bootdelay".*"bootDelay"/],
  [{ defaults: { bootDelay: 45 } }, /bootDelay: 45 is not a duration; write a duration with a unit/],
  [{ defaults: { bootDelay: { min: "2s", max: "1s" } } }, /bootDelay: min is above max/],
  [{ defaults: { bootDelay: { p50: "2s" } } }, /bootDelay.p99: .*duration/],
  [{ defaults: { launchErrorRate: "5%" } }, /launchErrorRate: write a number from 0 to 1/],
  [{ defaults: { capacity: -1 } }, /capacity: write a whole number/],
  [{ defaults: { pricePerHour: 0 } }, /pricePerHour: write a number above 0/],
  [{ groups: { spto: { capacity: 1 } } }, /no group "spto"; the nearest is "spot"/],
  [{ quotas: { q: { groups: ["web"] } } }, /quotas.q: limits nothing/],
  [{ calls: { IncreaseSize: { errorRate: 1 } } }, /"NodeGroupIncreaseSize"/],
  [{ calls: { Refresh: { errorCode: "OK" } } }, /errorCode: .*UNAVAILABLE/],
])("%j is refused", (simulation, message) => {
  expect(() => simulate(simulation)).toThrow(message);
});

test.each(["data", "labels", "capacity", "flags"])("a group may be called %s", (name) => {
  const simulation = { groups: { [name]: { topUp: false, pricePerHour: 0.1 } } };
  expect(configOf([template(name)], { simulation }).groups[0].behaviour).toMatchObject(
    simulation.groups[name],
  );
});
