import { once } from "node:events";
import { createServer } from "node:http";
import { parseQuantity } from "../../dist/base/quantity.js";

/** Fake nodes have no kubelet, so this adds up the metrics API's readings into the counter that one would serve. */
export async function serveCpuCounters(kubectl) {
  let [counters, lastMs] = [new Map(), Date.now()];
  async function read() {
    const { items } = JSON.parse(await kubectl("get", "--raw", "/apis/metrics.k8s.io/v1beta1/pods"));
    const seconds = (Date.now() - lastMs) / 1000;
    lastMs = Date.now();
    counters = new Map(
      items.flatMap(({ metadata: { namespace, name }, containers }) =>
        containers.map((container) => {
          const series = `container_cpu_usage_seconds_total{namespace="${namespace}",pod="${name}",container="${container.name}"}`;
          return [series, (counters.get(series) ?? 0) + seconds * parseQuantity(container.usage.cpu)];
        }),
      ),
    );
  }
  const server = createServer((_, response) =>
    read().then(
      () => response.end([...counters].map((pair) => `${pair.join(" ")}\n`).join("")),
      () => response.writeHead(503).end(),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}
