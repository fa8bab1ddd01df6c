/** Input past each limit, and input within them that is costly to read, each with the cause that must be given. */
import { deflateRawSync } from "node:zlib";
import { LIMITS } from "../../src/core/base/limits.js";
import { edited, proofOf, tokenOf } from "../support/core.js";

const filling = (unit: string) => unit.repeat(Math.floor((LIMITS.bytes - 16) / unit.length));
const compact = (text: string) => `tc1.${deflateRawSync(text, { level: 1 }).toString("base64url")}`;
const proof = proofOf(tokenOf());
const withToken = (token: unknown) => JSON.stringify(edited(proof, "invocation.delegation", token));
const nested = (links: number) => (links > 0 ? { ...tokenOf(), parent_proof: nested(links - 1) } : null);
const over = (limit: number, item: unknown) => Array(limit + 1).fill(item);

export const OVERSIZED: [string, () => string, string][] = [
  ["a byte too many", () => " ".repeat(LIMITS.bytes + 1), "larger than the limit of 32 MiB"],
  ["a compact form that inflates too far", () => compact(" ".repeat(4 * LIMITS.bytes)), "limit of 32 MiB"],
  ["32 MiB of {} in a list", () => `[${filling("{},")}{}]`, "more than 1000000 JSON values"],
  ["the same in a compact form", () => compact(`[${filling("{},")}{}]`), "more than 1000000 JSON values"],
  ["32 MiB of bare {}", () => filling("{}"), "more text follows"],
  [
    "an object with too many keys",
    () => `{${over(LIMITS.values, 0).map((_, at) => `"${String(at * 7919).padStart(24, "0")}":1.0`)}}`,
    "more than 1000000 JSON values",
  ],
  ["32 MiB of [", () => filling("["), "nested more than 128 deep"],
  ["a number with a million digits", () => "9".repeat(1_000_000), "longer than 100 characters"],
  ["32 MiB of commas", () => `[${filling(",")}`, "not valid JSON"],
  ["32 MiB of blank lines", () => filling("\n"), "empty"],
  ["a string of escapes that never ends", () => `"${filling('\\"')}`, "cut short"],
  ["a link too many", () => withToken(nested(LIMITS.links + 1)), "more than 32 links"],
  [
    "a caveat too many",
    () => withToken(tokenOf(over(LIMITS.caveats, { type: "max_depth", value: 0 }))),
    "more than 256 caveats",
  ],
  ["an approval too many", () => JSON.stringify({ ...proof, approvals: over(LIMITS.statements, {}) }), "at most 16"],
  [
    "an assessment too many",
    () => JSON.stringify({ ...proof, assessments: over(LIMITS.statements, {}) }),
    "at most 16",
  ],
  [
    "an input too many",
    () => JSON.stringify(edited(proof, "invocation.proof.payload.inputs", over(LIMITS.inputs, "0".repeat(64)))),
    "at most 256",
  ],
];
