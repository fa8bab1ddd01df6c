/** Making visible what someone else's text could hide. */

/** Every code unit of it as JSON's `\uXXXX`. */
export const escapeUnits = (text: string): string =>
  text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/**
 * Escapes control and format characters, line breaks, half characters, and all that Unicode lets a display leave out.
 * It escapes as JSON does, so compact JSON keeps its value.
 */
export function escapeControls(text: string): string {
  // The tables of Unicode take a millisecond to load, and most commands print only these.
  if (!/[^ -~→]/.test(text)) return text;
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, escapeUnits);
}
