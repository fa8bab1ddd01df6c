/** Where a secret stands in a text, and what tells one from a name. */

/** It holds only letters, digits and `_ - . + = % : /`, none of which means anything to a shell inside a word. */
export type Span = { readonly start: number; readonly end: number };

/** What stands just before and after a place. Looking no further keeps a search linear. */
export const before = (text: string, at: number, length = 200): string => text.slice(Math.max(0, at - length), at);
export const after = (text: string, at: number): string => text.slice(at, at + 3);

/** Base64 has a slash now and then. A path has many, or starts with one. */
export function mayBePath(value: string): boolean {
  if (!value.includes("/")) return value.startsWith(".");
  const slashes = value.split("/").length - 1;
  return !/^[\w+][\w+/=-]*$/.test(value) || !/[A-Z]/.test(value) || slashes * 8 > value.length;
}

const HOST =
  /^\d{1,3}(?:\.\d{1,3}){3}(?::|$)|\.(?:[a-z]{2}|com|net|org|dev|app|xyz|info|cloud|local|internal|example|test)(?::\d+)?$/;

export const mayBeHost = (value: string): boolean => HOST.test(value);

/** Longer and more mixed than a name that a person would choose. */
export function looksRandom(value: string): boolean {
  const isMixed = /\d/.test(value) && /[a-z]/.test(value) && /[A-Z]/.test(value);
  return (value.length >= 20 && isMixed) || /^[\da-f-]{32,}$/i.test(value);
}
