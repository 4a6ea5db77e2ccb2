import PQueue from "p-queue";
import { vi } from "vitest";
import { runProgram } from "../../src/cli/program.js";

// Each command takes over this process's output, directory and exit code.
const queue = new PQueue({ concurrency: 1 });

function capture(stream) {
  const write = vi.spyOn(stream, "write").mockReturnValue(true);
  return () => {
    const text = write.mock.calls.map(([chunk]) => chunk).join("");
    write.mockRestore();
    return text.replace(/\n$/, "");
  };
}

/** As `cli`, but in this process, which saves a second of loading. It is for commands that start no lab and end by themselves. */
export const command = (args, { cwd = ".", env = {} } = {}): Promise<any> =>
  queue.add(async () => {
    for (const [name, value] of Object.entries({ CLUSTER_AUTOSCALER: "", ...env })) vi.stubEnv(name, value);
    const before = process.cwd();
    process.chdir(cwd);
    const [stdout, stderr] = [process.stdout, process.stderr].map(capture);
    // A command's listeners for signals would outlast it.
    const listeners = [process, process.stderr].map((emitter: any) =>
      vi.spyOn(emitter, "on").mockReturnThis(),
    );
    await runProgram(args);
    const exitCode = process.exitCode ?? 0;
    process.exitCode = undefined;
    process.chdir(before);
    vi.unstubAllEnvs();
    for (const listener of listeners) listener.mockRestore();
    return { exitCode, stdout: stdout(), stderr: stderr() };
  });
