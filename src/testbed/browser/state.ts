const listeners = [];

/** What the reader has chosen. It is kept in the address, so that Back, a reload and a link bring it back. */
export const state = {};

function readAddress() {
  for (const key of Object.keys(state)) delete state[key];
  Object.assign(state, Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
}

/** Calls it now, and after each change. */
export function onState(listener) {
  listeners.push(listener);
  listener();
}

/** An empty value removes its key. Back undoes a change that `isStep`. */
export function setState(changes, isStep = false) {
  for (const [key, value] of Object.entries(changes))
    if (value === undefined || value === "") delete state[key];
    else state[key] = String(value);
  for (const listener of listeners) listener();
  history[isStep ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(state).toString()}`);
}

export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

readAddress();
addEventListener("hashchange", () => {
  readAddress();
  for (const listener of listeners) listener();
});
