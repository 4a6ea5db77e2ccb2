import { InputError } from "../base/errors.js";
import { execa } from "../base/exec.js";
import { nearest } from "../base/nearest.js";

/** Each flag with its default, which the help leaves out if it is empty, off or zero. */
export function parseHelp(help: string): Record<string, string> {
  const [, ...entries] = help.split(/^ {2,6}(?:-\w, )?--(?=[\w.-]+\s)/m);
  return Object.fromEntries(
    entries.map((entry) => {
      const [, text, other] = /^.*\(default (?:"(.*)"|(\S*))\)$/m.exec(entry) ?? [];
      return [entry.split(/\s/, 1)[0] ?? "", text ?? (other === "[]" ? undefined : other) ?? ""];
    }),
  );
}

/** Has the binary parse `args`, which it does before it prints its help. Returns each flag that it has, with its default. */
export async function checkAutoscalerFlags(
  binary: string,
  args: string[],
  { mayHoldSecrets = false } = {},
): Promise<Record<string, string>> {
  const { all } = await execa(binary, [...args, "--help"], {
    all: true,
    reject: false,
    stdin: "ignore",
    timeout: 60_000,
  });
  const defaults = parseHelp(all);
  const [, problem, unknown] =
    /^(unknown (?:shorthand )?flag: (?:--(\S+))?.*|invalid argument .*)$/m.exec(all) ?? [];
  const providers = /^ +--cloud-provider .*Available values: \[(.*?)\]/m.exec(all)?.[1];
  if (providers?.split(",").includes("externalgrpc") === false)
    throw new InputError(
      `${binary} was built without the externalgrpc provider, and has ${providers ? `only ${providers}` : "no other"}. Use a build of kubernetes/autoscaler with that provider; the one in kubernetes-sigs/cluster-autoscaler lacks it.`,
    );
  if (!problem) return defaults;
  const [, refused = "a flag"] = /^invalid argument .* for "(?:-\w, )?(--[\w.-]+)" flag/.exec(problem) ?? [];
  const hint = unknown
    ? `this release has no --${unknown}; the nearest is --${nearest(unknown, Object.keys(defaults))}`
    : mayHoldSecrets
      ? `this release refuses the value of ${refused}`
      : problem;
  throw new InputError(`autoscaler flags: ${hint}. Correct the flag, or use another autoscaler.`);
}
