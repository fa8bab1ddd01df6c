/**
 * This folder has `delegate` and `attenuate`, which sign tokens.
 *
 * What `delegate` and `attenuate` do: work out a link's caveats, ask where need be, sign, record, then write.
 */

import {
  attenuate,
  type Caveat,
  type Chain,
  caveatLines,
  checkAttenuation,
  delegate,
  grantCaveats,
  openToken,
  rightsOf,
  toRefusal,
} from "../../../core/index.js";
import { grantFrom, tightened, withSourcesFound } from "../../../grants/index.js";
import { termWarnings, usable } from "../../../keys/index.js";
import { warningsFor } from "../../../oversight/index.js";
import { readTrust } from "../../config/trust.js";
import { withCatalogue } from "../../flags/catalogue.js";
import { grantFileAt, grantOf, quorumOf } from "../../flags/grant.js";
import { findIdentity } from "../../flags/keys.js";
import { hasNoLedger, recordMinted, withGateToRead } from "../../flags/ledger.js";
import type { MintFlags } from "../../flags/mint.js";
import { signerOf } from "../../flags/signer.js";
import { excludes, required, signTyped } from "../../framework/command.js";
import { written } from "../../io/documents.js";
import type { Output } from "../../io/output.js";
import { cancelled, confirm } from "../../io/prompts.js";
import { deliver } from "../../io/save.js";
import { isInteractive } from "../../io/terminal.js";
import { receiptLines } from "../../views/recorded.js";
import { rightsJson, rightsLines } from "../../views/rights.js";
import { interview, isComplete } from "./prompts.js";

async function confirmLink(from: string, to: string, caveats: readonly Caveat[], out: Output): Promise<void> {
  out.say(
    `${out.who.full(from)} will give ${out.who.full(to)}:`,
    ...caveats.flatMap(caveatLines).map((line) => `  ${out.who.within(line)}`),
  );
  if (!(await confirm("Sign it?"))) throw cancelled();
}

async function signLink(flags: MintFlags, parent: Chain | undefined, confirming: boolean, out: Output): Promise<Chain> {
  const to = usable(await findIdentity(required(flags, "to"))).did;
  const issuer = await signerOf(flags, parent?.leaf.delegate);
  const now = Date.now();
  const ruled = await withSourcesFound(grantOf(flags, now), async (text) => usable(await findIdentity({ text })).did);
  const typed = { ...ruled, quorum: await quorumOf(flags) };
  const grant = flags.grant
    ? tightened(await grantFrom(await grantFileAt(flags.grant, flags), now, findIdentity), typed)
    : typed;
  const caveats = await signTyped(() => grantCaveats(grant, { now, under: parent && { parent, to } }));
  if (parent) checkAttenuation(issuer.did, parent, { to, caveats });
  if (confirming) await confirmLink(issuer.did, to, caveats, out);
  const options = { to, caveats, now, keyEncoding: flags.keyEncoding };
  return openToken(
    await signTyped(() => (parent ? attenuate(issuer, parent.leaf.token, options) : delegate(issuer, options))),
  );
}

export async function mint(typed: MintFlags, parent: Chain | undefined, out: Output): Promise<number | undefined> {
  excludes(typed, "grant", "action", "read", "reversible", "catalogue", "portable");
  const given = await withCatalogue(typed, parent, out);
  const asking = isInteractive() && !isComplete(given, parent);
  if (asking && parent) out.say("The parent token allows:", ...rightsLines(parent));
  const flags = asking ? await interview(given, parent) : given;
  const chain = await signLink(flags, parent, asking, out).catch(toRefusal);
  if (chain instanceof Error) {
    if (!parent || chain.code !== "would_widen") throw chain;
    const status = out.fail(chain, { parent: rightsJson(parent) });
    out.note("The parent token allows:", ...rightsLines(parent));
    return status;
  }
  const { id, token, issuer, delegate: holder } = chain.leaf;
  const { line, compact } = written(token, flags);
  const receipt = await deliver(flags.output, out, line, () => recordMinted(flags, (gate) => gate.storeToken(chain)));
  // The token is already written, and with --no-record the ledger need not be usable.
  const asked = hasNoLedger(flags) || flags.gate ? undefined : withGateToRead(flags, (gate) => gate.warningsFor(chain));
  const known = await asked?.catch((error) => [
    `the ledger was not asked whether its keys are revoked: ${toRefusal(error).message}`,
  ]);
  const term = await readTrust().then(
    (file) => termWarnings(file, chain.root, Date.now(), rightsOf(chain).expiresAt),
    (error) => [`the root's term was not checked: ${toRefusal(error).message}`],
  );
  const warnings = [...(known ?? []), ...term, ...warningsFor(chain, flags)];
  out.result({
    token_id: id,
    issuer_did: issuer,
    delegate_did: holder,
    rights: rightsJson(chain),
    ...receipt,
    warnings,
    token,
    compact,
  });
  out.note(
    `${out.who.short(issuer)} gave ${out.who.short(holder)} token ${id.slice(0, 12)}, which allows:`,
    ...rightsLines(chain).map(out.who.within),
    ...receiptLines(receipt),
  );
  for (const warning of warnings) out.warn(warning);
  return undefined;
}
