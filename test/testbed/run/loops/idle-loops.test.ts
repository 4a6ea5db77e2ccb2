import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { labTuning } from "../../../../src/testbed/run/lab/components/autoscaler.js";
import { IdleLoops } from "../../../../src/testbed/run/loops/idle-loops.js";
import { groupFacts, story } from "../../../support/events.js";

const statusOf = ({ candidates = 0, scaleUp = "NoActivity", unregistered = 0 } = {}) =>
  `unregistered: ${unregistered}\nscaleUp:\n  status: ${scaleUp}\nscaleDown:\n  candidates: ${candidates}\n`;

/**
 * Plays an autoscaler whose loops take no time. `script(time)` gives what a loop says, and `happenings` what is done at
 * each time. Returns the times of the loops that ran.
 */
async function play({
  until = 1000,
  flags = [] as string[],
  script = (_time): any => ({}),
  happenings = {},
  ...run
}) {
  const told = story({ autoscalerFlags: [...labTuning, ...flags], ...run });
  const sleepers = new Set<any>();
  let [now, dueAt, isHeld] = [0, 10, false];
  const clock: any = {
    time: (wallMs = now * 1000) => wallMs / 1000,
    wallMs: () => now * 1000,
    fallBehind: () => (isHeld = true),
    catchUp: () => (isHeld = false),
    sleepUntil: (at, signal) => new Promise((wake) => sleepers.add({ at, wake, signal })),
  };
  const emit = ({ type, ...fields }: any) => {
    told.emit(now, type, fields);
    idle.seeEvent(told.events.at(-1));
  };
  // A change in an unschedulable pod sets a loop off.
  const client = { text: async () => void (dueAt = now) };
  const idle = new IdleLoops(told.history, {
    clock,
    client,
    emit,
    signal: new AbortController().signal,
  } as any);
  const log = (message, isError = false) =>
    idle.seeRecord({ wallMs: now * 1000, message, isError, fields: {} });
  const [loops, refreshes] = [[] as number[], [] as number[]];
  function restart() {
    idle.seeRestart();
    [isHeld, dueAt] = [false, now + 10];
    refreshes.push(now - 120);
  }
  for (; now <= until; now++) {
    happenings[now]?.({ emit, clock, idle, restart });
    await nextTurn();
    for (const sleeper of sleepers)
      if (sleeper.at <= now && sleepers.delete(sleeper) && !sleeper.signal.aborted) sleeper.wake();
    await nextTurn();
    if (!isHeld && now >= (refreshes.at(-1) ?? -115) + 120) {
      refreshes.push(now);
      log("Refresh cloud provider node instances cache finished, refresh took 1ms");
    }
    if (!isHeld && now >= dueAt) {
      const { lines = [], error, decides, ...status } = script(now) ?? {};
      for (const line of lines) log(line);
      if (error) log(error, true);
      if (decides) emit({ type: "decision", channel: "log", kind: decides, reason: "", message: "" });
      idle.seeStatus(statusOf(status));
      loops.push(now);
      dueAt = now + 10;
    }
    clock.onRest();
  }
  idle.end();
  return { loops, refreshes, result: told.end(until) };
}

const between = (loops, from, to) => loops.filter((at) => at >= from && at <= to);
const scans = (from, to) => Array.from({ length: (to - from) / 10 + 1 }, (_, index) => from + 10 * index);

test("a quiet autoscaler loops once for each listing of its instances, in phase, and the rest are counted", async () => {
  const { loops, refreshes, result } = await play({});
  expect(between(loops, 400, 1000)).toEqual([480, 600, 720, 840, 960]);
  expect(refreshes).toEqual([5, 125, 245, 365, 485, 605, 725, 845, 965]);
  expect(result.clock.loopsLeftOut).toBe(100 - loops.length);
  expect(result.fidelity.notes).toEqual([]);
});

test("every loop runs if the autoscaler turns out to have a flag that a run cannot foresee", async () => {
  const started = ({ emit }) => emit({ type: "autoscaler-started", flags: [...labTuning, "--of-a-fork=1m"] });
  expect((await play({ until: 600, happenings: { 1: started } })).loops).toEqual(scans(10, 600));
});

test("a change is seen by the next loop that was due", async () => {
  const { loops } = await play({ happenings: { 523: ({ clock }) => clock.onChange() } });
  expect(between(loops, 490, 590)).toEqual([530]);
});

const unneededFrom = (from) => (time) =>
  time >= from && { candidates: 1, lines: [`web-1 was unneeded for ${time - from}.01s`] };
const changeAt = (time) => ({ [time]: ({ clock }) => clock.onChange() });

test.each<[string, any, number]>([
  ["the unneeded time", { flags: ["--scale-down-unneeded-time=155s"], script: unneededFrom(400) }, 560],
  [
    "a group's own unneeded time",
    {
      flags: ["--scale-down-unneeded-time=1h"],
      groups: [groupFacts("web", { behaviour: { autoscalingOptions: { scaleDownUnneededTime: 135_000 } } })],
      script: unneededFrom(400),
    },
    540,
  ],
  [
    "the recheck of an unremovable node",
    {
      flags: ["--unremovable-node-recheck-timeout=165s"],
      script: (time) => time === 400 && { lines: ["Simulating node web-1 removal"] },
    },
    570,
  ],
  [
    "the delay after a scale-up",
    {
      flags: ["--scale-down-delay-after-add=145s"],
      script: (time) => time === 400 && { decides: "scale-up", lines: ["Scale-up"] },
    },
    550,
  ],
  [
    "the delay after a scale-down",
    {
      flags: ["--scale-down-delay-after-delete=115s"],
      script: (time) => time === 400 && { decides: "scale-down", lines: ["Scale-down"] },
    },
    520,
  ],
  [
    "the delay after a failure",
    {
      flags: ["--scale-down-delay-after-failure=105s"],
      script: (time) => time === 400 && { decides: "failed-removal", lines: ["Failed"] },
    },
    510,
  ],
  [
    "the provision time",
    {
      flags: ["--max-node-provision-time=125s"],
      script: (time) => time >= 400 && { unregistered: 1, lines: ["1 unregistered nodes present"] },
    },
    530,
  ],
  [
    "a patched autoscaler's own duration",
    {
      autoscalerDefaults: { "linger-time": "2m55s" },
      script: (time) => time >= 400 && { lines: ["lingering"] },
    },
    580,
  ],
])("the first loop after %s runs", async (_, given, dueAt) => {
  const { loops } = await play({
    ...given,
    happenings: { 395: ({ emit }) => emit({ type: "groups", groups: given.groups ?? [groupFacts("web")] }) },
  });
  expect(between(loops, 490, 590)).toEqual([dueAt]);
});

test("a second node that becomes unneeded as the first ceases to be has a timer of its own", async () => {
  const script = (time) =>
    time >= 380 && { candidates: 1, lines: [`Simulating node web-${time < 430 ? 1 : 2} removal`] };
  const happenings = { ...changeAt(375), ...changeAt(425) };
  const { loops } = await play({ flags: ["--scale-down-unneeded-time=135s"], script, happenings });
  expect(between(loops, 490, 590)).toEqual([520, 570]);
});

test.each<[string, any]>([
  ["a group backs off", { script: () => ({ scaleUp: "Backoff" }) }],
  ["each loop has an error", { script: () => ({ error: "Failed to scale down" }) }],
  ["loops differ", { script: (time) => ({ lines: [`Simulating node web-${time} removal`] }) }],
  [
    "an instance boots",
    {
      happenings: {
        1: ({ emit }) =>
          emit({ type: "instances", groups: { web: { booting: 1, neverRegister: 0, failed: {} } } }),
      },
    },
  ],
  [
    "a node is being drained",
    {
      happenings: {
        1({ emit }) {
          emit({ type: "node", name: "a", group: "web", pricePerHour: 0, allocatable: {} });
          emit({
            type: "node-state",
            name: "a",
            isReady: true,
            taints: ["ToBeDeletedByClusterAutoscaler"],
            marks: {},
          });
        },
      },
    },
  ],
])("no loop is left out while %s", async (_, given) => {
  expect((await play({ ...given, until: 400 })).loops).toEqual(scans(10, 400));
});

const unschedulable =
  (annotations = {}) =>
  ({ emit, idle, clock }) => {
    const stamp = new Date(clock.wallMs()).toISOString();
    emit({ type: "shape", id: 0, shape: { requests: {} } });
    emit({ type: "pod", id: "default/a", shape: 0 });
    idle.seeUnscheduled({
      metadata: { namespace: "default", name: "a", creationTimestamp: stamp, annotations },
      status: { conditions: [{ type: "PodScheduled", reason: "Unschedulable", lastTransitionTime: stamp }] },
    });
    clock.onChange();
  };

test("an unschedulable pod sets a loop off at once only where it would, and one that stays pending lets loops go", async () => {
  const happenings = { 503: unschedulable() };
  const script = () => ({ lines: ["Autoscaler loop triggered by a 10s timer"] });
  expect(between((await play({ happenings, script })).loops, 490, 515)).toEqual([503, 513]);
  expect(between((await play({ happenings: { 487: unschedulable() }, script })).loops, 481, 499)).toEqual([
    487, 497,
  ]);
  expect(between((await play({ happenings })).loops, 490, 700)).toEqual([...scans(510, 570), 600]);
});

test("every loop runs until a pod's own delay is over", async () => {
  const happenings = { 503: unschedulable({ "cluster-autoscaler.kubernetes.io/pod-scale-up-delay": "3m" }) };
  expect(between((await play({ happenings })).loops, 490, 700)).toEqual(scans(510, 700));
});

test("a pod's delay outlives a restart, and the process that is stopped does not loop again", async () => {
  const happenings = {
    303: unschedulable(),
    400: ({ restart }) => restart(),
    700: ({ restart }) => restart(),
  };
  const { loops } = await play({ flags: ["--new-pod-scale-up-delay=4m"], happenings });
  expect(between(loops, 410, 560)).toEqual(scans(410, 560));
  expect(between(loops, 695, 710)).toEqual([710]);
});

const addNode = (emit, name, { place = "/a", taints = [] as string[] } = {}) => {
  emit({ type: "node", name, group: "web", place, pricePerHour: 0, allocatable: groupFacts("").allocatable });
  emit({ type: "node-state", name, isReady: true, taints, marks: {} });
};

test("a loop runs once a new node can be a template, and once a system pod may be evicted", async () => {
  const happenings = {
    495({ emit, clock }) {
      clock.onChange();
      addNode(emit, "a");
      emit({ type: "shape", id: 0, shape: { requests: {} } });
      emit({ type: "pod", id: "kube-system/dns", shape: 0 });
    },
  };
  const { loops } = await play({ flags: ["--blocking-system-pod-distruption-timeout=80s"], happenings });
  expect(between(loops, 510, 590)).toEqual([560, 580]);
});

test("the delay after a scale-down may start at any time while a node is being removed", async () => {
  const happenings = {
    365({ emit, clock }) {
      addNode(emit, "a", { taints: ["ToBeDeletedByClusterAutoscaler"] });
      clock.onChange();
    },
    425: ({ emit }) => emit({ type: "node-gone", name: "a" }),
  };
  const { loops } = await play({ flags: ["--scale-down-delay-after-delete=150s"], happenings });
  expect(between(loops, 520, 580)).toEqual(scans(520, 580));
});

test.each([
  [1, true],
  [64, false],
])("while a group's nodes differ, a pending pod of %d cores keeps every loop: %s", async (cpu, isKept) => {
  const happenings = {
    1({ emit }) {
      for (const zone of "ab") addNode(emit, zone, { place: `/${zone}` });
      emit({ type: "shape", id: 0, shape: { requests: { cpu } } });
      emit({ type: "pod", id: "default/a", shape: 0, workload: "app" });
      // One unlucky draw says nothing of the next.
      emit({ type: "turned-down", pod: "default/a", group: "web", message: "spread constraints" });
    },
  };
  expect((await play({ happenings, until: 400 })).loops.length === 40).toBe(isKept);
});

test.each([{ decides: "scale-down" }, { candidates: 1 }])(
  "%j that nothing foretold is a doubt, and no loop is left out after it",
  async (act) => {
    const script = (time) => time === 480 && act;
    const { loops, result } = await play({ script, until: 600 });
    expect(between(loops, 480, 600)).toEqual(scans(480, 600));
    expect(result.fidelity.notes).toEqual([
      expect.stringMatching(/timer that the run did not know of.*--every-loop/),
    ]);
  },
);

test.each([
  ["a pod's change does not excuse", ({ clock }) => clock.onChange(), 1],
  ["a group's change does", ({ emit }) => emit({ type: "groups", groups: [groupFacts("web")] }), 0],
])("%s a removal for which no timer has ended", async (_, change, doubts) => {
  const script = (time) => time === 530 && { decides: "scale-down" };
  const { result } = await play({ script, happenings: { 523: change }, until: 600 });
  expect(result.fidelity.notes).toHaveLength(doubts);
});

test.each<[string, any]>([
  ["no unneeded time", { flags: ["--scale-down-unneeded-time=0s"] }],
  [
    "pods that hold their node until they finish",
    {
      first: ({ emit }) =>
        emit({ type: "shape", id: 0, shape: { requests: {}, safeToEvict: "on-completion" } }),
    },
  ],
])("with %s, a pod's change is reason enough for a removal", async (_, { flags, first }) => {
  const script = (time) => time === 530 && { decides: "scale-down" };
  const { result } = await play({ flags, script, happenings: { 1: first, ...changeAt(523) }, until: 600 });
  expect([result.clock.loopsLeftOut > 0, result.fidelity.notes]).toEqual([true, []]);
});
