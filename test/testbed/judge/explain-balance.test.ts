import { expect, test } from "vitest";
import { groupFacts, story } from "../../support/events.js";
import { inferred, text } from "../../support/explain.js";

const gib = 2 ** 30;
const balancing = "--balance-similar-node-groups";
const ignoringPool = [balancing, "--balancing-ignore-label=pool"];

function group(id, { resources = {}, labels = {}, ...more }: any = {}) {
  const capacity = { cpu: 4, memory: 16 * gib, pods: 110, ...resources };
  return groupFacts(id, { capacity, allocatable: capacity, labels: { pool: id, ...labels }, ...more });
}
const ofGroups = (groups, autoscalerFlags = ignoringPool) => story({ groups, autoscalerFlags });

test.each<any>([
  [
    { memory: 15.43 * gib },
    /memory differs by 3.6% \(16 GiB against 15.43 GiB\), and --memory-difference-ratio allows 1.5%.* pass --memory-difference-ratio=0.04\./,
  ],
  [
    { memory: 15 * gib },
    /pass --memory-difference-ratio=0.07 --max-allocatable-difference-ratio=0.07 --max-free-difference-ratio=0.07\./,
  ],
  [{ pods: 58 }, /pods differs \(110 against 58\), and must be the same.*--balancing-label/],
  [{ "hugepages-2Mi": 0 }, /hugepages-2Mi differs \(none listed against 0 GiB\)/],
])("a group that differs by %j is not balanced, and the fix covers every ratio", (resources, words) => {
  expect(text(ofGroups([group("a"), group("b", { resources })]), "group/a")).toMatch(words);
});

test.each([{ memory: 15.9 * gib }, { memory: 32 * gib }, { "nvidia.com/gpu": 1 }])(
  "nothing is said of balance with a group that differs by %j",
  (resources) => {
    expect(inferred(ofGroups([group("a"), group("b", { resources })]), "group/a")).toEqual(["expander"]);
  },
);

test("a DaemonSet that runs in one group only can keep them apart", () => {
  const run = ofGroups([group("a"), group("b")]);
  run.emit(0, "daemon-set", {
    id: "default/agent",
    shape: { requests: { cpu: 0.4 }, nodeSelector: { pool: "b" } },
  });
  expect(text(run, "group/a")).toContain("their free cpu differs by 10%");
});

test("a group at zero is compared by the template that the autoscaler gets", () => {
  const advertised = group("b", { labels: { team: "ml" } });
  expect(text(ofGroups([group("a"), group("b", { advertised })]), "group/a")).toContain(
    "differ in the label team",
  );
});

test.each<any>([
  { labels: { "eks.amazonaws.com/capacityType": "SPOT" } },
  { labels: { "cloud.google.com/gke-spot": "true" } },
  { labels: { pool: "web-spot" } },
  { labels: { pool: "nano-spot" } },
  { labels: { kind: "SpotInstance" } },
  { behaviour: { interruption: {} } },
])("no advice would balance on-demand with the spot group %j", (spot) => {
  const [a, b, c] = [group("a"), group("b"), group("c", spot)];
  for (const id of ["a", "c"])
    expect(text(ofGroups([a, c], [balancing]), `group/${id}`)).not.toContain("balanc");
  const hasOwnLabel = Object.keys(c.labels).length > 1;
  expect(text(ofGroups([a, b, c], [balancing]), "group/a")).toContain(
    hasOwnLabel
      ? "pass --balancing-ignore-label=pool."
      : "Without one, --balancing-ignore-label=pool could also balance c with a",
  );
});

test("the label for spot is not ignored, even between two on-demand groups", () => {
  const groups = [group("a", { labels: { "eks.amazonaws.com/capacityType": "ON_DEMAND" } }), group("b")];
  expect(text(ofGroups(groups), "group/a")).toContain(
    "We do not advise ignoring eks.amazonaws.com/capacityType",
  );
});

test("non-spot is not spot", () => {
  const groups = ["non-spot", "spot"].map((kind) => group(kind, { labels: { kind } }));
  expect(text(ofGroups(groups), "group/spot")).not.toContain("balanc");
});

test("a ratio is not advised if only memory keeps a spot group apart", () => {
  const groups = [
    group("a"),
    group("b", { resources: { memory: 15.4 * gib } }),
    group("spot", { resources: { memory: 15.7 * gib } }),
  ];
  expect(text(ofGroups(groups), "group/a")).toContain("first add a new label that only the spot groups have");
});

test("the ratios cover every group that differs", () => {
  const groups = [16, 15.6, 15.3].map((size, index) =>
    group(`g${index}`, { resources: { memory: size * gib } }),
  );
  expect(text(ofGroups(groups), "group/g0")).toMatch(
    /also differ from those of g2\..*--memory-difference-ratio=0.05/,
  );
});

test("a group that is paid for otherwise does not hide the advice for another", () => {
  const labels = [
    { team: "x" },
    { team: "y" },
    { team: "x", "eks.amazonaws.com/capacityType": "CAPACITY_BLOCK" },
  ];
  const groups = labels.map((each, index) => group(`g${index}`, { labels: each }));
  expect(text(ofGroups(groups), "group/g0")).toMatch(
    /pass --balancing-ignore-label=team\.[^]*with g2.*We do not advise/,
  );
});
