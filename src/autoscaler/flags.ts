import { parseDuration } from "../base/duration.js";

export interface Flags {
  all(name: string): string[];
  text(name: string): string | undefined;
  isOn(name: string, fallback?: boolean): boolean;
  number(name: string, fallback: number): number;
  seconds(name: string, fallback: number): number;
}

/** An autoscaler's command line, read as it reads it. */
export function readFlags(args: string[]): Flags {
  const values = new Map<string, string[]>();
  for (const [index, arg] of args.entries()) {
    const [, name, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    const next = args[index + 1];
    if (name)
      values.set(name.replaceAll("_", "-"), [
        ...(values.get(name) ?? []),
        value ?? (next === undefined || next.startsWith("-") ? "true" : next),
      ]);
  }
  const text = (name: string): string | undefined => values.get(name)?.at(-1);
  return {
    all: (name) => values.get(name) ?? [],
    text,
    isOn: (name, fallback = false) => /^(1|t|true)$/i.test(text(name) ?? String(fallback)),
    number: (name, fallback) => Number(text(name) ?? fallback),
    seconds: (name, fallback) => (parseDuration(text(name) ?? "") ?? fallback * 1000) / 1000,
  };
}
