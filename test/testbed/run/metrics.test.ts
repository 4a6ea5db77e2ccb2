import { execa } from "execa";
import { expect, test } from "vitest";
import { deployment, hpa, onCpu, onExternal } from "../../support/builders.js";
import { needKwok } from "../../support/lab.js";
import { needProgram } from "../../support/programs.js";
import { run, site, withNodes } from "../../support/runs.js";

const flow = (series, value) => ({ traffic: { ...series, points: [["0s", value]] } });

test("the real HPA controller follows CPU use up to the limits, and external metrics by their labels", async (context) => {
  needKwok(context);
  const pods = (name) => ({ pods: { name, count: 2, cpu: "100m" } });
  const { child, result } = run({
    ...withNodes(3),
    steps: [
      ...["free", "mail", "sms"].map(pods),
      {
        apply: [
          // Its limit is its request.
          deployment("capped", 2, { requests: { cpu: "100m" } }),
          hpa("free", [onCpu(50)]),
          hpa("capped", [onCpu(80)], { maxReplicas: 5 }),
          ...["mail", "sms"].map((queue) => hpa(queue, [onExternal("Queue_Depth", "30", { queue })])),
        ],
      },
      ...["free", "capped"].map((workload) => flow({ workload }, "800m")),
      flow({ metric: "Queue_Depth", labels: { queue: "mail" } }, 200),
      flow({ metric: "Queue_Depth", labels: { queue: "sms" } }, 90),
      { sleep: "4m" },
    ],
  });
  expect(await child).toMatchObject({ exitCode: 0, stderr: expect.not.stringContaining("warning") });
  const { decisions, workloads, fidelity } = result();
  const of = (name) => decisions.filter(({ subject }) => subject === `deployment/default/${name}`);
  // Without `behavior`, an HPA grows to twice its size at most, or to 4.
  expect(["free", "capped", "mail", "sms"].map((name) => of(name).map(({ count }) => count))).toEqual([
    [4, 8, 16],
    [3, 4, 5],
    [4, 7],
    [3],
  ]);
  expect([of("free")[0].message, of("capped")[0].message]).toEqual([
    expect.stringContaining("took free from 2 to 4 replicas: cpu is 400%, for a target of 50%"),
    expect.stringContaining("cpu is 100%"),
  ]);
  expect([workloads.mail.unservedCpuSeconds, fidelity.notes]).toEqual([null, []]);
  // At least 3 of its 8 tenths of a core went unserved throughout.
  expect(workloads.capped.unservedCpuSeconds).toSatisfy((seconds) => seconds > 72 && seconds < 144);
});

test("kubectl top shows each Ready pod's share, and only the API server may ask for it", async (context) => {
  needKwok(context);
  const kubectl = needProgram(context, "kubectl");
  const { kubeconfig } = run({
    ...withNodes(1),
    steps: [
      { pods: { name: "web", count: 4, cpu: "100m" } },
      { pods: { name: "quiet", count: 1, cpu: "100m" } },
      flow({ workload: "web" }, 1),
      { sleep: "1000h" },
    ],
  });
  const ask = async (...args) =>
    (await execa(kubectl, ["--kubeconfig", kubeconfig(), ...args], { reject: false })).stdout;
  const top = async (...args) =>
    (await ask("top", "pods", "--no-headers", ...args)).match(/\w+(?=-\w+-\w+ )|(?<= )\d+m\b/g);
  const shares = Array(4).fill(["web", "250m"]).flat();
  await expect.poll(() => top("-A"), { timeout: 120_000, interval: 1000 }).toEqual(shares);
  expect([await top("-l", "app in (web)"), await top("-l", "app=quiet")]).toEqual([shares, null]);
  const port = await ask(
    "get",
    "apiservice",
    "v1beta1.metrics.k8s.io",
    "-o",
    "jsonpath={.spec.service.port}",
  );
  const direct = [
    "--server",
    `https://127.0.0.1:${port}`,
    "get",
    "--raw",
    "/apis/metrics.k8s.io/v1beta1/pods",
  ];
  expect([port, await ask(...direct)]).toEqual([expect.stringMatching(/^\d+$/), ""]);
});

test("in a given cluster, traffic is refused before anything is made", async () => {
  const { runThere } = await site();
  const { child } = runThere({
    steps: [{ pods: { name: "web", count: 1, cpu: 1 } }, flow({ workload: "web" }, 1)],
  });
  expect(await child).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("steps[1]: only a lab can serve traffic"),
  });
});
