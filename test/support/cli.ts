import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { packageFile } from "../../src/base/package-files.js";

export function cli(args, options: any = {}): any {
  const env = { CLUSTER_AUTOSCALER: "", ...options.env };
  return execa(process.execPath, [packageFile("dist/cli/main.js"), ...args], {
    reject: false,
    ...options,
    env,
  });
}

export async function cliJson(args, options = {}) {
  const { stdout, stderr } = await cli([...args, "-o", "json"], options);
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** A directory with these files in it, removed after the test. */
export function scratch(files = {}, finished = onTestFinished) {
  const directory = mkdtempSync(join(tmpdir(), "kgp-"));
  finished(() => rmSync(directory, { recursive: true, force: true }));
  for (const [name, text] of Object.entries<any>(files)) writeFileSync(join(directory, name), text);
  return (name = "") => join(directory, name);
}

/** Starts `serve` as a process and waits for the log line that gives its addresses. */
export async function serve(args, options = {}, finished = onTestFinished) {
  const child = cli(["serve", ...args], options);
  const kill = async (signal) => {
    child.kill(signal);
    return child;
  };
  finished(() => kill("SIGKILL"));
  const serving = await new Promise<any>((resolve, reject) => {
    let log = "";
    child.stderr.on("data", (chunk) => {
      const line = /^.*"serving".*\n/m.exec((log += chunk));
      if (line) resolve(JSON.parse(line[0]));
    });
    child.then(() => reject(new Error(log)));
  });
  return { ...serving, kill, child };
}
