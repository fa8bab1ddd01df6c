import { expect, test } from "vitest";
import { revokeKey } from "../../src/core/statements/revocation.js";
import { coder, NOW, proofOf, root, tokenOf } from "../support/core.js";
import { gateOn, newLedger, present } from "../support/custody.js";

const listOf = (...revocations) => ({ name: "list", revocations, seals: [] });

test("a list that takes another's place counts from the next call", async () => {
  let list = listOf();
  const gate = gateOn(await newLedger(), { lists: () => [list] });
  expect(await present(gate, proofOf(tokenOf()))).toEqual(["ok"]);
  list = listOf(revokeKey(root, coder.did, { now: NOW }));
  expect(await present(gate, proofOf(tokenOf()))).toEqual(["key_revoked"]);
});
