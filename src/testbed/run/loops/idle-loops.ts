import type { LogRecord } from "../../../autoscaler/log-record.js";
import { messageOf } from "../../../base/errors.js";
import { formatTime } from "../../../base/wording.js";
import type { Pod } from "../../../kube/pod.js";
import type { History } from "../../judge/history/history.js";
import type { RunEvent } from "../../record/events.js";
import type { LoopListener } from "../observe/loop-listener.js";
import type { Recorder } from "../observe/recorder.js";
import { isForeseeable } from "./every-loop.js";
import { Forecast, slackSeconds } from "./forecast.js";
import { mayRemoveAtOnce } from "./timers.js";
import { setsLoopOff, showAgain, triggerSeconds } from "./trigger.js";

/** A lagging clock stops this long before the scan's timer would fire. */
const marginSeconds = 1;
/** The provider's changes that no watch of the cluster shows. */
const providerChanges = new Set<RunEvent["type"]>(["instances", "groups"]);
/** After one of these a node can go without a timer's end, as when its group leaves its minimum. */
const nodeChanges = new Set<RunEvent["type"]>([...providerChanges, "node", "node-state", "node-gone"]);

/** A time in which the autoscaler's clock is held back. */
interface Pause {
  /** When the first loop that is left out was due, and the time from each loop to the next. */
  firstAt: number;
  period: number;
  /** How many loops are left out, unless something changes. */
  count: number;
  /** The earliest time at which a loop may decide something. */
  neededAt: number;
  /** The earliest at which one may remove a node. */
  removalAt: number;
  alarm?: AbortController;
}

/**
 * Leaves out the loops that can decide nothing, by holding the autoscaler's clock back. It still hears of every change
 * meanwhile. Its clock catches up at a time when a loop is due, so that its scans keep their phase.
 */
export class IdleLoops implements LoopListener {
  /** Reads on in the autoscaler's log. */
  readLog: () => void = () => {};
  private readonly history: History;
  private readonly recorder: Recorder;
  private readonly forecast: Forecast;
  private pause: Pause | undefined;
  private resumedAt = -Infinity;
  /** Whether a pause has been considered since the autoscaler last said anything. */
  private isJudged = false;
  /** The coming loop follows a pause, and has no reason to act. */
  private expectsNothing = false;
  /** It may have a reason to act, but none to remove a node. */
  private expectsNoRemoval = false;
  private isEnded = false;

  constructor(history: History, recorder: Recorder) {
    this.history = history;
    this.recorder = recorder;
    this.forecast = new Forecast(history);
    recorder.clock.onChange = () => this.seeChange();
    recorder.clock.onRest = () => this.seeRest();
  }

  get isPaused(): boolean {
    return this.pause !== undefined;
  }

  seeRecord(record: LogRecord): void {
    this.forecast.seeRecord(record, this.recorder.clock.time(record.wallMs));
    this.isJudged = false;
  }

  seeStatus(status: string): void {
    const { forecast, recorder } = this;
    const { scaled, last } = forecast;
    const { gist, to } = forecast.seeStatus(status, recorder.clock.time(), this.resumedAt);
    const hasActed = scaled.length > 0 || gist.candidates > (last?.gist.candidates ?? 0);
    if ((this.expectsNothing && hasActed) || (this.expectsNoRemoval && scaled.includes("scale-down")))
      this.giveUp(
        `At ${formatTime(to)} the autoscaler acted on a timer that the run did not know of, so it may have acted late.`,
      );
    this.expectsNothing = this.expectsNoRemoval = false;
    this.isJudged = false;
  }

  seeUnscheduled(pod: Pod): void {
    const { pause, forecast, recorder } = this;
    const { clock, client } = recorder;
    forecast.seeUnscheduled(pod, clock.time(Date.parse(pod.metadata.creationTimestamp ?? "")));
    if (!forecast.reader.hasTrigger || !setsLoopOff(pod, clock.wallMs())) return;
    this.expectsNothing = false;
    if (!pause) return;
    this.seeChange();
    this.resume();
    // The autoscaler has passed this pod over. Later in a pause its scan is overdue, and starts the loop all the same.
    if (clock.time() < pause.firstAt + slackSeconds)
      showAgain(client, pod, clock.wallMs()).catch((error: unknown) =>
        this.giveUp(`A pod could not be shown to the autoscaler in time: ${messageOf(error)}.`),
      );
  }

  seeEvent(event: RunEvent): void {
    // Only now does it show which flags a script has added.
    if (event.type === "autoscaler-started" && !isForeseeable(this.history)) this.end();
    this.forecast.seeEvent(event);
    if (providerChanges.has(event.type)) this.seeChange();
    if (this.pause && nodeChanges.has(event.type)) this.pause.removalAt = event.at;
  }

  /** The process that is to be stopped does not catch up, or it would loop once more. */
  seeRestart(): void {
    this.endPause();
    this.forecast.seeRestart();
    this.expectsNothing = this.expectsNoRemoval = false;
  }

  end(): void {
    this.isEnded = true;
    this.endPause();
  }

  private giveUp(reason: string): void {
    this.isEnded = true;
    this.recorder.emit({ type: "doubt", note: `${reason} Pass --every-loop.` });
  }

  private seeChange(): void {
    const { pause, forecast, recorder } = this;
    forecast.seeChange();
    if (!pause || pause.neededAt <= recorder.clock.time()) return;
    pause.neededAt = recorder.clock.time();
    if (mayRemoveAtOnce(this.history)) pause.removalAt = pause.neededAt;
    this.leaveOut(pause, Math.min(pause.count, loopsBefore(pause.neededAt, pause)));
  }

  private seeRest(): void {
    const { forecast, recorder } = this;
    const { clock, emit, signal } = recorder;
    const { last, scanSeconds, reader } = forecast;
    const now = clock.time();
    forecast.seeRest(now);
    if (this.isEnded || this.pause || this.isJudged || !last || !forecast.isIdle) return;
    this.isJudged = true;
    const firstAt = last.to + scanSeconds;
    if (now > firstAt - 2 * marginSeconds || reader.refreshAt < now) return;
    // Its list of instances has a timer of its own, which fires on time only if the clock runs in that scan.
    if (reader.refreshAt < firstAt)
      return void clock.sleepUntil(reader.refreshAt + 2 * slackSeconds, signal).then(this.readLog, () => {});
    const scans = { firstAt, period: scanSeconds + Math.max(last.to - last.dueAt, 0) };
    const neededAt = forecast.nextDecisionAt(last);
    const count = Math.min(
      loopsBefore(neededAt, scans),
      loopsBefore(reader.refreshAt - slackSeconds, scans) - 1,
    );
    if (count < 1) return;
    this.pause = { ...scans, count, neededAt, removalAt: neededAt };
    // With its date ahead, no pod is new enough to set a loop off, which would go by the wrong time.
    const aheadSeconds = firstAt + count * scans.period - now + 2 * triggerSeconds;
    clock.fallBehind("autoscaler", { limit: firstAt - marginSeconds, aheadSeconds });
    emit({ type: "loops-paused" });
    this.leaveOut(this.pause, count);
  }

  private leaveOut(pause: Pause, count: number): void {
    pause.alarm?.abort(true);
    pause.alarm = new AbortController();
    pause.count = count;
    this.recorder.clock.sleepUntil(pause.firstAt + count * pause.period, pause.alarm.signal).then(
      () => this.pause === pause && this.resume(),
      () => {},
    );
  }

  private resume(): void {
    const { pause, recorder } = this;
    if (!pause) return;
    this.resumedAt = recorder.clock.time();
    this.expectsNothing = pause.neededAt > this.resumedAt + 1;
    this.expectsNoRemoval = pause.removalAt > this.resumedAt + 1;
    recorder.clock.catchUp("autoscaler");
    this.endPause();
  }

  private endPause(): void {
    const { pause, recorder } = this;
    if (!pause) return;
    this.pause = undefined;
    pause.alarm?.abort(true);
    const leftOut = Math.min(pause.count, loopsBefore(recorder.clock.time(), pause));
    recorder.emit({ type: "loops-resumed", leftOut });
  }
}

/** Counts the loops that are due before that time. */
const loopsBefore = (time: number, { firstAt, period }: Pick<Pause, "firstAt" | "period">): number =>
  Math.max(0, Math.ceil((time - firstAt) / period));
