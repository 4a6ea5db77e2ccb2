import { writeFile } from "node:fs/promises";
import { get } from "node:http";
import type { ClientRequest } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { InputError, messageOf } from "../../base/errors.js";
import type { Progress } from "../../base/progress.js";
import type { Scenario } from "../input/scenario/scenario.js";
import { allSteps } from "../input/scenario/step.js";
import { profileFiles } from "../record/profiles.js";

/** Is told when the measured time begins and ends. A profile that fails costs the run nothing but a warning. */
export interface Profiler {
  start(): Promise<void>;
  end(): Promise<void>;
}

const yearSeconds = 365 * 86_400;
const endWithinMs = 30_000;

export function checkProfiling(
  { file, steps, autoscalerFlags }: Scenario,
  { kubeconfig, out }: { kubeconfig?: string; out?: string },
): void {
  const refusals: [boolean, string][] = [
    [kubeconfig !== undefined, "needs a lab of the run's own; drop --kubeconfig"],
    [out === undefined, "needs a directory for its files; give `out`"],
    [!autoscalerFlags, `${file} runs without an autoscaler; remove "autoscaler: false"`],
    [
      allSteps(steps.filter(({ isSetup }) => !isSetup)).some(({ type }) => type === "restartAutoscaler"),
      `a profile ends with its process; remove the restartAutoscaler step from ${file}`,
    ],
  ];
  const [, refusal] = refusals.find(([applies]) => applies) ?? [];
  if (refusal) throw new InputError(`--profile: ${refusal}.`);
}

function ask(url: string): { request: ClientRequest; body: Promise<Buffer> } {
  const request = get(url, { agent: false });
  const body = new Promise<Buffer>((resolve, reject) => {
    request.on("error", reject).on("response", (response) => {
      if (response.statusCode === 200) resolve(buffer(response));
      else request.destroy(new Error(`${url}: HTTP ${response.statusCode}`));
    });
  });
  // A run that fails does not come to wait for it.
  body.catch(() => {});
  return { request, body };
}

/** Saves the profiles of the autoscaler that serves at this address into `out`. */
export function createProfiler(address: string, out: string, progress: Progress): Profiler {
  const askFor = (profile: string): ReturnType<typeof ask> => ask(`http://${address}/debug/pprof/${profile}`);
  let cpu: ReturnType<typeof ask> | undefined;

  async function save(name: string, { request, body }: ReturnType<typeof ask>): Promise<void> {
    request.setTimeout(endWithinMs, () => request.destroy(new Error("the autoscaler did not answer")));
    try {
      await writeFile(join(out, name), await body);
    } catch (error) {
      progress(`warning: ${name} could not be saved: ${messageOf(error)}`);
    }
  }

  return {
    async start() {
      await save(profileFiles.heapAtStart, askFor("heap?gc=1"));
      cpu = askFor(`profile?seconds=${yearSeconds}`);
    },
    async end() {
      if (!cpu) return;
      // Go ends a CPU profile early if its client stops sending, and then still writes it.
      cpu.request.socket?.end();
      await save(profileFiles.cpu, cpu);
      await save(profileFiles.heap, askFor("heap?gc=1"));
    },
  };
}
