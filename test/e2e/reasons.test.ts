import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compareVersions } from "../../src/base/versions.js";
import { runScenario } from "../../src/index.js";
import { waitingPods } from "../../src/testbed/judge/explain/explain.js";
import { causeOf, describeExplanation } from "../../src/testbed/judge/explain/explanation.js";
import { liveNodes } from "../../src/testbed/judge/explain/growth.js";
import { explainSubject } from "../../src/testbed/judge/explain/subject.js";
import { historyOf } from "../../src/testbed/judge/history/history.js";
import { settings, yamlOf } from "../support/builders.js";
import { scratch } from "../support/cli.js";
import { needAutoscaler } from "../support/lab.js";
import { documentedCodes, labs } from "../support/reason-cases.js";

test("each reason in the manual's table has a case", () => {
  expect(new Set(labs.flatMap(({ cases }) => cases.map(({ code }) => code)))).toEqual(
    new Set(documentedCodes),
  );
});

test("each reason that can be given as lasting is in that table", () => {
  const folder = "src/testbed/judge/explain";
  const source = readdirSync(folder)
    .map((name) => readFileSync(`${folder}/${name}`, "utf8"))
    .join("\n");
  const codes = [...source.matchAll(/\blasting\(\s*"([a-z-]+)"/g)].map(([, code]) => code);
  expect(codes).toContain("max-size");
  expect(codes.filter((code) => !documentedCodes.includes(code))).toEqual([]);
});

function scenarioOf({ flags = [], calls, zones, lasts }: any, cases) {
  const all = (key) => cases.flatMap((each) => each[key] ?? []);
  const applying = (key, rest) => (all(key).length > 0 ? [{ apply: all(key) }, { sleep: rest }] : []);
  const groups = Object.fromEntries(
    cases.flatMap(({ code, simulation }) => (simulation ? [[code, simulation]] : [])),
  );
  return {
    provider: { config: settings(), templates: all("templates"), simulation: { groups, calls, zones } },
    autoscaler: { flags },
    // By then a node is old enough for the autoscaler to plan with it.
    setup: [{ sleep: "70s" }, ...applying("first", "20s"), ...applying("setup", "20s")],
    steps: [...applying("load", "1s"), { sleep: lasts }, ...all("last"), { sleep: "5s" }],
  };
}

function subjectsOf(history, { code, of, templates }) {
  const groups = templates.flatMap(({ metadata }) => metadata.labels?.pool ?? []);
  if (of === "group") return groups.map((id) => `group/${id}`);
  return of === "pod"
    ? waitingPods(history).flatMap(({ id }) => (id.startsWith(`default/${code}-`) ? `pod/${id}` : []))
    : liveNodes(history).flatMap(({ name, group }) =>
        groups.includes(group) || name === code ? `node/${name}` : [],
      );
}

/** The binary tells its version only once it runs. */
async function askVersion({ onTestFinished }) {
  const file = scratch({ "s.yaml": yamlOf({ steps: [{ sleep: "1s" }] }) }, onTestFinished);
  return (await runScenario(file("s.yaml"), { out: file("out") })).versions.autoscaler ?? "";
}
let knownVersion: Promise<string> | undefined;

describe.concurrent("the real autoscaler", { timeout: 600_000 }, () => {
  test.for(labs)("meets $name, and explain gives each reason", async (lab, context) => {
    needAutoscaler(context);
    const version = await (knownVersion ??= askVersion(context));
    const isKnown = ({ since = "1" }) => compareVersions(version, since) >= 0;
    context.skip(!isKnown(lab), `needs autoscaler ${lab.since} or later`);
    const cases = lab.cases.filter(isKnown);
    const file = scratch({ "s.yaml": yamlOf(scenarioOf(lab, cases)) }, context.onTestFinished);
    const { steps } = await runScenario(file("s.yaml"), { out: file("out") });
    context.expect(steps.flatMap(({ error }) => error ?? [])).toEqual([]);
    const history = await historyOf(
      readFileSync(file("out/events.jsonl"), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    );
    for (const each of cases) {
      const { code, of, says = /./, isCause = of === "node" } = each;
      const explanations = subjectsOf(history, each).map((subject) => explainSubject(history, subject)[0]);
      const matching = explanations.filter((one) =>
        (isCause ? [causeOf(one)] : one.reasons).some((reason) => reason?.code === code),
      );
      context.expect
        .soft(
          matching.map(describeExplanation).join("\n"),
          `${code}, among:\n${explanations.map(describeExplanation).join("\n")}`,
        )
        .toMatch(says);
    }
  });
});
