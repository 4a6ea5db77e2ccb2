/** What the reader has chosen. Times are seconds from the start of the run. */
export interface State {
  /** The start of the time that the charts show. */
  from?: string;
  /** The end of the time that the charts show. */
  to?: string;
  /** The chosen moment. */
  at?: string;
  /** What happened at the chosen moment. */
  what?: string;
  group?: string;
  /** The kind of happening that the filter lets through. */
  kind?: string;
  /** The words that the filter looks for. */
  words?: string;
}

const listeners: (() => void)[] = [];
const values: Record<string, string> = {};

/** The state is kept in the address, so that Back, a reload and a link restore the reader's choices. */
export const state: Readonly<State> = values;

function readAddress(): void {
  for (const key of Object.keys(values)) delete values[key];
  Object.assign(values, Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
}

/** Calls the listener now, and after each change. */
export function onState(listener: () => void): void {
  listeners.push(listener);
  listener();
}

/** An empty value removes its key. Back undoes a change that `isStep`. */
export function setState(changes: State, isStep = false): void {
  for (const [key, value] of Object.entries(changes))
    if (value) values[key] = value;
    else delete values[key];
  for (const listener of listeners) listener();
  const hash = new URLSearchParams(values).toString();
  history[isStep && hash !== location.hash.slice(1) ? "pushState" : "replaceState"](null, "", `#${hash}`);
}

readAddress();
addEventListener("hashchange", () => {
  readAddress();
  for (const listener of listeners) listener();
});
