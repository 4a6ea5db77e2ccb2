export const plural = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;

export function someOf(names: string[], most = 3): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

export function formatTime(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 120) return `${seconds < 10 ? Number(seconds.toFixed(1)) : whole} s`;
  return whole < 7200
    ? `${Math.floor(whole / 60)} min${whole % 60 ? ` ${whole % 60} s` : ""}`
    : `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

export const formatDate = (unixSeconds: number): string =>
  new Date(unixSeconds * 1000).toISOString().replace(".000", "");

/** Without its sign. */
export const formatPercent = (share: number): string => `${Number((Math.abs(share) * 100).toFixed(1))}%`;
