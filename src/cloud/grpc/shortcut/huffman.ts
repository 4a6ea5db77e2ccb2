// The code of RFC 7541 is canonical, so the characters of each length give it. A call's headers need no longer ones.
const byLength: Record<number, string | undefined> = {
  5: "012aceiost",
  6: " %-./3456789=A_bdfghlmnpru",
  7: ":BCDEFGHIJKLMNOPQRSTUVWYjkqvwxyz",
  8: "&*,;XZ",
  10: '!"()?',
  11: "'+|",
  12: "#>",
  13: "\0$@[]~",
};
const longest = 13;

/** By a code's bits, with a 1 before them. */
const characters = Array.from<string | undefined>({ length: 2 ** (longest + 1) });
for (let length = 1, code = 0; length <= longest; length++, code *= 2)
  for (const character of byLength[length] ?? "") characters[2 ** length + code++] = character;

/** Undefined if the bytes are no valid code, or hold a rarer character. */
export function decodeHuffman(bytes: Buffer, start: number, end: number): string | undefined {
  let [text, bits] = ["", 1];
  for (let at = start; at < end; at++) {
    const byte = bytes[at] ?? 0;
    for (let shift = 7; shift >= 0; shift--) {
      bits = (bits << 1) | ((byte >> shift) & 1);
      if (bits >= characters.length) return undefined;
      const character = characters[bits];
      if (character === undefined) continue;
      text += character;
      bits = 1;
    }
  }
  // What is left is padding: at most seven bits, all set.
  return bits < 256 && (bits & (bits + 1)) === 0 ? text : undefined;
}
