/** The routes for what people sign. A token or a statement is its own credential. */

import * as v from "valibot";
import { Refusal } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import type { Did } from "../../core/crypto/identity.js";
import { openStatement, type Signed, statementShape } from "../../core/crypto/statement.js";
import { parseJson } from "../../core/json/parse.js";
import { anyObject } from "../../core/json/shape.js";
import type { Json } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { FREEZE, kernelHash, readKernel } from "../../core/kernel/policy.js";
import { ERASURE } from "../../core/statements/retention.js";
import type { Chain } from "../../core/token/chain.js";
import { checkRoot, openToken } from "../../core/verify/authenticate.js";
import { FACT } from "../../ledger/facts/keys.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import { carryIn, isNews } from "../../oversight/carry.js";
import { storeErasure } from "../../oversight/erasure.js";
import { freezeKernel } from "../../oversight/freeze.js";
import { checkIsRoot } from "../../oversight/known-roots.js";
import { storeToken } from "../../oversight/recording.js";
import type { Authority } from "../../oversight/standing.js";
import type { Context } from "../context.js";
import { SERVER_LIMITS } from "../limits.js";
import { type Route, route } from "../route.js";
import { document, textOf } from "./calls.js";

/** About what a record takes in a log, without what it holds. */
const RECORD_BYTES = 1200;

/** Throws if a lapsed key has used up its share of the ledger. */
async function checkSpace(context: Context, signer: Did, authority: Authority, ...records: Json[]): Promise<void> {
  if (!(await context.standing.hasLapsed(signer, authority, await context.trusted()))) return;
  const bytes = RECORD_BYTES * records.length + Buffer.byteLength(writeJson(records));
  if (context.space.keepsLapsed(authority.chain ?? signer, bytes)) return;
  throw new Refusal("server_unavailable", "this key or its token has lapsed, and has stored too much this hour");
}

const recordOf = ({ options }: Context, { leaf }: Chain): Promise<number | undefined> =>
  new FactSheet(options.ledger).read(FACT.grant(leaf.id));

async function keepToken(context: Context, chain: Chain): Promise<number> {
  await checkSpace(context, chain.leaf.issuer, { chain }, chain.leaf.token);
  return storeToken(await context.access(), chain);
}

export const STATEMENT_ROUTES: Readonly<Record<string, Route>> = {
  "/v1/tokens": route({ token: document }, async ({ token }, context) => {
    const chain = openToken(textOf(token));
    checkRoot(chain, (await context.rootSet()).roots);
    const known = await recordOf(context, chain);
    return { answer: { record: known ?? (await keepToken(context, chain)) }, isCredential: known === undefined };
  }),

  "/v1/statements": route(
    { statements: v.array(statementShape), token: v.optional(document) },
    async ({ statements, token }, context) => {
      if (statements.length > SERVER_LIMITS.statements)
        throw usage(`the gate takes at most ${SERVER_LIMITS.statements} statements at once`);
      const trusted = await context.trusted();
      const sent = token === undefined ? undefined : openToken(textOf(token));
      const said: [Signed, Authority][] = [];
      // One at a time, so that a stranger's request costs one signature check.
      for (const wire of statements) {
        const signed = openStatement(wire, "a statement");
        said.push([signed, await context.standing.check(signed, sent, trusted)]);
      }
      for (const [signed, authority] of said) {
        if (!(await isNews(signed, context.options.ledger))) continue;
        const unseen =
          authority.chain && (await recordOf(context, authority.chain)) === undefined ? authority.chain : undefined;
        await checkSpace(context, signed.signer, authority, signed.wire, ...(unseen ? [unseen.leaf.token] : []));
        if (unseen) await storeToken(await context.access(), unseen);
      }
      const results = await carryIn(
        await context.access(),
        said.map(([signed]) => signed),
      );
      return { answer: { results }, isCredential: results.some(({ record }) => record !== null) };
    },
  ),

  "/v1/freezes": route({ statement: anyObject, policy: v.string() }, async (fields, context) => {
    const freeze = FREEZE.open(fields.statement);
    checkIsRoot(freeze.signer, await context.rootSet(), "only a root may freeze a kernel");
    const policy = readKernel(parseJson(fields.policy));
    const kept = await context.options.kernelCopy?.(null);
    if (kept && kernelHash(kept) !== kernelHash(policy))
      throw usage("the gate keeps its own copy of its kernel, and this one differs", "change the gate's copy first");
    const { record } = await freezeKernel(await context.access(), freeze, { policy });
    return { answer: { record }, isCredential: true };
  }),

  "/v1/erasures": route({ statement: anyObject }, async ({ statement }, context) => {
    const erasure = ERASURE.open(statement);
    // The gate's own lists may revoke a root that the ledger knows nothing against.
    if (!(await context.hasRole(erasure.signer, ["root"])))
      throw new Refusal(
        "not_authorised",
        `only a root may erase, and this gate does not count ${erasure.signer} as one`,
      );
    return { answer: { ...(await storeErasure(await context.access(), erasure)) }, isCredential: true };
  }),
};
