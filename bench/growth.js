import { createCaller, loopRequests, providerSocket, startNullServer, timeInTurns } from "./caller.js";
import { withRig } from "./rig.js";
import { median, row } from "./table.js";

export function growth() {
  return withRig({}, async (rig) => {
    const nullSocket = await startNullServer(rig, "grpc-js");
    async function measureAt(size) {
      const cpu = [];
      // The first rounds let the compiler warm up.
      for (let round = 0; round < 5; round++) {
        await rig.scale(size - 1000);
        const before = await rig.metric("process_cpu_seconds_total");
        await rig.scale(size);
        cpu.push(((await rig.metric("process_cpu_seconds_total")) - before) * 1000);
      }
      const requests = await loopRequests(rig);
      const [call, reference] = (
        await timeInTurns(
          [providerSocket(rig), nullSocket].map((socket) => createCaller(socket, requests)),
          30,
        )
      ).map(median);
      return { cpu: median(cpu.slice(2)), call, reference };
    }
    const [small, large] = [await measureAt(1000), await measureAt(10_000)];
    // The two are a minute apart, so the do-nothing server's times take the machine's drift out of the ratio.
    const ratio = large.call / large.reference / (small.call / small.reference);
    return [
      row("A call at 10,000 nodes; at 1,000", "µs", large.call, small.call, { atMost: 1.2, ratio }),
      row("CPU per node created at 10,000 nodes; at 1,000", "µs", large.cpu, small.cpu, { atMost: 1.2 }),
    ];
  });
}
