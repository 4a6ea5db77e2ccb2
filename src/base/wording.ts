export const plural = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Returns a list such as "a, b and c". */
export const allOf = (parts: string[], type: Intl.ListFormatType = "conjunction"): string =>
  new Intl.ListFormat("en-GB", { type }).format(parts);

export function someOf(names: string[], most = 3): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

export function formatTime(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 120) return `${seconds < 10 ? Number(seconds.toFixed(1)) : whole} s`;
  const parts = { h: Math.floor(whole / 3600), min: Math.floor(whole / 60) % 60, s: whole % 60 };
  return Object.entries(parts)
    .flatMap(([unit, count]) => (count > 0 ? `${count} ${unit}` : []))
    .join(" ");
}

/** Prices name no currency. The default rates are in dollars, and so are most price lists. */
/** A "~" marks an amount that rests on a guessed price. */
export function formatMoney(amount: number, isGuessed = false): string {
  const size = Math.abs(amount);
  const digits =
    size >= 100 || size < 1e-9
      ? { maximumFractionDigits: 0 }
      : size >= 0.1
        ? { minimumFractionDigits: 2, maximumFractionDigits: 2 }
        : { maximumSignificantDigits: 3 };
  return `${amount <= -1e-9 ? "-" : ""}${isGuessed ? "~" : ""}$${size.toLocaleString("en", digits).replace(/\.\d$/, "$&0")}`;
}

export const hoursPerMonth = 730;

export const formatDate = (unixSeconds: number): string =>
  new Date(unixSeconds * 1000).toISOString().replace(".000", "");

/** Without its sign. */
export const formatPercent = (share: number): string => `${Number((Math.abs(share) * 100).toFixed(1))}%`;
