import { once } from "node:events";
import { connect } from "node:http2";
import { metadataOnly } from "../dist/kube/client.js";
import { loadConnection } from "../dist/kube/kubeconfig.js";
import { cpuOf } from "./cpu.js";
import { until, withRig } from "./rig.js";
import { mean, median, row, seconds } from "./table.js";

const size = 5000;
const warmUp = 1000;

/** Counts node events without parsing them. The API server drops a watch that falls behind, so it is reopened. */
function countEvents(session, common, resourceVersion) {
  const seen = { events: 0 };
  function follow(from) {
    let [last, rest] = [undefined, ""];
    session
      .request({ ...common, ":path": `/api/v1/nodes?watch=true&resourceVersion=${from}` })
      .setEncoding("latin1")
      .on("data", (chunk) => {
        const lines = (rest + chunk).split("\n");
        rest = lines.pop();
        seen.events += lines.length;
        last = lines.at(-1) ?? last;
      })
      .on("end", () => {
        if (session.destroyed) return;
        const event = last && JSON.parse(last);
        if (event?.type === "ERROR") throw new Error(`the bare loop's watch failed: ${event.object.message}`);
        follow(event?.object.metadata.resourceVersion ?? from);
      });
  }
  follow(resourceVersion);
  return seen;
}

/** Does `count` writes, and gives the seconds for each: on the clock, and of each program's CPU. */
async function measure({ processes: { pids } }, count, action) {
  const used = () => ({
    server: cpuOf(pids.apiserver) + cpuOf(pids.etcd),
    client: cpuOf(process.pid) + (pids.provider ? cpuOf(pids.provider) : 0),
  });
  const before = used();
  const clock = await seconds(action);
  const after = used();
  return {
    clock: clock / count,
    server: (after.server - before.server) / count,
    client: (after.client - before.client) / count,
  };
}

/** The least a client can do: 32 requests at a time on one connection, and a watch on another. */
async function bareLoop(rig, node, count) {
  const { info, client } = rig;
  const { server, cluster, user } = loadConnection({ kubeconfig: info.kubeconfig });
  const windowBytes = 2 ** 24;
  const [session, watching] = [{}, { initialWindowSize: windowBytes }].map((settings) =>
    connect(server, { ca: Buffer.from(cluster["certificate-authority-data"], "base64"), settings }),
  );
  await once(watching, "connect");
  watching.setLocalWindowSize(windowBytes);
  const common = {
    authorization: `Bearer ${user.token}`,
    "content-type": "application/json",
  };
  const seen = countEvents(
    watching,
    common,
    (await client.json("GET", "/api/v1/nodes")).metadata.resourceVersion,
  );
  const [head, ...rest] = JSON.stringify(node).split(node.metadata.name);

  async function forEachNode(send) {
    let next = 0;
    const worker = async () => {
      while (next < count) {
        const stream = send(`bare-${next++}`);
        const [[headers]] = await Promise.all([once(stream, "response"), once(stream.resume(), "end")]);
        if (headers[":status"] >= 300) throw new Error(`the bare loop got HTTP ${headers[":status"]}`);
      }
    };
    const expected = seen.events + count;
    const all = () =>
      Promise.all([...Array.from({ length: 32 }, worker), until(() => seen.events >= expected)]);
    return measure(rig, count, all);
  }
  const create = await forEachNode((name) =>
    session
      .request({
        ...common,
        ":method": "POST",
        ":path": "/api/v1/nodes?fieldValidation=Ignore",
        accept: metadataOnly,
      })
      .end([head, ...rest].join(name)),
  );
  const remove = await forEachNode((name) =>
    session.request({
      ...common,
      ":method": "DELETE",
      ":path": `/api/v1/nodes/${name}`,
      accept: metadataOnly,
    }),
  );
  session.destroy();
  watching.destroy();
  return { create, remove };
}

async function throughProvider(rig, count) {
  return {
    create: await measure(rig, count, () => rig.scale(count)),
    remove: await measure(rig, count, () => rig.scale(0)),
  };
}

function oneRun() {
  return withRig({}, async (rig) => {
    await rig.scale(1000);
    const [node] = (await rig.client.json("GET", "/api/v1/nodes", { query: { limit: "1" } })).items;
    await rig.scale(0);
    const { name, labels, annotations } = node.metadata;
    const same = { ...node, metadata: { name, labels, annotations } };
    const [ours, bare] = [[], []];
    const turns = {
      async bare() {
        // Its watch would be a second one.
        await rig.processes.stop("provider");
        await bareLoop(rig, same, warmUp);
        bare.push(await bareLoop(rig, same, size));
        await rig.restart("provider");
      },
      async ours() {
        await throughProvider(rig, warmUp);
        ours.push(await throughProvider(rig, size));
      },
    };
    // The API server slows as its history grows, so neither side always goes first.
    for (const turn of ["ours", "bare", "bare", "ours", "bare", "ours", "ours", "bare"]) await turns[turn]();
    return { ours, bare };
  });
}

export async function writes() {
  const runs = [];
  while (runs.length < Number(process.env.BENCH_WRITE_RUNS ?? 5)) runs.push(await oneRun());
  /** Both sides of the run whose ratio is the median. */
  function middle(verb, key, convert) {
    const pairs = runs.map(({ ours, bare }) =>
      [ours, bare].map((turns) => convert(mean(turns.map((turn) => turn[verb][key])))),
    );
    const ratios = pairs.map(([ours, bare]) => ours / bare);
    console.error(`${verb}, ${key}: ${ratios.map((ratio) => ratio.toFixed(2)).join(", ")}`);
    return pairs[ratios.indexOf(median(ratios))];
  }
  const rates = (verb) => middle(verb, "clock", (each) => 1 / each);
  const micros = (key) => middle("remove", key, (each) => each * 1e6);
  return [
    row("Creating 5,000 nodes; bare `node:http2` loop", "/s", ...rates("create"), { atLeast: 0.9 }),
    row("Deleting 5,000 nodes; bare `node:http2` loop", "/s", ...rates("remove"), { atLeast: 0.9 }),
    row("The client's CPU for each deletion; the same", "µs", ...micros("client")),
    row("That of the API server and etcd; the same", "µs", ...micros("server")),
  ];
}
