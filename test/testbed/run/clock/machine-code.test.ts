import { readFileSync, writeFileSync } from "node:fs";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { machineCodes } from "../../../../src/testbed/run/clock/skipping/machine-code.js";
import { scratch } from "../../../support/cli.js";
import { needProgram } from "../../../support/programs.js";

const clocks = { wall: 0, steady: 1, cpu: 2, coarseWall: 5, coarseSteady: 6, boot: 7 };
const outputBytes = 16 * (Object.keys(clocks).length + 1);

// Enough of each processor's language for a program that asks every clock, and prints the answers.
const dialects = {
  x64: {
    name: "x86_64",
    call: (at, first, second) => `mov $${first}, %rdi; mov $${second}, %rsi; call image + ${at}`,
    end: `mov $1, %eax; mov $1, %edi; mov $out, %rsi; mov $${outputBytes}, %edx; syscall; mov $60, %eax; mov $0, %edi; syscall`,
  },
  arm64: {
    name: "aarch64",
    call: (at, first, second) => `ldr x0, =${first}; ldr x1, =${second}; bl image + ${at}`,
    end: `mov x8, 64; mov x0, 1; ldr x1, =out; mov x2, ${outputBytes}; svc 0; mov x8, 93; mov x0, 0; svc 0`,
  },
};

describe.each(Object.entries(dialects))("for %s", (arch, { name, call, end }) => {
  const machine = machineCodes[arch]!;
  const tool = (context, program, ...args) =>
    execa(needProgram(context, `${name}-linux-gnu-${program}`), args);

  test("the code and its entries are what the source assembles to", async (context) => {
    const file = scratch();
    await tool(context, "as", `src/testbed/run/clock/skipping/${arch}.S`, "-o", file("a.o"));
    await tool(context, "objcopy", "-O", "binary", "-j", ".text", file("a.o"), file("a.bin"));
    expect(machine.code.toString("hex")).toBe(readFileSync(file("a.bin"), "hex"));
    const { stdout } = await tool(context, "nm", "--radix=d", file("a.o"));
    const labels = [...stdout.matchAll(/^(\d+) t (\w*gettime\w*)$/gm)].map(([, at, label]) => [label, +at]);
    expect(Object.fromEntries(labels)).toEqual(
      Object.fromEntries(
        Object.entries(machine.entries).map(([key, at]) => [key.replace(/^__\w+?_/, ""), at]),
      ),
    );
  });

  /** Calls the code through its jumps, under qemu-user. Gives each clock in nanoseconds. */
  async function readClocks(context, data) {
    const [file, codeAt] = [scratch(), 64];
    const image = Buffer.concat([Buffer.alloc(codeAt), machine.code]);
    Buffer.from(BigInt64Array.from(data).buffer).copy(image, codeAt);
    Object.values(machine.entries).forEach((entry, index) =>
      machine.jump(16 * index, codeAt + entry).copy(image, 16 * index),
    );
    writeFileSync(file("image"), image);
    const source = [
      ".globl _start; _start:",
      call(0, 0, 0),
      call(0, "out", 0),
      ...Object.values(clocks).map((id, index) => call(16, id, `out + ${16 * (index + 1)}`)),
      end,
      `.balign 64; image: .incbin "${file("image")}"`,
      `.bss; .balign 16; out: .zero ${outputBytes}\n`,
    ];
    writeFileSync(file("a.s"), source.join("\n"));
    await tool(context, "as", file("a.s"), "-o", file("a.o"));
    await tool(context, "ld", file("a.o"), "-o", file("a"));
    const { stdout } = await execa(needProgram(context, `qemu-${name}`), [file("a")], { encoding: "buffer" });
    const words = new BigInt64Array(Uint8Array.from(stdout).buffer);
    return Object.fromEntries(
      ["timeOfDay", ...Object.keys(clocks)].map((clock, index) => [
        clock,
        words[2 * index] * 10n ** 9n + words[2 * index + 1] * (index === 0 ? 1000n : 1n),
      ]),
    );
  }

  const [year, epoch] = [365n * 86_400n * 10n ** 9n, 1_700_000_000_900_000_000n];

  test("below the limit, it gives the machine's steady time plus the shift", async (context) => {
    const before = process.hrtime.bigint();
    const { steady, wall, cpu, boot } = await readClocks(context, [50n * year, 100n * year, epoch]);
    const after = process.hrtime.bigint();
    for (const time of [steady - 50n * year, wall - 50n * year - epoch]) {
      expect(time).toBeGreaterThan(before);
      expect(time).toBeLessThan(after);
    }
    expect([cpu, boot].map((time) => time > 0n && time < 50n * year)).toEqual([true, true]);
  });

  test("at the limit, every clock that it sets stands still", async (context) => {
    const limit = 5_123_456_789n;
    expect(await readClocks(context, [year, limit, epoch])).toMatchObject({
      steady: limit,
      coarseSteady: limit,
      wall: limit + epoch,
      coarseWall: limit + epoch,
      timeOfDay: limit + epoch - 789n,
    });
  });
});
