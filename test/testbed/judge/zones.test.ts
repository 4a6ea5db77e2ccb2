import { expect, test } from "vitest";
import { explainSubject } from "../../../src/testbed/judge/explain/subject.js";
import { groupFacts, story } from "../../support/events.js";

const zone = "topology.kubernetes.io/zone";
const offerings = ["a", "b", "c"].map((each) => ({
  place: `m5/${each}`,
  labels: { [zone]: each },
  allocatable: groupFacts("").allocatable,
}));
const groups = [
  groupFacts("web", { labels: { [zone]: "a" }, offerings, zoneCapacities: { c: 0 } }),
  groupFacts("db", { labels: { [zone]: "b" } }),
];

test("a zone's figures are those of its nodes in every group, and a threshold can name one that stayed empty", () => {
  const run = story({ groups, thresholds: [{ scope: "zones.c", figure: "peakNodes", max: 0 }] });
  run.step(0, "up", "up");
  run.node(0, "one", { place: "m5/a" });
  run.node(0, "two", { place: "m5/b" });
  // As a log has it that names no places.
  run.node(50, "three", { group: "db" });
  run.pod(10, "p");
  run.bind(30, "p", "two");
  const { zones, figures, thresholds } = run.end(100);
  expect(zones).toMatchObject({
    a: { peakNodes: 1, cost: 0.1, pods: 0 },
    b: { peakNodes: 2, cost: 0.15, pods: 1, podWaitMean: 20 },
    c: { peakNodes: 0, cost: 0 },
  });
  expect([figures.cost, thresholds[0].verdict]).toEqual([0.25, "met"]);
});

test("a pod that needs one zone of a mixed group is told that the zone has no capacity", () => {
  const run = story({ groups });
  run.pod(0, "default/p", { nodeSelector: { [zone]: "c" } });
  const codes = explainSubject(run.history, "pod/p")[0].reasons.map(({ code }) => code);
  expect(codes).toContain("zone-capacity");
  expect(codes).not.toContain("fits-no-group");
});
