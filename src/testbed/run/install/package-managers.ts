import { cacheDirectory } from "../../../base/directories.js";
import { execa } from "../../../base/exec.js";
import { binIn, onPath } from "./cache.js";
import type { InstallContext, InstallSource } from "./cache.js";

async function runInstaller(
  what: string,
  [program, ...args]: [string | undefined, ...string[]],
  { progress, signal }: InstallContext,
  env?: Record<string, string>,
): Promise<void> {
  if (!program) throw new Error("not on PATH");
  progress(`installing ${what} into ${cacheDirectory()} (once)`);
  const ticker = setInterval(() => progress(`  still installing ${what}`), 10_000);
  const { failed, all } = await execa(program, args, {
    env,
    all: true,
    stdin: "ignore",
    reject: false,
    cancelSignal: signal,
  });
  clearInterval(ticker);
  if (failed) throw new Error(all.trim().split("\n").slice(-3).join(" ").replace(/\s+/g, " ").slice(-300));
}

export function conda(spec: string, context: InstallContext): InstallSource {
  const channel = ["--override-channels", "--channel", "conda-forge"];
  return {
    name: "conda",
    install: (prefix) =>
      runInstaller(
        `${spec} from conda-forge`,
        [onPath("micromamba", "mamba", "conda"), "create", "--yes", "--prefix", prefix, ...channel, spec],
        context,
      ),
  };
}

export function goInstall(module: string, context: InstallContext): InstallSource {
  return {
    name: "Go",
    install: async (prefix) =>
      runInstaller(`${module} with Go`, [onPath("go"), "install", module], context, {
        GOBIN: await binIn(prefix),
      }),
  };
}
