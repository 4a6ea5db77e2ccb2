import { createCaller, loopRequests, providerSocket, startNullServer, timeInTurns } from "./caller.js";
import { withRig } from "./rig.js";
import { median, row } from "./table.js";

export function serialCalls() {
  return withRig({}, async (rig) => {
    await rig.scale(5000);
    const requests = await loopRequests(rig);
    const sockets = [
      providerSocket(rig),
      await startNullServer(rig, "grpc-js"),
      await startNullServer(rig, "http2"),
    ];
    const [ours, grpcJs, http2] = (
      await timeInTurns(sockets.map((socket) => createCaller(socket, requests)))
    ).map(median);
    return [
      row("A serial call at 5,000 nodes; do-nothing grpc-js server", "µs", ours, grpcJs, { atMost: 1.05 }),
      row("The same; do-nothing `node:http2` server", "µs", ours, http2),
    ];
  });
}

export function callsUnderLoad() {
  return withRig({}, async (rig) => {
    await rig.scale(1000);
    const requests = await loopRequests(rig);
    const callers = [providerSocket(rig), await startNullServer(rig, "grpc-js")].map((socket) =>
      createCaller(socket, requests),
    );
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
