import { createCaller, loopRequests, startNullServer, timeInTurns } from "./caller.js";
import { withRig } from "./rig.js";
import { median, row } from "./table.js";

export function serialCalls() {
  return withRig({}, async (rig) => {
    await rig.scale(5000);
    const requests = await loopRequests(rig);
    const callers = [rig.socket, await startNullServer(rig)].map((socket) => createCaller(socket, requests));
    const [ours, grpcJs] = (await timeInTurns(callers)).map(median);
    return [
      row("A serial call at 5,000 nodes; do-nothing grpc-js server", "µs", ours, grpcJs, { atMost: 1.05 }),
    ];
  });
}

export function callsUnderLoad() {
  return withRig({}, async (rig) => {
    await rig.scale(1000);
    const requests = await loopRequests(rig);
    const callers = [rig.socket, await startNullServer(rig)].map((socket) => createCaller(socket, requests));
    await timeInTurns(callers, 0);
    const times = [[], []];
    const load = { isOver: false };
    const creating = rig.scale(6000).finally(() => (load.isOver = true));
    while (!load.isOver) for (const [index, call] of callers.entries()) times[index].push(await call());
    await creating;
    const [ours, grpcJs] = times.map(
      (each) => each.sort((a, b) => a - b)[Math.floor(each.length * 0.99)] / 1000,
    );
    return [
      row("p99 of calls while creating 5,000 nodes; do-nothing grpc-js server", "ms", ours, grpcJs, {
        atMost: 3,
      }),
    ];
  });
}
