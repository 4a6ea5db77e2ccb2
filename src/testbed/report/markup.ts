/** Text that is safe in HTML and XML, as content or inside quotes. XML has no way to hold most control characters. */
export function escapeMarkup(text: string): string {
  return text
    .replace(/(?![\n\t])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "?")
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function paragraph(text: string, style?: string): string {
  return `<p${style ? ` class="${style}"` : ""}>${escapeMarkup(text)}</p>`;
}
