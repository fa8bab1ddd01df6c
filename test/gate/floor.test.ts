/** Kernels and pauses: at the gate, with no proof, in a verifier that only reads, and in the audit. */
import { describe, expect, test } from "vitest";
import { Refusal } from "../../src/core/base/refusal.js";
import { sha256 } from "../../src/core/crypto/hash.js";
import { kernelHash } from "../../src/core/kernel/policy.js";
import { revokeKey } from "../../src/core/statements/revocation.js";
import { consultProof, consultToken } from "../../src/gate/dry-run.js";
import { ann, answer, atHop, DECAY, denial, enclosing, HASH, mediated } from "../core/oversight.js";
import { codeOf, coder, link, NOW, proofOf, root, stranger, sub, tokenOf } from "../support/core.js";
import { gateOn, lastRecord, linesOf, present, recorder, rewritten } from "../support/custody.js";
import { pauseOf, resumeOf, site, wronglyAllowed } from "./oversight.js";

const token = tokenOf({}, {});
const LOOSE = { version: 1 };
const STRICT = { version: 1, deny: [{ actions: ["deploy"] }] };
const saying = (words) => [expect.stringContaining(words)];
const unsigned = async (gate, args = {}) => codeOf(await gate.admitUnauthenticated({ action: "deploy", args }));
/** The verdicts on a call with a proof, and on one without. */
const both = async (gate) => [...(await present(gate, proofOf(token))), await unsigned(gate)];
const twice = (code) => [code, code];

/** The verdicts of a verifier that only reads the ledger, on a proof and on its token. */
async function consulted(ledger, more = {}) {
  const options = { roots: [root.did], now: NOW, action: "deploy", ...more };
  return [await consultProof(proofOf(token), options, ledger), await consultToken(token, options, ledger)].map(codeOf);
}

describe("a frozen kernel", () => {
  test("binds from the next call on, until a later freeze, and each record names it", async () => {
    const { ledger, gate, freeze, audited } = await site();
    for (const [kernel, code] of [
      [STRICT, "kernel_denied"],
      [LOOSE, "ok"],
      [STRICT, "kernel_denied"],
    ]) {
      await freeze(kernel);
      expect([await both(gate), await consulted(ledger)]).toEqual([twice(code), twice(code)]);
      expect((await lastRecord(ledger)).payload.kernel).toBe(kernelHash(kernel));
    }
    expect(await audited()).toEqual([]);
  });

  test.each([{ serial: 1 }, { serial: 0 }, { ledger: "another" }, { policy: HASH }])(
    "is not replaced by a freeze with %j",
    async (fields) => {
      const { gate, freeze } = await site(STRICT);
      await expect(freeze(LOOSE, fields)).rejects.toMatchObject({ code: "not_authorised" });
      expect(await both(gate)).toEqual(twice("kernel_denied"));
    },
  );

  test("is not shed by a fresh recorder, or by a stranger's freeze", async () => {
    const { ledger, gate, freeze, forged } = await site(STRICT);
    expect(await both(gateOn(ledger, { recorder: ann }))).toEqual(twice("kernel_unusable"));
    await freeze(LOOSE, {}, stranger);
    expect(await both(gate)).toEqual(twice("kernel_unusable"));
    expect(await forged({ verdict: "unauthenticated", roots: [stranger.did] })).toEqual(saying("not one of its roots"));
  });

  test("is each recorder's own; a reader with none takes the latest", async () => {
    const { ledger, gate, freeze } = await site(LOOSE);
    await freeze(STRICT, { recorder: ann.publicKey });
    expect([await both(gate), await both(gateOn(ledger, { recorder: ann }))]).toEqual([
      twice("ok"),
      twice("kernel_denied"),
    ]);
    expect(await consulted(ledger, { recorder: recorder.did })).toEqual(twice("ok"));
    expect(await consulted(ledger, { recorder: sub.did, kernel: LOOSE, kernelCopy: async () => STRICT })).toEqual(
      twice("kernel_denied"),
    );
    await expect(consulted(ledger, { recorder: sub.did, kernelCopy: async () => LOOSE })).rejects.toMatchObject({
      code: "kernel_unusable",
    });
  });

  test.each([
    ["ok", "the same", LOOSE, async (file) => (file === "kernel.yaml" ? LOOSE : STRICT)],
    ["kernel_denied", "not kept", STRICT, async () => undefined],
    ["kernel_unusable", "edited", STRICT, async () => LOOSE],
    ["kernel_unusable", "never frozen", undefined, async () => LOOSE],
    ["kernel_unusable", "missing", LOOSE, () => Promise.reject(new Refusal("unreadable", "no such file"))],
  ])("gives %s where the gate's copy is %s", async (code, _, kernel, kernelCopy) => {
    const { ledger, gate } = await site(kernel, { kernelCopy });
    expect(await both(gate)).toEqual(twice(code));
    const read = await consulted(ledger, { recorder: recorder.did, kernelCopy }).catch(({ code }) => twice(code));
    expect(read).toEqual(twice(code));
  });

  test("stops the gate if its copy breaks, or the ledger's is damaged", async () => {
    const { ledger, gate } = await site(STRICT);
    const kernelCopy = () => Promise.reject(new TypeError("bug"));
    expect(await both(gateOn(ledger, { kernelCopy }))).toEqual(twice("ledger_unavailable"));
    const [[key, fact]] = await ledger.factsUnder("kernel:");
    await ledger.write((writer) =>
      writer.append([], new Map([[key, JSON.stringify({ ...JSON.parse(fact), policy: "{}" })]])),
    );
    expect(await both(gate)).toEqual(twice("ledger_unavailable"));
  });

  test("binds a recorder who says that a call went ahead", async () => {
    const { gate, forged } = await site({
      version: 1,
      deny: [{ where: [{ name: "env", rule: "equals", value: "prod" }] }],
    });
    await present(gate, proofOf(token, { args: { env: "prod" } }));
    expect(await forged()).toEqual(saying("kernel refuses"));
    await unsigned(gate, { env: "prod" });
    expect(await forged({ verdict: "unauthenticated" })).toEqual(saying("kernel refuses"));
  });
});

describe("a pause", () => {
  test("stops every call until a root ends that very pause", async () => {
    const { ledger, gate, record, audited } = await site();
    const [first, second] = [pauseOf(null, recorder), pauseOf(null)];
    for (const [statements, code] of [
      [[first], "paused"],
      [[resumeOf(first, recorder)], "paused"],
      [[second, resumeOf(first)], "paused"],
      [[resumeOf(second), resumeOf(second, stranger)], "ok"],
      [[first, second], "ok"],
      [[pauseOf(null), resumeOf(first)], "paused"],
    ]) {
      await record(...statements);
      expect([await both(gate), await consulted(ledger)]).toEqual([twice(code), twice(code)]);
    }
    expect(await audited()).toEqual([]);
  });

  test("is not displaced by a later one that has ended", async () => {
    const [{ gate, record }, later] = [await site(), pauseOf(null)];
    await record(pauseOf(null), later, resumeOf(later));
    expect(await both(gate)).toEqual(twice("paused"));
  });

  test("of one agent stops its descendants, and nobody else", async () => {
    const { gate, record } = await site();
    await record(pauseOf(coder.did));
    expect(await present(gate, proofOf(tokenOf()), proofOf(token), proofOf(link(root, sub)))).toEqual([
      "paused",
      "paused",
      "ok",
    ]);
  });

  test("binds a recorder who ends it as a root of its own naming", async () => {
    const [{ ledger, gate, record, forged }, pause] = [await site(), pauseOf(null)];
    const roots = [root.did, recorder.did];
    await record(pause, resumeOf(pause, recorder));
    await unsigned(gate);
    expect(await forged({ verdict: "unauthenticated", roots })).toEqual(saying("paused"));
    await present(gate, proofOf(token));
    expect(await forged({ roots })).toEqual(saying("paused"));
    const lines = await linesOf(ledger);
    const redacted = rewritten(lines, lines.length, { fields: { verdict: "allowed", roots } }).map((line) =>
      JSON.stringify({ ...JSON.parse(line), attachment: undefined }),
    );
    expect(await wronglyAllowed(redacted, { allowRedacted: true })).toEqual(saying("paused"));
  });
});

describe("a call with no proof", () => {
  test.each([
    [1020, true],
    [1021, false],
  ])("of %d bytes is on record as nobody's", async (bytes, kept) => {
    const [{ ledger, gate }, args] = [await site(), "a".repeat(bytes - 2)];
    expect(await gate.admitUnauthenticated({ action: "deploy", args })).toEqual({ ok: true, record: 1 });
    const [{ payload, attachment }, text] = [await lastRecord(ledger), JSON.stringify(args)];
    expect(payload).toMatchObject({
      verdict: "unauthenticated",
      gate: "mcp",
      identity: "none",
      action: "deploy",
      charges: [],
      presented: { hash: sha256(text), bytes },
    });
    expect(attachment?.args).toBe(kept ? text : undefined);
  });

  test("cannot do what needs an assessment", async () => {
    const { ledger, gate, forged } = await site(mediated());
    expect([await unsigned(gate), (await lastRecord(ledger)).payload.verdict]).toEqual(twice("assessment_missing"));
    expect(await forged({ verdict: "unauthenticated" })).toEqual(saying("needs an assessment"));
  });
});

describe("a verifier that only reads", () => {
  test("honours the ledger's revocations and its own, and writes nothing", async () => {
    const [{ ledger, record }, revocation] = [await site(), revokeKey(root, coder.did, { now: NOW })];
    expect(await consulted(ledger, { revocations: [revocation] })).toEqual(twice("key_revoked"));
    await record(revocation);
    expect([await consulted(ledger), (await ledger.head()).seq]).toEqual([twice("key_revoked"), 1]);
  });

  test("verifies as usual with an empty ledger or none", async () => {
    for (const ledger of [(await site()).ledger, undefined]) {
      expect(await consulted(ledger)).toEqual(twice("ok"));
      expect(await consulted(ledger, { roots: [stranger.did] })).toEqual(twice("untrusted_root"));
      expect(await consulted(ledger, { kernel: STRICT })).toEqual(twice("kernel_denied"));
    }
  });

  test("sees a denial, and cannot use an approval", async () => {
    const [{ ledger, record }, proof] = [await site(), proofOf(atHop(3, { scope_decay: DECAY }))];
    const read = async () =>
      codeOf(await consultProof(enclosing(proof, answer(root, proof)), { roots: [root.did], now: NOW }, ledger));
    expect(await read()).toBe("needs_ledger");
    await record(denial(root, proof));
    expect(await read()).toBe("denied");
  });
});
