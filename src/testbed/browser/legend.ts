import { formatMoney, formatTime } from "../../base/wording.js";
import type { Line, Values } from "../report/chart-data.js";
import { make } from "./elements.js";
import { setState, state } from "./state.js";

export interface SampledLine extends Line {
  /** The line's values at the times that all runs share. */
  samples: Values;
}

export interface Legend {
  element: HTMLElement;
  paint(colourOf: (line: Line) => string): void;
  /** Shows each line's value at this sample, or no values if there is no such sample. */
  show(index: number, time: number | undefined): void;
}

export const formatValue = (value: number, isMoney?: boolean): string =>
  isMoney ? formatMoney(value) : value.toLocaleString("en", { maximumFractionDigits: 2 });

/** Makes a key for each line. A group's key is a button that chooses the group. */
export function createLegend(lines: SampledLine[], isMoney?: boolean): Legend {
  const element = make("div", { className: "legend" });
  const keys = lines.map((line) => {
    const { label, group } = line;
    const key = make(group === undefined ? "span" : "button");
    if (group !== undefined)
      key.onclick = () =>
        setState({ group: state.group === group ? undefined : group, at: undefined, what: undefined });
    const swatch = make("i", { className: group === undefined ? "line" : "" });
    const value = make("b");
    key.append(swatch, label, " ", value);
    element.append(key);
    return { line, key, swatch, value };
  });
  const moment = element.appendChild(make("b", { className: "moment" }));
  return {
    element,
    paint(colourOf) {
      for (const { line, key, swatch } of keys) {
        swatch.style.color = colourOf(line);
        if (line.group !== undefined) key.ariaPressed = String(line.group === state.group);
      }
    },
    show(index, time) {
      moment.textContent = time === undefined ? "" : `at ${formatTime(time)}`;
      for (const { line, value } of keys) {
        const seen = line.samples[index];
        value.textContent = typeof seen === "number" ? formatValue(seen, isMoney) : "";
      }
    },
  };
}
