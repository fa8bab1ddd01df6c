/** Making visible what someone else's text could hide. */

/** Control characters, line breaks, and the marks that reorder or hide text. */
const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\u200b\u2060\ufeff\u{e0000}-\u{e007f}]/gu;

/** Every code unit of it as JSON's `\uXXXX`. */
export const escapeUnits = (text: string): string =>
  text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Escapes as JSON does, so compact JSON keeps its value. */
export function escapeControls(text: string): string {
  return text.replace(UNSAFE, escapeUnits);
}
