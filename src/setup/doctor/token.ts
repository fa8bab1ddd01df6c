/** Whether the token still serves, and its ledger or gate answers. */

import { resolve } from "node:path";
import { caught, Refusal } from "../../core/base/refusal.js";
import { formatDuration } from "../../core/base/time.js";
import { rightsOf } from "../../core/token/rights.js";
import type { GateConnection } from "../../gate/remote/connection.js";
import { ledgerWarningsFor } from "../../oversight/token-warnings.js";
import { grantAsSaved } from "../grant.js";
import { flagValue } from "../hook-line.js";
import { callsGoTo, counted, stillLive, tokensOf } from "../issued.js";
import { initCommand } from "../project.js";
import { recordAt, whySpentAt } from "../served.js";
import { isMadeFrom, outdated, whySpent } from "../token.js";
import { broken, type Diagnosis, fine, type InstalledSetup, risky } from "./diagnosis.js";

export async function tokenIsCurrent({
  project,
  hook,
  gate,
  token,
  trust,
  withLedger,
}: InstalledSetup): Promise<Diagnosis> {
  const chain = token();
  const grantFile = flagValue(hook.line, "--grant");
  const renew = initCommand(project);
  const revoked = gate && (await whySpentAt(gate, chain));
  if (revoked) return broken(revoked, renew);
  const stop =
    !gate &&
    (await withLedger(flagValue(hook.line, "--ledger"), async (ledger) => {
      const spent = await whySpent(chain, ledger);
      if (spent) return broken(spent, renew);
      const paused = ledger && (await ledgerWarningsFor(chain, ledger)).find((text) => text.includes("will refuse"));
      return paused ? broken(paused, "lift the pause with trustchain resume") : undefined;
    }));
  if (stop) return stop;
  if (grantFile) {
    const grant = await grantAsSaved(project, resolve(project.folder, grantFile));
    if (!(await isMadeFrom(chain, grant, await trust())))
      return broken(`${grantFile} has changed since the token was signed, and the old rights still apply`, renew);
    const issued = await tokensOf(project, [callsGoTo(hook.line)], { withLedger });
    const earlier = await stillLive(project, await outdated(issued, grant, await trust()), { withLedger });
    if (earlier.length > 0) return broken(`${counted(earlier)} with earlier rights can still be used`, renew);
  }
  const { expiresAt } = rightsOf(chain);
  if (expiresAt === undefined) return fine("the token does not expire");
  const message = `the token expires in ${formatDuration(expiresAt - Date.now())}`;
  return expiresAt - Date.now() < (expiresAt - chain.leaf.issuedAt) / 10 ? risky(message, renew) : fine(message);
}

export function ledgerTakesWrites({ project, hook, withLedger }: InstalledSetup): Promise<Diagnosis> {
  return withLedger(flagValue(hook.line, "--ledger"), async (ledger) => {
    if (!ledger) return broken("the home has no ledger", initCommand(project));
    await ledger.write((writer) => writer.head());
    return fine(`the ledger at ${ledger.place} can be written`);
  });
}

export async function gateAnswers({ token }: InstalledSetup, gate: GateConnection): Promise<Diagnosis> {
  const answer = await caught(gate.ask("/v1/info"));
  if (answer instanceof Refusal)
    return broken(answer.message, answer.hint ?? "check the URL, and that the gate is running");
  await recordAt(gate, token());
  return fine(`the gate at ${gate.place} answers with its key, and knows the token's root`);
}
