import { writeJson } from "../../src/core/json/write.js";
import { proofOf, tokenOf } from "../support/core.js";
import { gateOn, linesOf, newLedger, present } from "../support/custody.js";

export async function logOf(calls: number) {
  const [ledger, token] = [await newLedger(), tokenOf({ action_scope: ["deploy"] })];
  await present(gateOn(ledger), ...Array.from({ length: calls }, (_, n) => writeJson(proofOf(token, { args: { n } }))));
  return linesOf(ledger);
}

export const spoiled = (text: string) =>
  text.replace(/(signature\\?":\\?")(.)/, (_, start, digit) => start + (digit === "0" ? "1" : "0"));
