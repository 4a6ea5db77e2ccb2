const numbered = /^(.*-)([1-9]\d{0,14})$/;

/** Shortens node names to entries such as `web-x7k2p-[1-500,502]`, so that the ledger stays small. */
export function packNames(names: string[]): string[] {
  const plain: string[] = [];
  const serialsByPrefix = new Map<string, number[]>();
  for (const name of names) {
    const [, prefix, serial] = numbered.exec(name) ?? [];
    if (prefix === undefined) plain.push(name);
    else if (!serialsByPrefix.get(prefix)?.push(Number(serial)))
      serialsByPrefix.set(prefix, [Number(serial)]);
  }
  const packed = [...serialsByPrefix].map(([prefix, serials]) => {
    const ranges: [number, number][] = [];
    for (const serial of serials.sort((a, b) => a - b)) {
      const last = ranges.at(-1);
      if (last?.[1] === serial - 1) last[1] = serial;
      else ranges.push([serial, serial]);
    }
    return `${prefix}[${ranges.map(([from, to]) => (from === to ? from : `${from}-${to}`)).join(",")}]`;
  });
  return [...packed, ...plain];
}

export function* unpackNames(entries: string[]): Generator<string> {
  for (const entry of entries) {
    const [, prefix, ranges] = /^([^[]*)\[([-\d,]+)\]$/.exec(entry) ?? [];
    if (ranges === undefined) yield entry;
    for (const range of ranges?.split(",") ?? []) {
      const [from = 0, to = from] = range.split("-").map(Number);
      for (let serial = from; serial <= to; serial++) yield `${prefix}${serial}`;
    }
  }
}
