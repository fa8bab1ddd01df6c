import { deflateRawSync } from "node:zlib";
import { expect, it } from "vitest";
import { LIMITS } from "../../../src/core/base/limits.js";
import { compress, expand } from "../../../src/core/json/compact.js";
import { toCompact } from "../../../src/core/json/input.js";
import { codeFrom } from "../../support/core.js";

const TEXT = '{"b":1.0,"a":"é"}';
const packed = (...parts: Buffer[]) => `tc1.${Buffer.concat(parts).toString("base64url")}`;

it("keeps key order and number text, though it is wrapped over lines", () => {
  const compact = toCompact(` ${TEXT}\n`);
  expect(expand(compact)).toBe(TEXT);
  expect(expand(` \n${compact.slice(0, 9)}\r\n\t ${compact.slice(9)}\n`)).toBe(TEXT);
});

it("leaves other text as it is", () => expect(expand(' "tc1." ')).toBe(' "tc1." '));

it.each([
  ["cut short", compress(TEXT).slice(0, -3)],
  ["followed by other bytes", packed(deflateRawSync(TEXT), Buffer.from("more"))],
  ["broken by a character that the decoder would skip", compress(TEXT).replace("tc1.", "tc1.!")],
  ["not UTF-8 inside", packed(deflateRawSync(Buffer.from([0x22, 0xff, 0x22])))],
])("refuses a form that is %s", (_, text) => expect(codeFrom(() => expand(text))).toBe("malformed"));

it("refuses a form that holds too much", () => {
  const text = packed(deflateRawSync(Buffer.alloc(LIMITS.bytes + 1, " "), { level: 1 }));
  expect(codeFrom(() => expand(text))).toBe("too_large");
});

it("refuses a form that is itself too long", () => {
  const padded = (length: number) => codeFrom(() => expand(compress(TEXT).padEnd(length)));
  expect([padded(LIMITS.bytes), padded(LIMITS.bytes + 1)]).toEqual(["ok", "too_large"]);
});
