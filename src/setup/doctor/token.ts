/** Whether the token still serves, and its ledger or gate answers. */

import { resolve } from "node:path";
import { caught, Refusal } from "../../core/base/refusal.js";
import { formatDuration } from "../../core/base/time.js";
import { nearEnd } from "../../core/token/life.js";
import { rightsOf } from "../../core/token/rights.js";
import type { GateConnection } from "../../gate/remote/connection.js";
import { readGrantFile } from "../../grants/file.js";
import { ledgerRefusalOf } from "../../oversight/token-warnings.js";
import { withSavedParts } from "../grant.js";
import { recordToken, whyExpired } from "../hook-gate.js";
import { flagValue } from "../hook-line.js";
import { callsGoTo, counted, stillLive, tokensOf } from "../issued.js";
import { initCommand } from "../project.js";
import { isMadeFrom, outdated } from "../token.js";
import { askGateOf, broken, type Diagnosis, fine, type InstalledSetup, risky } from "./diagnosis.js";

export async function tokenIsCurrent(setup: InstalledSetup): Promise<Diagnosis> {
  const { project, hook, token, trust } = setup;
  const chain = token();
  const grantFile = flagValue(hook.line, "--grant");
  const renew = initCommand(project);
  const spent = whyExpired(chain) ?? (await askGateOf(setup, (gate) => gate.whySpent(chain)));
  if (spent) return broken(spent, renew);
  const paused = await askGateOf(setup, async ({ ownLedger }) => ownLedger && ledgerRefusalOf(chain, ownLedger));
  if (paused) return broken(paused, "lift the pause with trustchain resume");
  if (grantFile) {
    const grant = await withSavedParts(project, await readGrantFile(resolve(project.folder, grantFile)));
    if (!(await isMadeFrom(chain, grant, await trust())))
      return broken(`${grantFile} has changed since the token was signed, and the old rights still apply`, renew);
    const issued = await tokensOf(project, [callsGoTo(hook.line)], setup);
    const earlier = await stillLive(project, await outdated(issued, grant, await trust()), setup);
    if (earlier.length > 0) return broken(`${counted(earlier)} with earlier rights can still be used`, renew);
  }
  const { expiresAt } = rightsOf(chain);
  if (expiresAt === undefined) return fine("the token does not expire");
  const message = `the token expires in ${formatDuration(expiresAt - Date.now())}`;
  return nearEnd(chain, Date.now()) ? risky(message, renew) : fine(message);
}

export async function ledgerTakesWrites(setup: InstalledSetup): Promise<Diagnosis> {
  const written = await askGateOf(setup, async ({ ledger }) => {
    await ledger.write((writer) => writer.head());
    return fine(`the ledger at ${ledger.place} can be written`);
  });
  return written ?? broken("the home has no ledger", initCommand(setup.project));
}

export async function gateAnswers(setup: InstalledSetup, gate: GateConnection): Promise<Diagnosis> {
  const answer = await caught(gate.ask("/v1/info"));
  if (answer instanceof Refusal)
    return broken(answer.message, answer.hint ?? "check the URL, and that the gate is running");
  await recordToken({ gate }, setup, setup.token());
  return fine(`the gate at ${gate.place} answers with its key, and knows the token's root`);
}
