import { chmodSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { findControlPlane } from "../../../../src/testbed/run/install/control-plane.js";
import { findKwok } from "../../../../src/testbed/run/install/kwok.js";
import { yamlOf } from "../../../support/builders.js";
import { scratch } from "../../../support/cli.js";
import { provider } from "../../../support/runs.js";

const nobody = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
const file = scratch({}, afterAll as any);

// Root's home and checkout may be closed to other users.
beforeAll(async () => {
  const { files } = JSON.parse(readFileSync("package.json", "utf8"));
  await execa("cp", ["-R", ...files, "package.json", "node_modules", file()]);
  for (const program of [...Object.values(await findControlPlane({ progress() {} })), findKwok()!])
    cpSync(program, file(`bin/${basename(program)}`), { dereference: true });
  await execa("chmod", ["-R", "a+rX", file()]);
});

async function runWithNode(mode, sleep) {
  const home = (name = "") => file(`${mode}/${name}`);
  mkdirSync(home());
  chmodSync(home(), 0o777);
  cpSync(process.execPath, home("node"));
  chmodSync(home("node"), mode);
  const steps = [{ scaleGroup: { group: "web", to: 1 } }, { wait: { readyNodes: 1 } }, { sleep }];
  writeFileSync(home("s.yaml"), yamlOf({ autoscaler: false, provider, steps }), { mode: 0o644 });
  const { stderr } = await execa(home("node"), [file("dist/cli/main.js"), "run", "s.yaml", "--out", "out"], {
    ...nobody,
    cwd: home(),
    env: { HOME: home(), TMPDIR: home(), XDG_CACHE_HOME: home(), PATH: `${file("bin")}:/usr/bin:/bin` },
  });
  return { stderr, result: JSON.parse(readFileSync(home("out/result.json"), "utf8")) };
}

test("a user who is not root skips time", async () => {
  const { result } = await runWithNode(0o755, "10m");
  expect(result).toMatchObject({ outcome: "passed", clock: { kind: "skipping" } });
});

test("where the kernel refuses the probe, the run is in real time and says why in one line", async () => {
  // The memory of a program that may not be read is closed to its parent.
  const { result, stderr } = await runWithNode(0o111, "1s");
  expect(stderr.split("\n").filter((line) => line.startsWith("warning"))).toEqual([
    expect.stringMatching(/^warning: running in real time, as .*(EACCES|EPERM)/),
  ]);
  expect(result).toMatchObject({ outcome: "passed", clock: { kind: "real" }, fidelity: { trusted: true } });
});
