import { once } from "node:events";
import { connect } from "node:http2";
import { metadataOnly } from "../dist/kube/client.js";
import { loadConnection } from "../dist/kube/kubeconfig.js";
import { until, withRig } from "./rig.js";
import { row, seconds } from "./table.js";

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

/** The least a client can do: 32 requests at a time on one connection, and a watch on another. */
async function bareLoop({ info, client }, node, count) {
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
    return count / (await seconds(all));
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
    create: count / (await seconds(() => rig.scale(count))),
    remove: count / (await seconds(() => rig.scale(0))),
  };
}

export function writes() {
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
    const rate = (runs, key) => runs.length / runs.reduce((sum, run) => sum + 1 / run[key], 0);
    const compare = (measure, key) => row(measure, "/s", rate(ours, key), rate(bare, key), { atLeast: 0.9 });
    return [
      compare("Creating 5,000 nodes; bare `node:http2` loop", "create"),
      compare("Deleting 5,000 nodes; bare `node:http2` loop", "remove"),
    ];
  });
}
