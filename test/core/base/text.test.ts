import { expect, it } from "vitest";
import { escapeControls } from "../../../src/core/base/text.js";

it("escapes what could move the cursor, or reorder or hide text, and nothing else", () => {
  expect(escapeControls("é\u001b\u2028\u2029\u202e\u200b\u{e0041} 🚀")).toBe(
    "é\\u001b\\u2028\\u2029\\u202e\\u200b\\udb40\\udc41 🚀",
  );
});

it("lets no control character and no default-ignorable code point through, and JSON keeps its value", () => {
  const hidden = /[\p{Cc}\p{Default_Ignorable_Code_Point}]/u;
  const all = Array.from({ length: 0xe1000 }, (_, point) => String.fromCodePoint(point));
  const text = all.filter((character) => hidden.test(character)).join("");
  expect(text.length).toBeGreaterThan(8000);
  expect(escapeControls(text)).toMatch(/^[\\u0-9a-f]+$/);
  expect(JSON.parse(escapeControls(JSON.stringify(text)))).toBe(text);
});
