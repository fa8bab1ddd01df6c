/** A token at a served gate, as seen by its holder, who may not read the gate's log. */

import { basename } from "node:path";
import { writeJson } from "../core/json/write.js";
import { invokeUnder } from "../core/mint/mint.js";
import { checkRevocation } from "../core/statements/revocation.js";
import type { Chain } from "../core/token/chain.js";
import { allRevoked } from "../core/verify/decide.js";
import type { GateConnection } from "../gate/remote/connection.js";
import { refusalOf } from "../gate/remote/protocol.js";
import { loadIdentity } from "../keys/find.js";
import { loadSigner } from "../keys/load-signer.js";
import { watchLists } from "../oversight/list-file.js";
import { shellWord } from "../system/shell-word.js";
import { PROBE_TOOL } from "./doctor/probe.js";
import { initCommand, type Project } from "./project.js";
import { whySpent } from "./token.js";

/** Asks whether a call waits there, which a gate answers only for a proof under one of its roots. It records nothing. */
export async function knowsRootOf(gate: GateConnection, chain: Chain, holder: string): Promise<boolean> {
  const proof = await invokeUnder(await loadSigner(holder), chain, { action: PROBE_TOOL, now: Date.now() });
  const answer = await gate.send("/v1/pending", { proof: writeJson(proof) });
  if (!answer.ok && answer.error.code !== "untrusted_root") throw refusalOf(answer.error);
  return answer.ok;
}

/** `whySpent`, from the revocations that the gate publishes. It does not publish the uses that a token has left. */
export async function whySpentAt(gate: GateConnection, chain: Chain): Promise<string | undefined> {
  const lists = (await watchLists([`${gate.place}/v1/revocations`]))();
  return (await whySpent(chain, undefined)) ?? checkRevocation(chain, allRevoked({ lists }))?.message;
}

export async function recordAt(gate: GateConnection, { leaf }: Chain): Promise<void> {
  const answer = await gate.send("/v1/tokens", { token: leaf.token });
  if (answer.ok) return;
  const hint =
    "give init one of the gate's roots with --key; with no --key and no key setting, it says how to ask a root";
  throw refusalOf(answer.error.code === "untrusted_root" ? { ...answer.error, hint } : answer.error);
}

/** What to tell a user who has no root's key. */
export async function requestFor(project: Project, grantFile: string): Promise<string[]> {
  const { tokenFile, holder } = project;
  const grant = shellWord(basename(grantFile));
  const token = shellWord(basename(tokenFile));
  const { did } = await loadIdentity(holder);
  return [
    `A root of the gate must sign the token. If you have such a key, run: ${initCommand(project)} --key ROOT`,
    `Otherwise send ${grantFile} to someone who has, to read it and run:`,
    `  trustchain delegate --key ROOT --to ${did} --grant ${grant} -o ${token}`,
    `Save their token as ${tokenFile}`,
    `Then run ${initCommand(project)} again, which revokes any earlier token that has other rights.`,
  ];
}
