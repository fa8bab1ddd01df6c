import { expect, it } from "vitest";
import { escapeControls } from "../../../src/core/base/text.js";

it("escapes what could move the cursor, or reorder or hide text, and nothing else", () => {
  expect(escapeControls("é\u001b\u2028\u2029\u202e\u200b\u{e0041} 🚀")).toBe(
    "é\\u001b\\u2028\\u2029\\u202e\\u200b\\udb40\\udc41 🚀",
  );
});
