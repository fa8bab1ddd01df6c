/**
 * The tokens that a set-up has had, and revoking those that it has given up. The holder's own key signs each revocation,
 * so no root need be there. A served gate does not list its tokens, so the home keeps each one until it is dead.
 */

import { join } from "node:path";
import { caught, Refusal } from "../core/base/refusal.js";
import { toRefusal } from "../core/base/usage.js";
import { sha256 } from "../core/crypto/hash.js";
import { writeJson } from "../core/json/write.js";
import { type Revocation, revokeLink } from "../core/statements/revocation.js";
import type { Chain } from "../core/token/chain.js";
import { rightsOf } from "../core/token/rights.js";
import { openToken } from "../core/verify/authenticate.js";
import { remoteClerk } from "../gate/handle/served.js";
import { GateConnection } from "../gate/remote/connection.js";
import { HookMemory } from "../guards/hooks/memory.js";
import { loadIdentity } from "../keys/find.js";
import { loadSigner } from "../keys/load-signer.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import { StoredTokens } from "../oversight/stored-tokens.js";
import { hookFolder } from "../system/home.js";
import type { Change } from "./change.js";
import { flagValue, type HookLine } from "./hook-line.js";
import type { InstallOptions } from "./options.js";
import type { Project } from "./project.js";
import { knowsRootOf, whySpentAt } from "./served.js";
import { hasKey } from "./signing.js";
import { tokenAt, whySpent } from "./token.js";

/** Where a hook sends its calls, as its line says. With no gate and no ledger, the settings say. */
export type CallsGoTo = { gate?: string; gateKey?: string; ledger?: string; recorder?: string };

export const callsGoTo = (line: HookLine | undefined): CallsGoTo => ({
  gate: flagValue(line, "--gate"),
  gateKey: flagValue(line, "--gate-key"),
  ledger: flagValue(line, "--ledger"),
  recorder: flagValue(line, "--recorder"),
});

export interface Issued {
  readonly chain: Chain;
  readonly to: CallsGoTo;
}

type LedgerOpener = Pick<InstallOptions, "withLedger">;
export type Revoker = Pick<InstallOptions, "withLedger" | "recordRevocation">;

const memoryOf = ({ holder }: Project): HookMemory<{ token: string; to: CallsGoTo }> =>
  new HookMemory(join(hookFolder(), "issued", holder));

const idOf = ({ chain, to }: Issued): string => sha256(`${chain.leaf.id} ${to.gate ?? to.ledger ?? ""}`);

const hasExpired = ({ chain }: Issued): boolean => (rightsOf(chain).expiresAt ?? Number.POSITIVE_INFINITY) < Date.now();

export function keepTrackOf(project: Project, tokens: readonly Issued[]): void {
  const memory = memoryOf(project);
  for (const one of tokens) memory.add(idOf(one), { token: writeJson(one.chain.leaf.token), to: one.to });
  for (const one of remembered(project).filter(hasExpired)) memory.remove(idOf(one));
}

function remembered(project: Project): Issued[] {
  return memoryOf(project)
    .values()
    .map(({ token, to }) => ({ chain: openToken(token), to }));
}

/** The set-up's unexpired tokens: in its file, in the home, and in the ledgers among `places`. Each counts at each place. */
export async function tokensOf(
  project: Project,
  places: readonly CallsGoTo[],
  opener: LedgerOpener,
): Promise<Issued[]> {
  if (!hasKey(project.holder)) return [];
  const { did } = await loadIdentity(project.holder);
  const known = remembered(project);
  const chains = known.map(({ chain }) => chain);
  const inFile = tokenAt(project.tokenFile);
  if (!(inFile instanceof Refusal) && inFile.leaf.delegate === did) chains.push(inFile);
  for (const place of new Set(places.filter(({ gate }) => !gate).map(({ ledger }) => ledger))) {
    const stored = await caught(
      opener.withLedger(place, async (ledger) => ledger && new StoredTokens(ledger, new FactSheet(ledger)).heldBy(did)),
    );
    // A ledger that is away shows as that when one of the other tokens is revoked there.
    if (!(stored instanceof Refusal)) chains.push(...(stored ?? []));
  }
  const all = [...known, ...places.flatMap((to) => chains.map((chain) => ({ chain, to })))];
  return [...new Map(all.map((one) => [idOf(one), one])).values()].filter((one) => !hasExpired(one));
}

async function gateOf({ folder }: Project, { gate, gateKey = "" }: CallsGoTo): Promise<GateConnection | undefined> {
  if (gate === undefined) return undefined;
  return new GateConnection({ url: gate, gateKey: (await loadIdentity({ text: gateKey, folder })).did });
}

async function isLive(project: Project, { chain, to }: Issued, opener: LedgerOpener): Promise<boolean> {
  const gate = await gateOf(project, to);
  if (gate) return !(await whySpentAt(gate, chain)) && knowsRootOf(gate, chain, project.holder);
  return opener.withLedger(to.ledger, async (ledger) => ledger !== undefined && !(await whySpent(chain, ledger)));
}

/** A token counts as live where its ledger or gate does not answer. */
export async function stillLive(project: Project, tokens: readonly Issued[], opener: LedgerOpener): Promise<Issued[]> {
  const live = [];
  for (const one of tokens) if (await caught(isLive(project, one, opener))) live.push(one);
  return live;
}

async function record(
  project: Project,
  { chain, to }: Issued,
  revocation: Revocation,
  revoker: Revoker,
): Promise<void> {
  const gate = await gateOf(project, to);
  if (gate) await (await remoteClerk(gate)).store(revocation, chain);
  else await revoker.recordRevocation(to, revocation);
}

export const counted = (tokens: readonly Issued[]): string => {
  const count = new Set(tokens.map(({ chain }) => chain.leaf.id)).size;
  return count === 1 ? "1 token" : `${count} tokens`;
};

/** Each is tried even if another fails. One that fails stays in the home, so that the same command tries it again. */
export function revoking(project: Project, tokens: readonly Issued[], reason: string, revoker: Revoker): Change[] {
  const apply = async (): Promise<void> => {
    const signer = await loadSigner(project.holder);
    let failure: Refusal | undefined;
    for (const one of tokens) {
      const revocation = await revokeLink(signer, one.chain, { now: Date.now(), reason });
      try {
        await record(project, one, revocation, revoker);
        memoryOf(project).remove(idOf(one));
      } catch (error) {
        failure ??= toRefusal(error);
      }
    }
    if (!failure) return;
    const hint = "the other changes are made; once the ledger or the gate works, run this command again";
    throw new Refusal(failure.code, `an old token is NOT revoked: ${failure.message}`, { hint });
  };
  const what = `${counted(tokens)} that it has held, since ${reason}`;
  return tokens.length > 0 ? [{ verb: "revoke", path: project.tokenFile, what, apply }] : [];
}
