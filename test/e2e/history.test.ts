import { readFileSync } from "node:fs";
import { test } from "vitest";
import { packageFile } from "../../src/base/package-files.js";
import { cli, scratch } from "../support/cli.js";
import { needAutoscaler } from "../support/lab.js";

const sample = (name) => packageFile(`examples/shop/${name}`);

test.for([
  ["3m", 0, /^The model used/],
  ["10m", 3, /^The model used [\d.]+% more.*came after falls in load.*Check scale-down-unneeded-time/],
] as const)(
  "the sample's model with values of an unneeded time of %s exits with %i",
  { timeout: 900_000 },
  async ([time, code, summary], context) => {
    needAutoscaler(context);
    const values = readFileSync(sample("values.yaml"), "utf8").replace(
      "unneeded-time: 3m",
      `unneeded-time: ${time}`,
    );
    const file = scratch({ "values.yaml": values }, context.onTestFinished);
    const dump = ["-f", sample("dump.json.gz"), sample("status.json")];
    const span = ["--from", "2026-12-30T04:54:00Z", "--to", "2026-12-30T05:19:00Z"];
    await cli(["import", ...dump, "--prometheus", sample("replies"), ...span, "--out", file("model")]);
    // Wider than the manual's 5%, since it holds for other releases than the sample's too.
    const flags = ["--values", file("values.yaml"), "--set", "thresholds.nodeHoursError.max=7%"];
    const { exitCode, stderr } = await cli([
      "run",
      file("model/scenario.yaml"),
      ...flags,
      "--autoscaler",
      process.env.CLUSTER_AUTOSCALER,
      "--out",
      file("out"),
    ]);
    const result = JSON.parse(readFileSync(file("out/result.json"), "utf8"));
    context.expect(exitCode, stderr + result.summary.join("\n")).toBe(code);
    context.expect(result.summary.join(" ")).toMatch(summary);
  },
);
