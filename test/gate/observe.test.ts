import { expect, test } from "vitest";
import { formatTime } from "../../src/core/base/time.js";
import { freezeKernel, Refusal } from "../../src/index.js";
import { codeOf, coder, HOUR, link, NOW, proofOf, root, stranger, tokenOf } from "../support/core.js";
import { auditLog, gateOn, linesOf, newLedger, recorder } from "../support/custody.js";

test("observing lifts a token's limits, and nothing else", async () => {
  const ledger = await newLedger();
  const observe = async (proof, rest = {}) => {
    const admission = await gateOn(ledger).admit({ proof, observe: true, ...rest });
    return admission.observed?.code ? `observed ${admission.observed.code}` : codeOf(admission);
  };
  const narrow = tokenOf({ action_scope: ["status"], budget: 1 });
  const proof = proofOf(narrow);
  expect([await observe(proof), await observe(proof)]).toEqual(["observed action_not_allowed", "replayed"]);
  expect(await observe(proofOf(link(stranger, coder)))).toBe("untrusted_root");
  expect(await observe(proofOf(narrow), { call: { action: "other" } })).toBe("action_mismatch");
  expect(await observe(proofOf(narrow), { objection: () => new Refusal("argument_unsafe", "no") })).toBe(
    "argument_unsafe",
  );

  const expired = link(root, coder, { expires_at: formatTime(NOW - HOUR) }, undefined, NOW - 2 * HOUR);
  expect(await observe(proofOf(expired))).toBe("observed expired");
  await freezeKernel({ ledger, recorder }, root, { policy: { version: 1, max_lifetime: HOUR } });
  expect(await observe(proofOf(expired))).toBe("expired");
  expect(await auditLog(await linesOf(ledger))).toMatchObject({ ok: true, finding_counts: { observed: 2 } });
});
