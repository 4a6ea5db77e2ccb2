import { createCaller, loopRequests, startNullServer, timeInTurns } from "./caller.js";
import { withRig } from "./rig.js";
import { median, row, seconds } from "./table.js";

const [small, large, step] = [5000, 50_000, 2000];

/** As kubectl lists: pages of 500, one after another. */
async function plainList({ client }) {
  let [count, token] = [0, undefined];
  do {
    const page = await client.json("GET", "/api/v1/nodes", { query: { limit: "500", continue: token } });
    count += page.items.length;
    token = page.metadata.continue;
  } while (token);
  if (count !== large) throw new Error(`the list held ${count} nodes`);
}

/** The provider's microseconds of CPU for each node that it adds on the way to `size`. */
async function cpuUpTo(rig, size) {
  const { targetSize } = await rig.rpc.call("NodeGroupTargetSize", { id: "bench" });
  const before = await rig.metric("process_cpu_seconds_total");
  // `scale` would first list every instance, which is no cost of the new ones.
  await rig.rpc.call("NodeGroupIncreaseSize", { id: "bench", delta: size - targetSize });
  await rig.reach(size);
  return (((await rig.metric("process_cpu_seconds_total")) - before) * 1e6) / (size - targetSize);
}

async function measureAt(rig, nullSocket, size) {
  const inOneRequest = await cpuUpTo(rig, size);
  const cpu = [];
  for (let round = 0; round < 3; round++) {
    await rig.scale(size - step);
    cpu.push(await cpuUpTo(rig, size));
  }
  const requests = await loopRequests(rig);
  const callers = [rig.socket, nullSocket].map((socket) => createCaller(socket, requests));
  const [call, reference] = (await timeInTurns(callers, 30)).map(median);
  return { inOneRequest, cpu: median(cpu), call, reference };
}

export function growth() {
  return withRig({ withoutKwok: true }, async (rig) => {
    const nullSocket = await startNullServer(rig);
    // Lets the compiler warm up.
    await rig.scale(step);
    await rig.scale(0);
    const [few, many] = [await measureAt(rig, nullSocket, small), await measureAt(rig, nullSocket, large)];
    // The two are minutes apart, so the do-nothing server's times take the machine's drift out of the ratio.
    const ratio = many.call / many.reference / (few.call / few.reference);
    const [peaks, restarts, lists] = [[rig.megabytes().peak], [], []];
    for (let round = 0; round < 3; round++) {
      await rig.processes.stop("provider");
      lists.push(await seconds(() => plainList(rig)));
      restarts.push(await rig.serve());
      const { targetSize } = await rig.rpc.call("NodeGroupTargetSize", { id: "bench" });
      if (targetSize !== large) throw new Error(`the restart found ${targetSize} nodes`);
      peaks.push(rig.megabytes().peak);
    }
    return [
      row("CPU per node created at 50,000 nodes; at 5,000", "µs", many.cpu, few.cpu, { atMost: 1.2 }),
      row("CPU per node in one request for 45,000; for 5,000", "µs", many.inOneRequest, few.inOneRequest, {
        atMost: 1.2,
      }),
      row("A call at 50,000 nodes; at 5,000", "µs", many.call, few.call, { atMost: 1.2, ratio }),
      row("Peak memory at 50,000 nodes; the limit", "MB", Math.max(...peaks), 600, { atMost: 1 }),
      row("A restart with 50,000 nodes; one plain paged list of them", "s", median(restarts), median(lists), {
        atMost: 1.5,
      }),
    ];
  });
}
