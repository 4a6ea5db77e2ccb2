import { turnDownIn, understand, unplacedPodIn } from "../../../autoscaler/words.js";
import type { Said } from "../../../autoscaler/words.js";
import type { Sight } from "./sight.js";

const header = /^[IWE](\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d{3})\d* +\d+ \S+\] (.*)/;
const mostRemembered = 100_000;
const lastingSeconds = 25;

/** Returns a function that takes each line of a lab autoscaler's log. Most of it is said again in every loop, and is passed on once. */
export function autoscalerLogReader({ emit, clock }: Sight): (line: string) => void {
  const lastNotes = new Map<string, { text: string; wallMs: number }>();
  const firstTurnDowns = new Map<string, number>();
  let unplaced: string | undefined;

  function isNews({ subject, reason, message }: Said & { type: "note" }, wallMs: number): boolean {
    const text = reason === "unneeded" ? reason : message.replace(/[\d.]+[mµn]?/g, "");
    const last = lastNotes.get(subject);
    // These it says of every node that is in use, and of every node of a NodePool, however large.
    const repeatAfterMs = reason === "min-size" || reason === "utilisation" ? Infinity : 30_000;
    if (last?.text === text && wallMs - last.wallMs < repeatAfterMs) return false;
    lastNotes.set(subject, { text, wallMs });
    return true;
  }

  /** Most pods are turned down by most groups, in the loops that find them a node. */
  function isTurnedDownStill(key: string, at: number): boolean {
    if (firstTurnDowns.size > mostRemembered) firstTurnDowns.clear();
    const first = firstTurnDowns.get(key) ?? at;
    const isDue = at - first >= lastingSeconds;
    firstTurnDowns.set(key, isDue ? Infinity : first);
    return isDue;
  }

  return (line) => {
    const [, month, day, hour, message] = header.exec(line) ?? [];
    if (message === undefined) return;
    unplaced = message.startsWith("Simulating node") ? undefined : (unplacedPodIn(message) ?? unplaced);
    const [said, turnDown] = [understand(message, "log"), turnDownIn(message)];
    if (said.length === 0 && !turnDown) return;
    // It writes local time, without a year.
    const inYear = (year: number): number => Date.parse(`${year}-${month}-${day}T${hour}`);
    const year = new Date(clock.wallMs()).getFullYear();
    const wallMs = inYear(year) > clock.wallMs() + 86_400_000 ? inYear(year - 1) : inYear(year);
    const at = Math.min(clock.time(), clock.time(wallMs));
    if (turnDown && isTurnedDownStill(Object.values(turnDown).join(" "), at))
      emit({ type: "turned-down", ...turnDown, at });
    for (const event of said)
      if (event.type === "decision") emit({ ...event, at });
      else if (isNews(event, wallMs))
        emit({ ...event, at, pod: event.reason === "no-place-to-move" ? unplaced : undefined });
  };
}
