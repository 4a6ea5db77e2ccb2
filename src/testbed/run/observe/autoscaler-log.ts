import { understand } from "../../../autoscaler/words.js";
import type { Sight } from "./sight.js";

const header = /^[IWE](\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d{3})\d* +\d+ \S+\] (.*)/;

/** Returns a function that takes each line of a lab autoscaler's log. */
export function autoscalerLogReader({ emit, clock }: Sight): (line: string) => void {
  // It says the same of a node in every loop.
  const lastNotes = new Map<string, { text: string; wallMs: number }>();

  return (line) => {
    const [, month, day, hour, message] = header.exec(line) ?? [];
    const said = message === undefined ? [] : understand(message, "log");
    if (said.length === 0) return;
    // It writes local time, without a year.
    const inYear = (year: number): number => Date.parse(`${year}-${month}-${day}T${hour}`);
    const year = new Date(clock.wallMs()).getFullYear();
    const wallMs = inYear(year) > clock.wallMs() + 86_400_000 ? inYear(year - 1) : inYear(year);
    for (const event of said) {
      if (event.type === "note") {
        const [text, last] = [event.message.replace(/[\d.]+[mµn]?/g, ""), lastNotes.get(event.subject)];
        // This one it says of every node of a NodePool, however large.
        const repeatAfterMs = event.reason === "min-size" ? Infinity : 30_000;
        if (last?.text === text && wallMs - last.wallMs < repeatAfterMs) continue;
        lastNotes.set(event.subject, { text, wallMs });
      }
      emit({ ...event, at: Math.min(clock.time(), clock.time(wallMs)) });
    }
  };
}
