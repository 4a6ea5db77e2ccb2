import { formatMoney, formatTime } from "../../base/wording.js";
import { make, setState, state } from "./state.js";

export const formatValue = (value, isMoney) =>
  isMoney ? formatMoney(value) : value.toLocaleString("en", { maximumFractionDigits: 2 });

/** A key for each line, of which a group's chooses that group. Returns it, and what shows the values at one sample. */
export function createLegend({ lines, isMoney }) {
  const element = make("div", { className: "legend" });
  const keys = lines.map((line) => {
    const { label, group } = line;
    const key = make(group === undefined ? "span" : "button");
    if (group !== undefined)
      key.onclick = () =>
        setState({ group: state.group === group ? undefined : group, at: undefined, what: undefined });
    const [swatch, value] = [make("i", { className: group === undefined ? "line" : "" }), make("b")];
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
