import { mkdirSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { cli, scratch } from "../../support/cli.js";
import {
  autoscaler,
  controller,
  eksPool,
  imported,
  node,
  pod,
  status,
  type,
  uuid,
  zone,
} from "../../support/dumps.js";

const cluster: any[] = JSON.parse(
  JSON.stringify([
    ...Array.from({ length: 12 }, (_, n) =>
      node(`n${n}`, {
        [eksPool]: `pool${n % 3}`,
        [zone]: "ab"[n % 2],
        [type]: `m${5 + ((n % 4) >> 1)}.large`,
        release: "1.10",
      }),
    ),
    ...Array.from({ length: 30 }, (_, n) =>
      pod(
        `app${n % 5}-${n}`,
        `n${n % 12}`,
        ["ReplicaSet", "StatefulSet", "Job", "ReplicaSet", undefined][n % 5],
        {
          cpu: n % 7 ? "0.5" : "1",
          nodeSelector: { release: "1.10", [eksPool]: `pool${n % 3}` },
        },
      ),
    ),
    controller("Deployment", "idle", 0),
    controller("DaemonSet", "agent", undefined),
    autoscaler(["--expander=price", "--v=4"]),
    {
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: { name: "b", namespace: "acme" },
      spec: { minAvailable: 1, selector: {} },
    },
    { apiVersion: "v1", kind: "Service", metadata: { name: "s", namespace: "acme" } },
    status(...[0, 1, 2].map((n) => [`eks-pool${n}-${uuid}`, 4, n, 9 + n])),
  ]),
);

// As people type it, and as a sorted writer does.
const yaml = (value, options = {}) =>
  dump(value, { lineWidth: -1, ...options }).replace(/release: '1\.10'/g, "release: 1.10");
const list = (items) => ({ apiVersion: "v1", items, kind: "List" });
const typedLists = (items) =>
  [...new Set(items.map(({ kind }) => kind))].map((kind) => ({
    apiVersion: "v1",
    items: items
      .filter((each) => each.kind === kind)
      .map(({ metadata, spec, status: state, data }) =>
        JSON.parse(JSON.stringify({ metadata, spec, status: state, data })),
      ),
    kind: `${String(kind)}List`,
  }));
const log =
  '==== START logs for container c of pod a/b ====\n---\n{"kind": \0\nerror: no line break==== END logs for container c of pod a/b ====\n';

const forms: Record<string, (items) => string> = {
  json: (items) => JSON.stringify(list(items), null, 4),
  "json on one line": (items) => JSON.stringify({ kind: "List", items }),
  "json array": (items) => JSON.stringify(items, null, 1),
  "joined json": (items) => items.map((each) => JSON.stringify(each)).join(""),
  "json documents": (items) => items.map((each) => `--- ${JSON.stringify(each)}\n`).join(""),
  "typed json": (items) =>
    typedLists(items)
      .map((each) => JSON.stringify(each))
      .join("\n"),
  "cluster-info dump": (items) =>
    typedLists(items)
      .map((each) => `${JSON.stringify(each, null, 4)}\n${log}`)
      .join(""),
  yaml: (items) => yaml(list(items), { noArrayIndent: true }),
  "indented yaml": (items) => `# saved\n${yaml(list(items), { indent: 4, sortKeys: true })}`,
  "yaml sequence": (items) => yaml(items),
  "yaml documents": (items) => `---\n${items.map((each) => yaml(each)).join("---\n")}...\n`,
  "flow yaml": (items) => yaml(list(items), { flowLevel: 2 }),
  "typed yaml, appended": (items) =>
    typedLists(items)
      .map((each) => yaml(each, { noArrayIndent: true }))
      .join(""),
  "cluster-info dump in yaml": (items) =>
    typedLists(items)
      .map((each) => yaml(each) + log)
      .join("---\n"),
};
const savings: Record<string, (text: string) => string | Buffer> = {
  "as it is": (text) => text,
  windows: (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  gzip: (text) => gzipSync(text),
  warned: (text) =>
    `WARNING: old plugin\nWarning: v1 Endpoints is deprecated: use "x"\nW1229 10:00:00.1 1 a.go:1] old\n${text}`,
};
const padded = (item, bytes) => ({
  ...item,
  metadata: { ...item.metadata, annotations: { ...item.metadata.annotations, pad: "é".repeat(bytes) } },
});

test("one cluster gives the same import in every form and size, and in any order of objects and files", async () => {
  const clean = await imported(cluster);
  expect([clean.sizes, clean.pods]).toEqual([["pool0 4 0-9", "pool1 4 1-10", "pool2 4 2-11"], 30]);
  expect(clean.read("groups.yaml")).toContain("release: '1.10'");
  // Past the size at which a file is read in one piece.
  const examples: any[] = Object.keys(forms).map((form) => [cluster, [[form, "as it is", 12_000]]]);
  const file = fc.tuple(
    fc.constantFrom(...Object.keys(forms)),
    fc.constantFrom(...Object.keys(savings)),
    fc.constantFrom(0, 0, 12_000),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.shuffledSubarray(cluster, { minLength: cluster.length }),
      fc.array(file, { minLength: 1, maxLength: 3 }),
      async (objects, files) => {
        const inputs = files.map(([form, saving, bytes], index) => {
          const own = objects
            .filter((_, at) => at % files.length === index)
            .map((each) => padded(each, bytes));
          return [`f${index}`, savings[saving](forms[form](own))];
        });
        expect((await imported(Object.fromEntries(inputs))).text).toBe(clean.text);
      },
    ),
    { seed: 20, numRuns: 70, examples, endOnFailure: true },
  );
});

test("of an object that is given twice, the later version counts, in either order", async () => {
  const sight = (resourceVersion, cpu) => {
    const each = node("a", { agentpool: "p" }, { cpu });
    return { ...each, metadata: { ...each.metadata, resourceVersion } };
  };
  for (const sights of [
    [sight("9", "2"), sight("10", "8")],
    [sight("10", "8"), sight("9", "2")],
  ]) {
    const { config, notes } = await imported(sights);
    expect([config.groups[0].template.status.allocatable.cpu, notes]).toEqual([
      "8",
      expect.stringMatching(/given twice.*: Node a/),
    ]);
  }
});

test("an item may use an earlier one's anchor", async () => {
  const text = `kind: List
items:
  - kind: Node
    metadata: {name: a, labels: &pool {agentpool: p}}
    status: &size {allocatable: {cpu: 4, memory: 16Gi, pods: 58}}
  # the other
  - {kind: Node, metadata: {name: b, labels: {<<: *pool, role: }},
     status: *size
  }
`;
  expect((await imported({ d: text })).sizes).toEqual(["p 2 0-14"]);
});

test("standard input and a directory are read, and what is passed over is named", async () => {
  const file = scratch({ "all.json": forms.json(cluster) });
  mkdirSync(file("dump/acme/web"), { recursive: true });
  for (const each of typedLists(cluster))
    writeFileSync(file(`dump/acme/${each.kind}.json`), JSON.stringify(each));
  writeFileSync(file("dump/acme/web/logs.txt"), log);
  await cli(["import", "-f", file("all.json"), "--out", file("dump/mine")]);
  writeFileSync(file("dump/events.json"), '{"kind": "EventList", "items": []}');
  const run = (name, options = {}) => cli(["import", "-f", name, "--out", file("out"), "--force"], options);
  const [plain, piped, directory] = [
    await run(file("all.json")),
    await run("-", { input: gzipSync(forms.yaml(cluster)) }),
    await run(file("dump")),
  ];
  expect(plain.stdout).toMatch(/DUMP +MODEL[^]*Nodes +12 +12[^]*Cost per hour +2.21 +2.21[^]*30 pods/);
  expect([piped.stdout, directory.stdout]).toEqual([plain.stdout, plain.stdout]);
  expect(directory.stderr).toMatch(
    /no object is in .*events.json[^]*an earlier import wrote them.*groups.yaml[^]*not read.*logs.txt/,
  );
});

const [good] = cluster;
const bomb = Array.from({ length: 9 }, (_, n) => `  k${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`).join(
  "\n",
);

test.each<any>([
  ["kubectl's table", "NAMESPACE NAME READY\nshop web-1 1/1\n", /\/bad: holds no Kubernetes object/],
  ["an empty file", "", /\/bad: holds no Kubernetes object/],
  ["an empty list", '{"kind": "List", "items": []}', /\/bad: holds no Kubernetes object/],
  ["another chart's values", "replicaCount: 2\nimage: {tag: v1}", /\/bad: holds no Kubernetes object/],
  ["cut JSON", forms.json(cluster).slice(0, 5000), /\/bad, line \d+: (the JSON is cut short|not valid JSON)/],
  ["cut YAML", forms.yaml(cluster).split("\n").slice(0, 40).join("\n"), /may be cut short/],
  ["cut gzip", gzipSync(forms.json(cluster)).subarray(0, 500), /\/bad: cannot be read/],
  [
    "a cut log",
    `${JSON.stringify(good)}\n==== START logs for container c\n`,
    /cut short in a container's log/,
  ],
  [
    "kubectl's failure",
    `${JSON.stringify(good)}\nError from server (Forbidden): pods`,
    /line 2: kubectl failed here.*Forbidden/,
  ],
  ["UTF-16", Buffer.from(`\ufeff${yaml(good)}`, "utf16le"), /Save it as UTF-8/],
  ["bad YAML", "items:\n- a: 1\n- a: 1\n  b: [\n- c: 1\n", /\/bad, line [45]: not valid YAML/],
  ["an alias bomb", `data:\n  k: &a0 1\n${bomb}`, /more than the limit of 2000000/],
  ["an alias cycle", "a: &a [*a]", /nested deeper/],
  [
    "a bad quantity",
    JSON.stringify(pod("p", "n0", undefined, { cpu: "2GB" })),
    /Pod acme\/p: spec.containers\[0\].resources.requests.cpu: "2GB"/,
  ],
  ["a huge object", JSON.stringify(padded(good, 9 * 2 ** 20)), /limit of 8 MiB/],
  [
    "too many nodes",
    JSON.stringify(Array.from({ length: 10_001 }, (_, n) => node(`m${n}`, {}))),
    /limit of 10000 nodes/,
  ],
])("%s is refused beside a good file", (_, bad, message) =>
  expect(imported({ good: JSON.stringify(good), bad })).rejects.toThrow(message),
);

test.each([
  [[pod("p", "a")], /holds no Node/],
  [[node("a", { team: "x" })], /Pass --group-by .*team/],
])("dump %# is refused", (objects, message) => expect(imported(objects)).rejects.toThrow(message));
