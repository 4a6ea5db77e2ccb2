import { service } from "../dist/cloud/grpc/schema.js";
import { createCaller, loopRequests } from "./caller.js";
import { flood, floodsOf } from "./flooding.js";
import { withRig } from "./rig.js";
import { row } from "./table.js";

const mostBytes = 20e6;

export function floods() {
  return withRig({}, async (rig) => {
    await rig.scale(2500);
    const requests = await loopRequests(rig);
    const request = service.NodeGroupNodes.requestSerialize({ id: "bench" });

    async function endure(name, flags) {
      await rig.serve(flags);
      const call = createCaller(rig.socket, requests);
      for (let n = 0; n < 3000; n++) await call();
      const state = { isOver: false };
      const flooding = flood(rig.socket, floodsOf(request, request)[name], mostBytes);
      void flooding.then(() => (state.isOver = true));
      let slowest = 0;
      while (!state.isOver) slowest = Math.max(slowest, (await call()) / 1000);
      const { bytes, end, close } = await flooding;
      const { peak } = rig.megabytes();
      close();
      console.error(`${name} ${flags.join()}: ${end} at ${bytes} bytes; ${peak} MB; ${slowest} ms`);
      return { peak, slowest };
    }

    const [ours, plain] = [[], []];
    for (const name of Object.keys(floodsOf(request, request))) {
      ours.push(await endure(name, []));
      plain.push(await endure(name, ["--no-shortcut"]));
    }
    const worst = (runs, key) => Math.max(...runs.map((run) => run[key]));
    const compare = (measure, unit, key, atMost) =>
      row(measure, unit, worst(ours, key), worst(plain, key), { atMost });
    return [
      compare(`Peak memory in the worst of ${ours.length} floods; with \`--no-shortcut\``, "MB", "peak", 1.2),
      compare("A second client's slowest call in any of them; the same", "ms", "slowest", 2),
    ];
  });
}
