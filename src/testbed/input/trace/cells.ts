import { parseQuantity } from "../../../base/quantity.js";

/** A number of 0 or more as a spreadsheet writes it. Undefined if the text is no number, and an Error if it could be two. */
export function readNumber(written: string, isCommaFile: boolean): number | Error | undefined {
  const text = written.replace(/(?<=\d)[ \u00a0\u202f'’](?=\d{3}\b)/g, "");
  if (/^[1-9]\d{0,2},\d{3}$/.test(text) || (!isCommaFile && /^[1-9]\d{0,2}\.\d{3}$/.test(text)))
    return new Error(
      "may have a thousands separator or a decimal mark; format the column as a plain number.",
    );
  if (/^\d{1,3}(,\d{3})+(\.\d+)?$/.test(text) && !text.startsWith("0"))
    return Number(text.replaceAll(",", ""));
  if (/^\d{1,3}(\.\d{3})+,\d+$|^\d{1,3}(\.\d{3}){2,}$/.test(text))
    return Number(text.replaceAll(".", "").replace(",", "."));
  const [, decimals = "", exponent = "0"] = /^\d[.,](\d+)E\+(\d+)$/.exec(text) ?? [];
  if (Number(exponent) > decimals.length)
    return new Error(
      "has lost digits to a spreadsheet's scientific notation; format the column as a plain number.",
    );
  return /^\+?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?$/i.test(text)
    ? Number(text.replace(",", "."))
    : undefined;
}

export function readCount(text: string, isCommaFile: boolean): number | Error {
  return readNumber(text, isCommaFile) ?? new Error("is not a number of 0 or more.");
}

export function readWholeCount(text: string, isCommaFile: boolean): number | Error {
  const count = readCount(text, isCommaFile);
  return count instanceof Error || Number.isInteger(count)
    ? count
    : new Error("is not a whole number; round it.");
}

/** In the resource's base unit. `unit`, such as m or Mi, applies to a plain number. */
export function readQuantity(unit = ""): (text: string, isCommaFile: boolean) => number | Error {
  return (text, isCommaFile) => {
    const number = readNumber(text, isCommaFile);
    if (number !== undefined)
      return number instanceof Error ? number : number * (parseQuantity(`1${unit}`) ?? 1);
    const amount = parseQuantity(text.replace(" ", ""));
    return amount !== undefined && amount >= 0
      ? amount
      : new Error("is not a quantity of 0 or more; write a number such as 4, 500m or 16Gi.");
  };
}
