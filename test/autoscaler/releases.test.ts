import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { defaultsOf } from "../../src/autoscaler/defaults.js";
import { checkAutoscalerFlags, parseHelp } from "../../src/autoscaler/help.js";
import { isSupported, noteOnRelease } from "../../src/autoscaler/releases.js";
import { scratch } from "../support/cli.js";
import { groupFacts, story } from "../support/events.js";

const csi = "enable-csi-node-aware-scheduling";

test("a help gives each flag with its default, also after several lines or a default in its prose", () => {
  const help = `Usage of x:
      --expander string           Which one (default is to choose) (default "least-waste")
      --feature-gates map         One of:
                                  A=true|false (BETA - default=true)
                                  --not-a-flag (default 3)
      --ignore-taint MultiString  Repeatable (default [])
      --switch                    Off unless given
  -v, --v Level                   How much (default 1)
pflag: help requested
`;
  expect(parseHelp(help)).toEqual({
    expander: "least-waste",
    "feature-gates": "3",
    "ignore-taint": "",
    switch: "",
    v: "1",
  });
});

test("a binary's defaults go over the table's, which fills in what its help hides", () => {
  const autoscalerDefaults = { "scan-interval": "30s", [csi]: "" };
  const { flags } = story({ versions: { autoscaler: "1.38.0" }, autoscalerDefaults }).history.tuning;
  expect([flags.seconds("scan-interval"), flags.isOn(csi), flags.isOn("scale-down-enabled")]).toEqual([
    30,
    false,
    true,
  ]);
  expect(["1.36.1", "1.37", null].map((version) => defaultsOf(version)[csi])).toEqual([
    undefined,
    "true",
    undefined,
  ]);
});

test("a newer release is supported, and said to be unknown", () => {
  expect(["1.9", "1.26", "1.27", "1.37", "1.100"].filter(isSupported)).toEqual(["1.27", "1.37", "1.100"]);
  expect(noteOnRelease("1.36.7", true)).toBeUndefined();
  expect(noteOnRelease("1.37.0", true)).toMatch(/^autoscaler 1.37.0 is not among .* from its binary/);
  expect(noteOnRelease(undefined, false)).toMatch(/names no release.*defaults are assumed/);
});

test("the real binary states its defaults", async ({ skip }) => {
  skip(!process.env.CLUSTER_AUTOSCALER, "CLUSTER_AUTOSCALER is not set");
  const defaults = await checkAutoscalerFlags(process.env.CLUSTER_AUTOSCALER ?? "", []);
  expect(defaults).toMatchObject({ namespace: "kube-system", "scan-interval": "10s", "balancing-label": "" });
});

test.each([
  ["1.37.0", ["--balancing-ignore-label=pool"], ["a"], false],
  ["1.37.0", ["--balancing-ignore-label=kwok-partition"], ["a", "b"], false],
  ["1.37.0", ["--memory-difference-ratio=0.1"], ["a"], false],
  ["1.37.0", ["--balancing-ignore-label=kwok-partition"], ["a"], true],
  ["1.37.0", ["--balancing-ignore-label=pool", "--balancing-label=size"], ["a"], true],
  ["1.37.0", ["--memory-difference-ratio=0.015"], ["a"], true],
  ["1.37.0", ["--balancing-ignore-label=big"], ["a"], true],
  ["1.36.1", ["--balancing-ignore-label=pool"], ["a"], true],
])(
  "a run of %s that balances with %j over the partitions %j is trusted: %s",
  (autoscaler, flags, partitions, trusted) => {
    const run = story({
      groups: [
        groupFacts("x"),
        groupFacts("y", { allocatable: { cpu: 3.9 } }),
        groupFacts("z", { labels: { big: "yes" }, allocatable: { cpu: 64 } }),
      ],
      versions: { autoscaler },
      autoscalerFlags: ["--balance-similar-node-groups", ...flags],
      partitions,
    });
    expect(run.end(10).fidelity.trusted).toBe(trusted);
  },
);

test("a binary without externalgrpc is told apart by its help", async () => {
  const help =
    '      --cloud-provider string   Cloud provider type. Available values: [kwok] (default "kwok")';
  const file = scratch({ binary: `#!/bin/sh\necho '${help}' >&2\n` });
  chmodSync(file("binary"), 0o755);
  await expect(checkAutoscalerFlags(file("binary"), [])).rejects.toThrow(
    /built without the externalgrpc provider, and has only kwok/,
  );
});
