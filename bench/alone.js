import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** Runs code in a process of its own, and measures the CPU time of `action` and the peak memory. */
export async function measureAlone(preparation, action) {
  const program = `
    ${preparation};
    const before = process.cpuUsage();
    ${action};
    const { user, system } = process.cpuUsage(before);
    const { megabytesOf } = await import(${JSON.stringify(import.meta.resolve("./megabytes.js"))});
    console.log(JSON.stringify({ seconds: (user + system) / 1e6, megabytes: megabytesOf(process.pid).peak }));`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program]);
  return JSON.parse(stdout);
}

/** The same for one function of our library. */
export const callAlone = (name, argument) =>
  measureAlone(
    `const library = await import(${JSON.stringify(new URL("../dist/index.js", import.meta.url))})`,
    `await library.${name}(${JSON.stringify(argument)})`,
  );

export async function inScratch(use) {
  const directory = mkdtempSync(join(tmpdir(), "kgp-bench-"));
  try {
    return await use(directory);
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
