/**
 * The tokens that a set-up has had, and revoking those that it has given up. The holder's own key signs each revocation,
 * so no root need be there. A served gate does not list its tokens, so the home keeps each one until it is dead.
 */

import { join } from "node:path";
import { caught, Refusal } from "../core/base/refusal.js";
import { toRefusal } from "../core/base/usage.js";
import { sha256 } from "../core/crypto/hash.js";
import { writeJson } from "../core/json/write.js";
import { revokeLink } from "../core/statements/revocation.js";
import type { Chain } from "../core/token/chain.js";
import { rightsOf } from "../core/token/rights.js";
import { openToken } from "../core/verify/authenticate.js";
import { GateConnection } from "../gate/remote/connection.js";
import { HookMemory } from "../guards/hooks/memory.js";
import { loadIdentity } from "../keys/find.js";
import { loadSigner } from "../keys/load-signer.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import { StoredTokens } from "../oversight/stored-tokens.js";
import { hookFolder } from "../system/home.js";
import type { Change } from "./change.js";
import type { Destination } from "./destination.js";
import { askGate, type GateDefaults, recordAt } from "./hook-gate.js";
import { flagValue, type HookLine } from "./hook-line.js";
import type { Project } from "./project.js";
import { hasKey } from "./signing.js";
import { tokenAt } from "./token.js";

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

const memoryOf = ({ holder }: Project): HookMemory<{ token: string; to: CallsGoTo }> =>
  new HookMemory(join(hookFolder(), "issued", holder));

const idOf = ({ chain, to }: Issued): string => sha256(`${chain.leaf.id} ${to.gate ?? to.ledger ?? ""}`);

const hasExpired = ({ chain }: Issued): boolean => (rightsOf(chain).expiresAt ?? Number.POSITIVE_INFINITY) < Date.now();

export function keepTrackOf(project: Project, tokens: readonly Issued[]): void {
  const memory = memoryOf(project);
  for (const one of tokens) memory.add(idOf(one), { token: writeJson(one.chain.leaf.token), to: one.to });
  for (const one of remembered(project).filter(hasExpired)) memory.remove(idOf(one));
}

export function remembered(project: Project): Issued[] {
  return memoryOf(project)
    .values()
    .map(({ token, to }) => ({ chain: openToken(token), to }));
}

/** The set-up's unexpired tokens: in its file, in the home, and in the ledgers among `places`. Each counts at each place. */
export async function tokensOf(
  project: Project,
  places: readonly CallsGoTo[],
  defaults: GateDefaults,
): Promise<Issued[]> {
  if (!hasKey(project.holder)) return [];
  const { did } = await loadIdentity(project.holder);
  const known = remembered(project);
  const chains = known.map(({ chain }) => chain);
  const inFile = tokenAt(project.tokenFile);
  if (!(inFile instanceof Refusal) && inFile.leaf.delegate === did) chains.push(inFile);
  for (const place of new Set(places.filter(({ gate }) => !gate).map(({ ledger }) => ledger))) {
    const stored = await caught(
      askGate({ ledger: place }, defaults, ({ ledger }) => new StoredTokens(ledger, new FactSheet(ledger)).heldBy(did)),
    );
    // A ledger that is away shows as that when one of the other tokens is revoked there.
    if (!(stored instanceof Refusal)) chains.push(...(stored ?? []));
  }
  const all = [...known, ...places.flatMap((to) => chains.map((chain) => ({ chain, to })))];
  return [...new Map(all.map((one) => [idOf(one), one])).values()].filter((one) => !hasExpired(one));
}

async function targetOf({ folder }: Project, to: CallsGoTo): Promise<Omit<Destination, "flags">> {
  const { gate: url, gateKey = "", ledger, recorder } = to;
  if (url === undefined) return { ledger, recorder: recorder ? { text: recorder } : undefined };
  return { gate: new GateConnection({ url, gateKey: (await loadIdentity({ text: gateKey, folder })).did }) };
}

async function isLive(project: Project, { chain, to }: Issued, defaults: GateDefaults): Promise<boolean | undefined> {
  return askGate(await targetOf(project, to), defaults, async (gate) => {
    if (hasExpired({ chain, to }) || (await gate.whySpent(chain))) return false;
    return gate.acceptsRootOf(chain, () => loadSigner(project.holder));
  });
}

/** A token counts as live where its ledger or gate does not answer. */
export async function stillLive(
  project: Project,
  tokens: readonly Issued[],
  defaults: GateDefaults,
): Promise<Issued[]> {
  const live = [];
  for (const one of tokens) if (await caught(isLive(project, one, defaults))) live.push(one);
  return live;
}

export const counted = (tokens: readonly Issued[]): string => {
  const count = new Set(tokens.map(({ chain }) => chain.leaf.id)).size;
  return count === 1 ? "1 token" : `${count} tokens`;
};

/** Each is tried even if another fails. One that fails stays in the home, so that the same command tries it again. */
export function revoking(
  project: Project,
  tokens: readonly Issued[],
  reason: string,
  defaults: GateDefaults,
): Change[] {
  const apply = async (): Promise<void> => {
    const signer = await loadSigner(project.holder);
    let failure: Refusal | undefined;
    for (const one of tokens) {
      const revocation = await revokeLink(signer, one.chain, { now: Date.now(), reason });
      try {
        await recordAt(await targetOf(project, one.to), defaults, (gate) => gate.store(revocation, one.chain));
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
