import { expect, test } from "vitest";
import { runningFlags } from "../../src/autoscaler/running-flags.js";

const given = ["--cloud-provider=externalgrpc", "--expander", "price"];
const flagsOf = (line) =>
  runningFlags(line.replace("ARGS", given.join(" ")).split(" "), given, { "license-key": "", linger: "1m" });

test.each([
  "ca ARGS",
  "dlv exec --headless ./ca -- ARGS",
  "docker run --rm --network host -e TOKEN=secret image ARGS",
  "/bin/sh -e wrap.sh ARGS",
  "a title of its own",
  "",
])("the process %j adds no flag", (line) => {
  expect(flagsOf(line)).toEqual(given);
});

test("a script's flags keep their place, and a fork's text is hidden", () => {
  expect(flagsOf("ca --scan-interval 5s ARGS --license-key=secret --linger=3m")).toEqual([
    "--scan-interval=5s",
    ...given,
    "--license-key=(hidden)",
    "--linger=3m",
  ]);
});
