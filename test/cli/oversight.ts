/** Chains of several hops, for the tests of approvals, kernels and pauses. */
import { secretPem } from "../../src/keys/export.js";
import type { Desk } from "../support/cli.js";
import { seedOf, signer } from "../support/core.js";
import { deskWithKeys } from "./story.js";

export function deskWith(...names: string[]) {
  const desk = deskWithKeys();
  for (const name of names) {
    desk.write(`home/keys/${name}.key`, secretPem(seedOf(name)));
    desk.write(`home/keys/${name}.pub`, `${signer(name).publicKey}\n`);
  }
  return desk;
}

/** Tokens hop1 to hopN, for `book` (a write) and `look` (a read). */
export async function deskWithHops(hops: number, flags = "") {
  const desk = deskWith("a1", "a2", "a3", "a4");
  await desk.ok(`delegate --key root --to a1 --action book --read look --any-resource --depth 3 ${flags} -o hop1`);
  for (let hop = 2; hop <= hops; hop++)
    await desk.ok(`attenuate hop${hop - 1} --to a${hop} --depth ${4 - hop} -o hop${hop}`);
  return desk;
}

/** Signs a fresh proof into proof.json and takes it to the gate. Gives "ok", or the code of the refusal. */
export async function attemptCall(desk: Desk, call: string, gate = "") {
  await desk.run(`invoke ${call} --force -o proof.json`);
  return (await desk.json(`verify proof.json --root root --record ${gate}`)).error?.code ?? "ok";
}
