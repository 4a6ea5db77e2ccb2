import { progress } from "./output.js";

export interface LiveProgress {
  step(title: string, status: () => string): void;
  stop(): void;
}

/** On a terminal, one status line that is redrawn; elsewhere, a plain line every 10 s. */
export function createLiveProgress(): LiveProgress {
  const { stderr } = process;
  const isLive = stderr.isTTY && !process.env.CI;
  let timer: NodeJS.Timeout | undefined;
  const draw = (text: string): void =>
    void stderr.write(`\r\x1b[K${text.slice(0, (stderr.columns || 80) - 1)}`);
  const stop = (): void => {
    if (timer && isLive) draw("");
    clearInterval(timer);
    timer = undefined;
  };
  return {
    stop,
    step(title, status) {
      stop();
      progress(title);
      timer = setInterval(() => (isLive ? draw : progress)(`  ${status()}`), isLive ? 250 : 10_000);
    },
  };
}
