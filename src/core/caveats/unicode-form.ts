/** Rules compare code points, so `é` as one (NFC) is not `é` as two (NFD), though a message shows them alike. */
import { isList, type Json } from "../json/value.js";

/** Many caveats may fail on one huge argument, so only a short value is looked at again. */
const isShortText = (value: Json): value is string => typeof value === "string" && value.length <= 4096;

/** The words to add to a refusal if the value would be allowed in another Unicode form. Otherwise empty. */
export function unicodeFormNote(value: Json | undefined, allows: (text: string) => boolean): string {
  const items = isList(value) ? value : [value ?? null];
  if (items.length > 8 || !items.every(isShortText) || !items.some((text) => /\P{ASCII}/u.test(text))) return "";
  const form = ["NFC", "NFD"].find((name) => items.every((text) => allows(text) || allows(text.normalize(name))));
  return form ? `, which differs from what is allowed only in its Unicode form: write it in ${form}` : "";
}
