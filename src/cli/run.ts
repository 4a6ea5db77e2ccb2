import { mkdir, writeFile } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { InputError, messageOf } from "../errors.js";
import { reportHtml } from "../report/html.js";
import { junitXml } from "../report/junit.js";
import type { Result } from "../report/result.js";
import { figuresTable } from "../report/tables.js";
import { openCluster } from "../scenario/cluster-target.js";
import { openLab } from "../scenario/lab-target.js";
import { runScenario } from "../scenario/run.js";
import { loadScenario } from "../scenario/scenario.js";
import type { Target } from "../scenario/target.js";
import { changeCluster } from "./cluster.js";
import { withProvider } from "./connect.js";
import type { ClientFlags } from "./connect.js";
import type { InstalledProviderFlags } from "./flags.js";
import { interruptSignal } from "./interrupt.js";
import { createLiveProgress } from "./live-progress.js";
import { print, progress, table } from "./output.js";

interface RunFlags extends InstalledProviderFlags, ClientFlags {
  out?: string;
  autoscaler?: string;
  autoscalerImage?: string;
  autoscalerArg?: string[];
  kubernetesVersion?: string;
  providerMetrics?: string;
  autoscalerMetrics?: string;
}

export async function run(file: string, flags: RunFlags): Promise<void> {
  const scenario = await loadScenario(file);
  const isInCluster = flags.kubeconfig !== undefined;
  if (
    isInCluster &&
    (flags.autoscaler ?? flags.autoscalerImage ?? flags.autoscalerArg ?? flags.kubernetesVersion)
  ) {
    throw new InputError(
      "--autoscaler, --autoscaler-image, --autoscaler-arg and --kubernetes-version set up a lab; drop them, or drop --kubeconfig.",
    );
  }
  if (!isInCluster && flags.context)
    throw new InputError("--context needs --kubeconfig; without both, the scenario runs in a throwaway lab.");
  const out = flags.out ?? join("results", basename(file, extname(file)));
  await mkdir(out, { recursive: true }).catch((cause: unknown) => {
    throw new InputError(`--out ${out}: cannot be made (${messageOf(cause)}). Choose another directory.`, {
      cause,
    });
  });

  const signal = interruptSignal();
  const live = createLiveProgress();
  async function onResult(result: Result): Promise<void> {
    live.stop();
    const files = {
      "result.json": `${JSON.stringify(result)}\n`,
      "junit.xml": junitXml(result),
      "report.html": reportHtml(result),
    };
    for (const [name, text] of Object.entries(files)) await writeFile(join(out, name), text);
    const { header, rows } = figuresTable(result);
    print(`${table(header, rows)}\n\n${result.name}: ${result.outcome}. Report: ${join(out, "report.html")}`);
    for (const { title, error } of result.steps) if (error) progress(`error: ${title}: ${error}`);
  }
  const runOn = (target: Target): Promise<Result> =>
    runScenario(scenario, target, { signal, onStep: (title, status) => live.step(title, status), onResult });

  const { outcome } = isInCluster
    ? await changeCluster(flags, (client) =>
        withProvider(flags, async (provider) =>
          runOn(await openCluster(scenario, { ...flags, client, provider, progress })),
        ),
      )
    : await runOn(await openLab(scenario, { ...flags, logs: join(out, "logs"), progress, signal }));
  process.exitCode = { passed: 0, failed: 1, missed: 3 }[outcome];
}
