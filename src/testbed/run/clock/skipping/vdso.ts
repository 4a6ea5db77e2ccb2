import type { MachineCode } from "./machine-code.js";

export interface Patch {
  /** Where the code goes, and with it its data. */
  codeAt: number;
  /** In the order in which to make them. Offsets are from the vDSO's start. */
  writes: [at: number, bytes: Buffer][];
}

const [loadSegment, symbolSection, symbolBytes] = [1, 11, 24];

/** The functions of a little-endian ELF64 image, and where what it uses at run time ends. */
function readImage(image: Buffer): { symbols: Map<string, { at: number; size: number }>; end: number } {
  const word = (at: number): number => Number(image.readBigUInt64LE(at));
  const table = (at: number, sizeAt: number): number[] =>
    Array.from(
      { length: image.readUInt16LE(sizeAt + 2) },
      (_, index) => word(at) + index * image.readUInt16LE(sizeAt),
    );
  const [segments, sections] = [table(0x20, 0x36), table(0x28, 0x3a)];
  const loaded = segments.filter((at) => image.readUInt32LE(at) === loadSegment);
  const section = sections.find((at) => image.readUInt32LE(at + 4) === symbolSection) ?? 0;
  const names = word((sections[image.readUInt32LE(section + 40)] ?? 0) + 24);
  const symbols = new Map<string, { at: number; size: number }>();
  for (let offset = 0; offset < word(section + 32); offset += symbolBytes) {
    const symbol = word(section + 24) + offset;
    const name = names + image.readUInt32LE(symbol);
    symbols.set(image.toString("latin1", name, image.indexOf(0, name)), {
      at: word(symbol + 8),
      size: word(symbol + 16),
    });
  }
  return { symbols, end: Math.max(...loaded.map((at) => word(at + 8) + word(at + 32))) };
}

/** Puts our code into the unused end of a vDSO, and a jump to it at the start of each function that tells the time. */
export function patchFor(image: Buffer, machine: MachineCode): Patch {
  const { symbols, end } = readImage(image);
  const codeAt = (image.length - machine.code.length) & ~63;
  if (codeAt < end) throw new Error("this kernel's vDSO has no room");
  const jumps = Object.entries(machine.entries).map(([name, entry]): [number, Buffer] => {
    const { at = 0, size = 0 } = symbols.get(name) ?? {};
    const jump = machine.jump(at, codeAt + entry);
    if (size < jump.length || at >= end) throw new Error(`this kernel's vDSO has no ${name} to replace`);
    return [at, jump];
  });
  return { codeAt, writes: [[codeAt, machine.code], ...jumps] };
}
