import { parseDuration } from "../base/duration.js";
import { flagDefaults } from "./defaults.js";

/** A flag that was not given has its default; one without a default is empty, off or zero. */
export interface Flags {
  /** Those that were given. */
  names: string[];
  all(name: string): string[];
  text(name: string): string;
  isOn(name: string): boolean;
  number(name: string): number;
  seconds(name: string): number;
}

/** An autoscaler's command line, read as it reads it. */
export function readFlags(args: string[], defaults = flagDefaults): Flags {
  const values = new Map<string, string[]>();
  for (const [index, arg] of args.entries()) {
    const [, written, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    const [name, next] = [written?.replaceAll("_", "-"), args[index + 1]];
    if (name)
      values.set(name, [
        ...(values.get(name) ?? []),
        value ?? (next === undefined || next.startsWith("-") ? "true" : next),
      ]);
  }
  const text = (name: string): string => values.get(name)?.at(-1) ?? defaults[name] ?? "";
  return {
    names: [...values.keys()],
    all: (name) => values.get(name) ?? [],
    text,
    isOn: (name) => /^(1|t|true)$/i.test(text(name)),
    number: (name) => Number(text(name)),
    seconds: (name) => (parseDuration(text(name)) ?? 0) / 1000,
  };
}

/** Returns the same text for two ways to write one value. */
export function meaningOf(text: string): string {
  const ms = /[a-z]$/.test(text) ? parseDuration(text) : undefined;
  if (ms !== undefined) return `${ms}ms`;
  if (/^(true|false|True|False|TRUE|FALSE)$/.test(text)) return text.toLowerCase();
  return /^-?\d*\.\d+$/.test(text) ? String(Number(text)) : text;
}
