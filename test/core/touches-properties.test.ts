/** What a guard says can add refusals, and never rights. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { readKernel } from "../../src/core/kernel/policy.js";
import { authenticate, withEnclosures } from "../../src/core/verify/authenticate.js";
import { decide } from "../../src/core/verify/decide.js";
import { NOW, proofOf, root, seeded, tokenOf } from "../support/core.js";

const folder = fc.constantFrom("/a", "/a/b", "/c", "/caf\u00e9", "/cafe\u0301");
const path = fc.tuple(folder, fc.constantFrom("/x", "/.env", "/b/x")).map((parts) => parts.join(""));
const action = fc.constantFrom("read", "write", "tool");
const args = fc.record({ path });
const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 2 });

const rule = fc.oneof(
  folder.map((name) => `path under ${name}`),
  folder.map((name) => `path matches ${name}/**`),
  path.map((name) => `path != ${name}`),
  fc.constant("path matches **/.env"),
);
const entry = fc.record({ actions: fc.constantFrom(["read"], ["read", "write", "tool"]), where: few(rule) });
const narrowEntry = fc.record({ actions: fc.constant(["read"]), where: rule.map((text) => [text]) });
const caveat = fc.oneof(
  fc
    .record({ allow: few(entry), ask: few(entry), deny: few(narrowEntry) })
    .map((value) => ({ type: "entries", value })),
  narrowEntry.map((one) => ({ type: "entries", value: { allow: [one], ask: [{ actions: ["read"] }] } })),
  rule.map((value) => ({ type: "where", value })),
  folder.map((name) => ({ type: "arg", value: { rule: "under", name: "path", folders: [name] } })),
);
const kernel = fc.option(
  folder.map((name) =>
    readKernel({ version: 1, deny: [{ where: [{ rule: "under", name: "path", folders: [name] }] }] }),
  ),
  { nil: undefined, freq: 2 },
);
const touches = fc.record(
  {
    paths: fc.dictionary(path, few(path)),
    folders: fc.dictionary(folder, few(fc.oneof(folder, fc.constantFrom("/", "", "..")))),
    files: few(fc.record({ word: path, use: fc.constantFrom("read", "write"), paths: few(path) })),
    aliases: few(fc.record({ action, args })),
    variants: few(args),
  },
  { requiredKeys: [] },
);

test("no touches make a verdict less strict", () => {
  const seen = new Set<string>();
  fc.assert(
    fc.property(caveat, kernel, action, args, touches, (limit, kernel, action, args, touches) => {
      const proof = authenticate(proofOf(tokenOf([limit]), { action, args }), [root.did]);
      const strictness = (judged: typeof proof) => {
        const decision = decide(judged, {}, { roots: [root.did] }, { kernel }, NOW);
        return decision.ok ? 0 : decision.error.kind === "NeedsHuman" ? 1 : 2;
      };
      const plain = strictness(proof);
      const touched = strictness(withEnclosures(proof, { touches }));
      seen.add(`${plain}${touched}`);
      expect(touched).toBeGreaterThanOrEqual(plain);
    }),
    seeded(800),
  );
  expect([...seen].sort()).toEqual(["00", "01", "02", "11", "12", "22"]);
});
