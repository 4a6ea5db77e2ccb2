import { InputError } from "../base/errors.js";
import { execa } from "../base/exec.js";
import { nearest } from "../base/nearest.js";

/** Has the binary parse `args`, which it does before it prints its help. Returns each flag that it has, with its default. */
export async function checkAutoscalerFlags(binary: string, args: string[]): Promise<Map<string, string>> {
  const { all } = await execa(binary, [...args, "--help"], {
    all: true,
    reject: false,
    stdin: "ignore",
    timeout: 60_000,
  });
  const defaults = new Map(
    [...all.matchAll(/^ +(?:-\w, )?--([\w.-]+)\b.*?(?:\(default (.*)\))?$/gm)].map(
      ([, name = "", value = ""]) => [name, value],
    ),
  );
  const [, problem, unknown] =
    /^(unknown (?:shorthand )?flag: (?:--(\S+))?.*|invalid argument .*)$/m.exec(all) ?? [];
  if (!problem) return defaults;
  const hint = unknown
    ? `this release has no --${unknown}; the nearest is --${nearest(unknown, defaults.keys())}`
    : problem;
  throw new InputError(`autoscaler flags: ${hint}. Correct the flag, or use another autoscaler.`);
}
