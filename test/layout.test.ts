import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

/** The manual's drawing is the rule. Each of its lines names a folder or file, below the one that it is indented under. */
function placesIn(page) {
  const trail = ["src"];
  return [.../## Layout[^]*?```text\n([^]*?)```/.exec(page)![1].matchAll(/^( *)(\S+?)\/?(?= |$)/gm)].map(
    ([, indent, name]) => {
      trail.splice(indent.length / 2 + 1, Infinity, name);
      return trail.join("/");
    },
  );
}

const drawn = placesIn(readFileSync("docs/architecture.md", "utf8"));
// A folder that is drawn with its parts holds nothing else.
const places = drawn.filter((place) => !drawn.some((other) => other.startsWith(`${place}/`)));
const rankOf = (file) => places.findIndex((place) => file === place || file.startsWith(`${place}/`));

/** With every import going up the list, no folders can form a cycle. The linter refuses one among a folder's files. */
function breaches(sources) {
  return Object.entries<string>(sources).flatMap(([file, text]) =>
    rankOf(file) < 0
      ? [`${file} has no place in architecture.md`]
      : [...text.matchAll(/(?:from|import)[ (]*"(\.[^"]*)\.js"/g)]
          .map(([, target]) => join(dirname(file), `${target}.ts`))
          .filter((target) => rankOf(target) > rankOf(file))
          .map((target) => `${file} imports ${target}, which comes later`),
  );
}

const files = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => `src/${name}`);

test("each folder imports only those that architecture.md draws above it", () => {
  expect(places.filter((place) => !files.some((file) => file.startsWith(place)))).toEqual([]);
  expect(breaches(Object.fromEntries(files.map((file) => [file, readFileSync(file, "utf8")])))).toEqual([]);
});

test.each([
  ["src/kube/a.ts", 'import { keys } from "../cloud/config/keys.js";'],
  ["src/cloud/fleet/a.ts", 'import type { X } from "../../testbed/record/events.js";'],
  ["src/testbed/sweep/a.ts", 'await import("../report/page.js");'],
  ["src/testbed/judge/history/a.ts", 'export * from "../explain/pod.js";'],
  ["src/testbed/stray.ts", ""],
])("%s is refused for %j", (file, text) => expect(breaches({ [file]: text })).toHaveLength(1));
