import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { execa } from "execa";
import { expect, test } from "vitest";
import { withPrometheus } from "../../../bench/prometheus.js";
import { cli, scratch } from "../../support/cli.js";
import { command } from "../../support/command.js";
import { pod } from "../../support/dumps.js";
import { dateAt, listen, reply, shop, shopPast, t0 } from "../../support/history.js";
import { needProgram } from "../../support/programs.js";

const dump = { "d.json": JSON.stringify({ kind: "List", items: shop() }) };
const importing = (file, out, url, flags = [] as string[], env = {}, start = command) =>
  start(["import", "-f", file("d.json"), "--out", file(out), "--prometheus", url, ...flags], { env });

// More than a server answers at once.
const minutes = 11_200;
const span = ["--from", dateAt(0), "--to", dateAt(minutes)];

/** Scraped twice, by two jobs. Halfway, a pod of shop and a node come, and work shrinks. */
function samples() {
  const series = (name, labels, valueAt) =>
    ["one", "twin"].flatMap((job) =>
      Array.from({ length: minutes + 6 }, (_, index) => index - 5).flatMap((at) =>
        valueAt(at) === null
          ? []
          : `${name}{${labels},job="${job}",cluster="prod"} ${valueAt(at)} ${t0 + at * 60}\n`,
      ),
    );
  const [always, later] = [() => 1, (at) => (at < 6000 ? null : 1)];
  const pods = [always, later].flatMap((isThere, index) => {
    const named = `namespace="acme",pod="shop-5d8f-${index}"`;
    const used = (at) => isThere(at) && (at + 5 - 6005 * index) * 90;
    return [
      series("kube_pod_owner", `${named},owner_kind="ReplicaSet",owner_name="shop-5d8f"`, isThere),
      // The second is the kubelet's sum for the whole pod.
      series("container_cpu_usage_seconds_total", `${named},container="main"`, used),
      series("container_cpu_usage_seconds_total", named, used),
      series(
        "container_memory_working_set_bytes",
        `${named},container="main"`,
        (at) => isThere(at) && 2 ** (20 + index),
      ),
    ];
  });
  const pool = (name) => `label_eks_amazonaws_com_nodegroup="${name}"`;
  return [
    series("kube_deployment_spec_replicas", 'namespace="acme",deployment="shop"', always),
    series("kube_deployment_spec_replicas", 'namespace="acme",deployment="work"', (at) =>
      at < 6000 ? 7 : 2,
    ),
    series("kube_node_labels", `node="a",${pool("web")}`, always),
    series("kube_node_labels", `node="b",${pool("web")}`, later),
    series("kube_node_labels", `node="c",${pool("batch")}`, always),
    series("kube_node_labels", 'node="fargate-x"', always),
    ...pods,
    "# EOF\n",
  ]
    .flat()
    .join("");
}

test("eight days come from a real Prometheus, the same through a server with low limits and from saved replies", async (context) => {
  needProgram(context, "curl");
  const file = scratch({ ...dump, samples: samples() });
  const create = ["tsdb", "create-blocks-from", "--max-block-duration=500h", "openmetrics"];
  await execa(needProgram(context, "promtool"), [...create, file("samples"), file("data")]);
  const contents = (out) =>
    readdirSync(file(out)).map((name) => readFileSync(file(`${out}/${name}`), "utf8"));
  const valuesIn = (path) => JSON.parse(readFileSync(file(path), "utf8")).data.result[0].values;

  await withPrometheus(file("data"), async (url) => {
    expect((await importing(file, "direct", url, span)).exitCode).toBe(0);
    expect(valuesIn("direct/replicas.json")).toEqual([
      [t0, "7"],
      [t0 + 6000 * 60, "2"],
      [t0 + minutes * 60, "2"],
    ]);
    const cores = valuesIn("direct/cpu.json").map(([, value]) => value);
    expect(valuesIn("direct/memory.json")[0]).toEqual([t0, String(2 ** 21)]);
    expect([cores[0], cores.at(-1)]).toEqual(["1.5", "3"]);
    expect(readFileSync(file("direct/nodes.csv"), "utf8").match(/\w+,\d$/gm)).toEqual([
      "batch,1",
      "web,1",
      "web,2",
      "batch,1",
      "web,2",
    ]);

    const seen = new Set<string>();
    const front = await listen(async ({ method, url: path, headers }, response) => {
      const { pathname, searchParams } = new URL(path, url);
      seen.add(`${method} ${pathname} ${headers.authorization} ${headers["x-scope-orgid"]}`);
      if (
        Number(searchParams.get("end")) - Number(searchParams.get("start")) >
        500 * Number(searchParams.get("step"))
      )
        return response.writeHead(400).end("exceeded maximum resolution of 500 points per timeseries");
      response.end(await (await fetch(url + path.replace("/under", ""))).text());
    });
    const env = {
      KWOK_GRPC_PROVIDER_PROMETHEUS_TOKEN: "hush-token\n",
      KWOK_GRPC_PROVIDER_PROMETHEUS_HEADERS: "X-Scope-OrgID: hush-org",
    };
    await importing(file, "fronted", `${front}/under/`, [...span, "--selector", 'cluster="prod"'], env);
    expect([...seen]).toEqual(["GET /under/api/v1/query_range Bearer hush-token hush-org"]);
    expect(contents("fronted")).toEqual(contents("direct"));

    const script = await cli(["queries", "--prometheus", url, ...span]);
    mkdirSync(file("replies"));
    await execa("sh", { input: script.stdout, cwd: file("replies"), env: { no_proxy: "*" } });
    await importing(file, "saved", file("replies"));
    expect(contents("saved")).toEqual(contents("direct"));

    const doubled = `replicas=2 * max by (namespace, deployment) (kube_deployment_spec_replicas{job='twin'})`;
    await importing(file, "replaced", url, [...span, "--query", doubled]);
    expect(valuesIn("replaced/replicas.json")[0]).toEqual([t0, "14"]);
    const broken = await importing(file, "broken", url, [...span, "--query", "nodes=sum("]);
    expect(broken.stderr).toMatch(/the query "nodes": the server refused it: .*parse error/);
  });
});

const answer =
  (status, body, headers = {}) =>
  (_, response) =>
    response.writeHead(status, headers).end(body);

test.each([
  ["a refusal", answer(403, "no"), /access is refused \(HTTP 403\).*PROMETHEUS_TOKEN/],
  ["silence", () => {}, /no answer within 1s. Raise --timeout/],
  ["a body that stops", (_, response) => response.write("{"), /no answer within 1s/],
  ["its own timeout", answer(503, '{"status":"error","error":"query timed out"}'), /gave up on it.*--step/],
  ["an empty body", answer(200, ""), /the answer is empty/],
  ["no series", answer(200, reply([])), /"replicas" found nothing/],
  ["a login page", answer(200, "<!doctype html><h1>Sign in"), /a web page, perhaps for a login/],
  [
    "a redirect to one",
    answer(302, "", { location: "/login" }),
    /redirects \(HTTP 302\), perhaps to a login/,
  ],
  ["a rate limit", answer(429, "exceeded the limit of requests"), /limits requests/],
  ["a wait past the timeout", answer(503, "", { "retry-after": "3600" }), /unavailable.*a wait of 1 h/],
  ["a server that stays busy", answer(429, "", { "retry-after": "0" }), /limits requests/],
  ["an echo with status 200", answer(200, '{"status":"error","error":"hush-token"}'), /refused it: \.\.\./],
  ["other JSON", answer(200, "{}"), /not a reply of Prometheus/],
  ["a closed connection", ({ socket }) => socket.destroy(), /Check the URL/],
  [
    "an echo of the token",
    answer(400, '{"status":"error","error":"bad hush-token"}'),
    /refused it: bad \.\.\./,
  ],
])("%s is a clear error, and nothing is written", async (_, handle, message) => {
  const [file, url] = [scratch(dump), (await listen(handle)).replace("//", "//me:hush@")];
  const env = { KWOK_GRPC_PROVIDER_PROMETHEUS_TOKEN: "hush-token" };
  // Only a process of its own shows that a request which has timed out does not keep it alive.
  const start = message.source.includes("no answer") ? cli : command;
  const { stderr, exitCode } = await importing(file, "out", url, [...span, "--timeout", "1s"], env, start);
  expect(stderr).toMatch(message);
  expect(stderr).not.toContain("hush");
  expect([exitCode > 0, existsSync(file("out"))]).toEqual([true, false]);
});

const minutesOf = (count) => ["--from", dateAt(0), "--to", dateAt(count)];

test("a busy server is asked again, after the wait that it asks for", async () => {
  const refusals = [
    answer(429, "", { "retry-after": "2" }),
    answer(503, "", { "retry-after": new Date(0).toUTCString() }),
  ];
  const url = await listen((request, response) => {
    const series = request.url.includes("kube_node_labels") ? shopPast.nodes : shopPast.replicas;
    (refusals.shift() ?? answer(200, reply(series)))(request, response);
  });
  const { exitCode, stderr } = await importing(scratch(dump), "out", url, minutesOf(3));
  expect([exitCode, stderr.match(/HTTP.*/g)]).toEqual([
    0,
    ["HTTP 429); asking again in 2 s", "HTTP 503); asking again in 0 s"],
  ]);
});

test("the limit on a reply's size holds after unpacking", async () => {
  const packed = Buffer.concat(Array(257).fill(gzipSync(Buffer.alloc(2 ** 20, " "))));
  const url = await listen(answer(200, packed, { "content-encoding": "gzip" }));
  expect((await importing(scratch(dump), "out", url, minutesOf(3))).stderr).toContain("limit of 256 MiB");
});

test("a server's error is cut short and plain, and has no token of the URL's", async () => {
  const url = await listen(({ url: path }, response) => {
    const asked = path.replace(/&query=.*/, "");
    const error = `\u001b[2J\u001b]0;title\u0007no\r\nright\u202e ${asked} ${decodeURIComponent(asked)} hush:word ${"x".repeat(1e6)}`;
    response.writeHead(400).end(JSON.stringify({ status: "error", error }));
  });
  const address = `${url.replace("//", "//me:hush%3Aword@")}/hush-path?token=hush%2Fkey~`;
  const { stderr } = await importing(scratch(dump), "out", address, minutesOf(3));
  expect(stderr).toMatch(
    /refused it: no right \/\.\.\.\/api\/v1\/query_range\?token=\.\.\. .* x{100,300}\.\.\./,
  );
  expect(stderr).not.toMatch(/hush|title/);
});

/**
 * An hour that is scraped so often without honor_labels, so the exporters' own namespace, pod and node come first.
 * "work" has two pods of one core each. "shop" is a Rollout in mid-rollout.
 * Two objects also have an owner that is not their controller, and two had another controller as the hour began.
 */
function relabelledSamples(interval) {
  const target = 'namespace="monitoring",pod="exporter-0",node="fargate-1"';
  const series = (name, labels, valueAt) =>
    Array.from({ length: 4320 / interval }, (_, index) => index * interval).map(
      (at) => `${name}{${labels}} ${valueAt(at)} ${t0 + at - 593}\n`,
    );
  const state = (name, labels, value) =>
    series(name, `${target},exported_namespace="acme",${labels}`, () => value);
  const podSeries = (name, owner, bytes) => {
    const container = `namespace="kube-system",exported_namespace="acme",pod="${name}",container="main"`;
    return [
      state("kube_pod_owner", `exported_pod="${name}",${owner}`, 1),
      series("container_cpu_usage_seconds_total", container, (age) => age),
      series("container_memory_working_set_bytes", container, (at) =>
        // The peak lasts for one scrape, shortly before the end.
        at === 4080 ? bytes : bytes / 2,
      ),
    ];
  };
  const former = (name, labels) => state(name, labels, 1).slice(0, Math.ceil(400 / interval));
  const bystander = (kind) => `owner_kind="${kind}",owner_name="other",owner_is_controller="false"`;
  const ofWork = 'owner_kind="ReplicaSet",owner_name="work-5d8f"';
  return [
    state("kube_deployment_spec_replicas", 'deployment="work"', 2),
    state("kube_deployment_spec_replicas", 'deployment="shop"', 0),
    ...Object.entries({ old: 4, new: 1, idle: 0 }).flatMap(([hash, count]) => [
      state("kube_replicaset_spec_replicas", `replicaset="shop-${hash}"`, count),
      state("kube_replicaset_owner", `replicaset="shop-${hash}",owner_kind="Rollout",owner_name="shop"`, 1),
    ]),
    ...["a", "b", "c", "fargate-2"].map((node) =>
      series("kube_node_info", `${target},exported_node="${node}"`, () => 1),
    ),
    ...podSeries("shop-old-a", 'owner_kind="ReplicaSet",owner_name="shop-old"', 2 ** 20),
    ...podSeries("db-1", 'owner_kind="Cluster",owner_name="db"', 2 ** 21),
    state("kube_pod_owner", `exported_pod="work-5d8f-a",${bystander("Database")}`, 1),
    state("kube_replicaset_owner", `replicaset="shop-old",${bystander("Rollout")}`, 1),
    former("kube_pod_owner", 'exported_pod="db-1",owner_kind="StatefulSet",owner_name="former"'),
    former("kube_replicaset_owner", 'replicaset="shop-idle",owner_kind="Rollout",owner_name="former"'),
    ...podSeries("work-5d8f-a", ofWork, 2 ** 28),
    ...podSeries("work-5d8f-b", ofWork, 2 ** 29),
    "# EOF\n",
  ]
    .flat()
    .join("");
}

test.for([15, 120])(
  "a scrape every %i s without honor_labels gives each workload's use, and a Rollout's replicas",
  async (interval, context) => {
    const items = [...shop(), pod("db-1", "web-0", "Cluster")];
    const file = scratch({
      "d.json": JSON.stringify({ kind: "List", items }),
      samples: relabelledSamples(interval),
    });
    const create = ["tsdb", "create-blocks-from", "openmetrics", file("samples"), file("data")];
    await execa(needProgram(context, "promtool"), create);
    const { stderr, stdout } = await withPrometheus(file("data"), (url) =>
      importing(file, "out", url, minutesOf(60)),
    );
    expect(stderr).toContain(`scraped every ${interval === 15 ? "15 s" : "2 min"}`);
    expect(stdout, stderr).toContain("starts with 3 nodes");
    const valuesIn = (name) =>
      Object.fromEntries(
        JSON.parse(readFileSync(file(`out/${name}`), "utf8")).data.result.map(({ metric, values }) => [
          metric.deployment ?? metric.workload,
          [...new Set(values.map(([, value]) => Number(value)))],
        ]),
      );
    expect(["replicas.json", "cpu.json", "cpu-usage.json", "memory.json"].map(valuesIn)).toEqual([
      { work: [2] },
      { shop: [1] },
      { db: [1], work: [2] },
      { db: [2 ** 21], shop: [2 ** 20], work: [2 ** 29] },
    ]);
    expect(readFileSync(file("out/workloads.yaml"), "utf8")).toContain("replicas: 5");
    // Until the former owner's series is stale, either owner may get the pod's use.
    expect(stderr).not.toMatch(/holes.*acme\/(work|shop)/);
  },
);
