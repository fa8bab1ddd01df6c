import { expect, test } from "vitest";
import { signedSpelling } from "../../../../src/core/caveats/rules/parse.js";
import { grantCaveats, parseRule } from "../../../../src/index.js";
import { denies, holds } from "../../../support/rules.js";

const SECRETS = "path matches **/.env*, **/*.pem except **/.env.example, node_modules/**";

test.each([
  ["/app/.env", true, true],
  ["/app/a/.env.local", true, true],
  ["/app/.env.example", false, false],
  ["/app/.env.EXAMPLE", false, true],
  ["/app/.env.%65xample", false, true],
  ["/app/node_modules/a/ca.pem", false, false],
  ["/app/node_modules/../key.pem", false, true],
  ["/app/README.md", false, false],
])("%s: an allow holds %s, and a deny matches %s", (path, allowed, denied) => {
  const rule = signedSpelling(SECRETS);
  expect([holds(rule, { path }), denies(rule, { path })]).toEqual([allowed, denied]);
});

test("a typed rule is signed in a spelling of its own, and text that was signed keeps its meaning", () => {
  const signed = "path matching /a/** except /a/b";
  const typed = "path matches /a/** except /a/b";
  expect(parseRule(`read: optional ${typed}`)).toEqual({ rule: "written", text: `read: optional ${signed}` });
  const caveats = grantCaveats({ entries: { allow: [{ actions: ["read"], where: [typed] }] } }, { now: 0 });
  expect(caveats).toContainEqual({ type: "entries", value: { allow: [{ actions: ["read"], where: [signed] }] } });
  expect([typed, signed].map((rule) => holds(rule, { path: "/a/c" }))).toEqual([false, true]);
});

test("in quotes or inside a name the word is text", () => {
  for (const rule of ['path matches "/a except b"', "path matches /a/except/**"])
    expect(signedSpelling(rule)).toBe(rule);
});

test.each(["a except", "except a", "a except b except c"])("path matches %s is refused", (globs) => {
  expect(() => parseRule(`path matches ${globs}`)).toThrow("cannot read");
});
