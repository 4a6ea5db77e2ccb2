/** What differs by processor. The code is that of the .S file of the same name, and a test assembles that to compare. */
export interface MachineCode {
  /** It begins with three words of data: shift, limit and epoch. */
  code: Buffer;
  /** By the vDSO's symbol, where in the code its stand-in begins. */
  entries: Record<string, number>;
  /** What to put at `from` to go on at `to`. */
  jump(from: number, to: number): Buffer;
  /** The numbers of epoll_wait and epoll_pwait. */
  epollCalls: string[];
}

const dataBytes = 24;
const codeOf = (lines: string[]): Buffer =>
  Buffer.concat([Buffer.alloc(dataBytes), Buffer.from(lines.join(""), "hex")]);

export const machineCodes: Partial<Record<string, MachineCode>> = {
  x64: {
    code: codeOf([
      "4889fe4885f60f848a0000004c8b05e5ffffff41b9e8030000eb2883ff067779b8630000000fa3f8736f4531c0b82100",
      "00000fa3f84c0f4205bbffffff41b9010000004c8b159effffffbf01000000b8e40000000f0548690600ca9a3b480346",
      "084c01d0488b1585ffffff4c3b1576ffffff75cf4839d0480f4fc24c01c031d2b900ca9a3b48f7f148890689d031d241",
      "f7f14889460831c0c3b8e40000000f05c3",
    ]),
    entries: { __vdso_gettimeofday: 24, __vdso_clock_gettime: 51 },
    jump(from, to) {
      const jmp = Buffer.alloc(5, 0xe9);
      jmp.writeInt32LE(to - from - jmp.length, 1);
      return jmp;
    },
    epollCalls: ["232", "281"],
  },
  arm64: {
    code: codeOf([
      "e10300aa810400b483ffff58047d80d20c0000141f18007128040054620c80524224c01ac2030036220480524224c01a",
      "5f00007223feff5863109f9a240080d245fdff58200080d2280e80d2010000d4261c40a9094099d24973a7f2c61c099b",
      "c600058b67fcff58bf3903d5e2fbff585f0005eb61feff54df0007ebe6c0869ac600038bc708c99ae698099bc608c49a",
      "271800a900008052c0035fd6280e80d2010000d4c0035fd6",
    ]),
    entries: { __kernel_gettimeofday: 24, __kernel_clock_gettime: 44 },
    jump(from, to) {
      // "bti c", without which a guarded page refuses the call, and "b".
      const words = [0xd503245f, 0x14000000 | (((to - from - 4) / 4) & 0x3ffffff)];
      return Buffer.from(Uint32Array.from(words).buffer);
    },
    epollCalls: ["22"],
  },
};
