import { expect, test } from "vitest";
import { FREEZE, kernelHash } from "../../src/core/kernel/policy.js";
import { revokeKey } from "../../src/core/statements/revocation.js";
import { openToken } from "../../src/core/verify/authenticate.js";
import { Recorder } from "../../src/ledger/recorder.js";
import { addFreeze, recordToken } from "../../src/ledger/records/entries.js";
import { ledgerRoots } from "../../src/ledger/roots.js";
import { coder, link, NOW, proofOf, root, stranger, sub, tokenOf } from "../support/core.js";
import { gateOn, newLedger, present, recorder, recordRevocation } from "../support/custody.js";

test("a ledger's roots are its tokens' until a gate or a freeze names some", async () => {
  const ledger = await newLedger();
  const writer = new Recorder(ledger, recorder);
  expect(await ledgerRoots(ledger)).toEqual([]);

  await recordRevocation(ledger, revokeKey(sub, sub.did, { now: NOW }));
  await writer.transact((draft) => recordToken(draft, openToken(link(stranger, coder))));
  expect(await ledgerRoots(ledger)).toEqual([stranger.did]);

  await present(gateOn(ledger), proofOf(tokenOf()));
  expect(await ledgerRoots(ledger)).toEqual([root.did]);

  const kernel = { version: 1 } as const;
  const terms = { policy: kernelHash(kernel), ledger: ledger.id, recorder: recorder.publicKey, serial: 1 };
  await writer.transact((draft) => addFreeze(draft, FREEZE.sign(coder, terms, NOW), kernel));
  expect(await ledgerRoots(ledger)).toEqual([root.did, coder.did]);
});
