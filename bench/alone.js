import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** Calls one function of the library in a process of its own, and measures that call's CPU time and the peak memory. */
export async function callAlone(name, argument) {
  const program = `
    const library = await import(${JSON.stringify(new URL("../dist/index.js", import.meta.url))});
    const before = process.cpuUsage();
    await library.${name}(${JSON.stringify(argument)});
    const { user, system } = process.cpuUsage(before);
    console.log(JSON.stringify({ seconds: (user + system) / 1e6, megabytes: process.resourceUsage().maxRSS / 1000 }));`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program]);
  return JSON.parse(stdout);
}

export async function inScratch(use) {
  const directory = mkdtempSync(join(tmpdir(), "kgp-bench-"));
  try {
    return await use(directory);
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
