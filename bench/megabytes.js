import { readFileSync } from "node:fs";

/** A process's resident memory now, and the kernel's high-water mark of it. Not maxRSS, which a child inherits from its parent. */
export function megabytesOf(pid) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const read = (key) => (Number.parseInt(status.split(`${key}:`)[1]) * 1024) / 1e6;
  return { now: read("VmRSS"), peak: read("VmHWM") };
}
