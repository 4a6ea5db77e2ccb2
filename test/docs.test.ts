import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { autoscalerReleases } from "../src/autoscaler/releases.js";
import { minorOf } from "../src/base/versions.js";
import { figureNames } from "../src/testbed/judge/figures/figures.js";
import { configOf, namedTemplate, template } from "./support/builders.js";

const read = (file) => readFileSync(file, "utf8");
const pages = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)].filter((file) =>
  file.endsWith(".md"),
);

const anchorsIn = (file) =>
  [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(" ", "-")
      .replace(/[^-\w]/g, ""),
  );

test.each(pages)("the links in %s lead somewhere", (page) => {
  const links = [...read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)];
  const broken = links.filter(([, target, anchor]) => {
    const file = target ? join(dirname(page), target) : page;
    return !existsSync(file) || (anchor && !anchorsIn(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

const contributorPages = ["docs/architecture.md", "docs/development.md"];

test("the users' pages link only to what the package holds", () => {
  const packed = [...JSON.parse(read("package.json")).files, "README.md"];
  const targets = pages
    .filter((page) => !contributorPages.includes(page))
    .flatMap((page) =>
      [...read(page).matchAll(/\]\((?!https:)([^)#]+)/g)].map(([, target]) => join(dirname(page), target)),
    );
  expect(targets).toContain("examples/groups.yaml");
  expect(targets.filter((target) => !packed.includes(target.split("/")[0]))).toEqual([]);
});

const recipes = [...read("docs/simulation.md").matchAll(/```yaml\n([^]*?)```/g)]
  .map(([, text]) => text)
  .filter((text) => !text.startsWith("# examples/"));

test.each(recipes)("simulation recipe %# is accepted", (text) => {
  const written = parse(text);
  const simulation = written.simulation ?? written;
  const { groups } = configOf(
    [
      namedTemplate("m5", "spot"),
      namedTemplate("m6i", "spot"),
      template("on-demand"),
      template("gpu", { labels: { team: "ml" }, resources: { "nvidia.com/gpu": "1" } }),
    ],
    { simulation },
  );
  expect(groups.map(({ id }) => id)).toContain("on-demand");
});

test("the README lists every page", () => {
  const listed = [...read("README.md").matchAll(/^\| \[.*?\]\((.*?)\)/gm)].map(([, page]) => page);
  expect(["README.md", ...listed].sort()).toEqual(pages.toSorted());
});

test("an example that a page shows is the file that it names", () => {
  const shown = pages.flatMap((page) => [...read(page).matchAll(/```yaml\n# (examples\/\S+)\n([^]*?)```/g)]);
  const valuesOf = (text) => parseAllDocuments(text).map((document) => document.toJS());
  expect(shown.length).toBeGreaterThan(4);
  for (const [, file, text] of shown) expect(valuesOf(text), file).toEqual(valuesOf(read(file)));
});

test("the workflow and the chart's notes name every supported autoscaler", () => {
  expect(parse(read(".github/workflows/e2e.yaml")).jobs.autoscaler.strategy.matrix.minor).toEqual(
    autoscalerReleases.map(minorOf),
  );
  const patches = [...read("deploy/chart/templates/NOTES.txt").matchAll(/"(\d+)" (\d+)/g)];
  expect(patches.map(([, minor, patch]) => `1.${minor}.${patch}`)).toEqual(autoscalerReleases);
});

test("the manual names every figure", () => {
  const manual = read("docs/results.md") + read("docs/workloads.md");
  expect(figureNames.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
