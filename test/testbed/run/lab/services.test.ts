import { readFileSync, writeFileSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { listAll } from "../../../../src/kube/list.js";
import { freePort } from "../../../../src/testbed/run/lab/ports.js";
import { statefulSet, template, yamlOf } from "../../../support/builders.js";
import { scratch } from "../../../support/cli.js";
import { needKwok, startTestLab } from "../../../support/lab.js";
import { needProgram } from "../../../support/programs.js";
import { markSlow } from "../../../support/slow.js";

markSlow(/Prometheus/);

test("a real Prometheus scrapes a lab, and every query of the dashboard returns data", async (context) => {
  const prometheus = needProgram(context, "prometheus");
  const groups = {
    web: { capacity: 20 },
    short: { capacity: 0 },
    spot: { interruption: { meanLifetime: "1ms", notice: "0" } },
  };
  const lab = await startTestLab(context, {
    templates: Object.keys(groups).map((id) => template(id)),
    config: { simulation: { groups } },
  });
  const file = scratch();
  const address = `127.0.0.1:${await freePort()}`;
  const target = { targets: [lab.info.httpAddress], labels: { namespace: "lab" } };
  writeFileSync(
    file("p.yml"),
    yamlOf({
      global: { scrape_interval: "1s" },
      scrape_configs: [{ job_name: "lab", static_configs: [target] }],
    }),
  );
  const child = execa(
    prometheus,
    [
      `--config.file=${file("p.yml")}`,
      `--storage.tsdb.path=${file("data")}`,
      `--web.listen-address=${address}`,
    ],
    { reject: false },
  );
  context.onTestFinished(async () => {
    child.kill("SIGKILL");
    await child;
  });

  // A restart of the API server gives failed requests and a broken watch.
  await lab.restart("apiserver");
  const { panels } = JSON.parse(readFileSync("deploy/chart/files/dashboard.json", "utf8"));
  const queries = panels.flatMap(({ targets }) =>
    targets.map(({ expr }) => expr.replace("$namespace", ".*").replace("$__rate_interval", "1m")),
  );
  async function withoutData() {
    for (const id of Object.keys(groups)) await lab.rpc.call("NodeGroupIncreaseSize", { id, delta: 1 });
    const empty: string[] = [];
    for (const query of queries) {
      const { data }: any = await (
        await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query }).toString()}`)
      ).json();
      if (!data.result.some(({ value }) => Number.isFinite(Number(value[1])))) empty.push(query);
    }
    return empty;
  }
  expect(queries.length).toBeGreaterThan(8);
  await expect.poll(withoutData, { interval: 1000 }).toEqual([]);
});

test("a lab binds a claim in its pod's zone, which then holds the pod to that zone", async (context) => {
  needKwok(context);
  const lab = await startTestLab(context, {
    templates: [template("web", { desired: 1 })],
    config: { simulation: { defaults: { zones: ["x", "y"] } } },
  });
  await lab.deploy(statefulSet("db", 1));
  await lab.running("db", 1);
  const [
    {
      spec: { nodeName },
    },
  ] = await lab.pods("db");
  const volumes = () => listAll<any>(lab.client, "/api/v1/persistentvolumes");
  expect(
    (await volumes())[0].spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].values,
  ).toEqual([nodeName.split("-")[1]]);
  await lab.client.text("DELETE", `/api/v1/nodes/${nodeName}`);
  await lab.client.text("DELETE", "/api/v1/namespaces/default/pods/db-0");
  await expect
    .poll(async () => (await lab.pods("db"))[0]?.status.conditions?.[0].message)
    .toMatch(/volume.* node affinity/i);
  for (const path of [
    "apis/apps/v1/namespaces/default/statefulsets/db",
    "api/v1/namespaces/default/persistentvolumeclaims/data-db-0",
  ])
    await lab.client.text("DELETE", `/${path}`);
  await expect.poll(volumes).toEqual([]);
});
