/** The routes that read. Roots and auditors read the log, and any other key sees only the calls that it can answer. */

import * as v from "valibot";
import { usage } from "../../core/base/usage.js";
import type { Did } from "../../core/crypto/identity.js";
import { rootsAt } from "../../core/crypto/terms.js";
import { did, whole } from "../../core/json/shape.js";
import { kernelText } from "../../core/kernel/policy.js";
import { withSay } from "../../core/verify/weigh-approvals.js";
import { FACT } from "../../ledger/facts/keys.js";
import { PAGE } from "../../ledger/ledger.js";
import { type Waiting, waitingAmong } from "../../oversight/approve.js";
import { checkpointNow } from "../../oversight/recording.js";
import { stoppedCalls, stoppedRecords } from "../../oversight/requests.js";
import { proofText, type WaitingWire, wireOf } from "../../remote/protocol.js";
import type { Context } from "../context.js";
import { type Route, route, routeFor, signedRoute } from "../route.js";

const READERS = { roles: ["root", "auditor"], rule: "only a root or an auditor may read the log" } as const;

const factKey = v.custom<string>((key) => typeof key === "string" && !key.includes("\0"), "must be a fact's key");

/** Each call's proof is verified once to learn who has a say, so that a stranger's question costs little. */
async function recordsFor(key: Did, isRoot: boolean, { says, options: { ledger } }: Context): Promise<number[]> {
  const records = new Set(await stoppedRecords(ledger));
  for (const record of says.keys()) if (!records.has(record)) says.delete(record);
  const { requests, unkept } = await stoppedCalls(
    ledger,
    [...records].filter((record) => !says.has(record)),
  );
  for (const { record, proof } of requests) says.set(record as number, withSay(proof));
  for (const record of unkept) says.set(record, new Set());
  return [...records].filter((record) => says.get(record)?.has(key) || (isRoot && says.get(record)?.size === 0));
}

function waitingWire({ proof, kernel, stop, record, time, answers }: Waiting["calls"][number]): WaitingWire {
  const where = { record: record as number, time: time as number };
  return { ...where, proof: proofText(proof), kernel: kernel ? kernelText(kernel) : null, stop: wireOf(stop), answers };
}

export const READING_ROUTES: Readonly<Record<string, Route>> = {
  "/v1/info": route({}, async (_fields, { options }) => ({
    answer: { recorder: options.recorder.publicKey },
    isCredential: false,
  })),

  "/v1/requests": signedRoute({ record: v.optional(whole) }, async ({ record }, context, login) => {
    const [{ key }, { ledger, lists }, set] = [login, context.options, await context.rootSet()];
    const isRoot = await context.hasRole(key, ["root"]);
    context.logins.spend(login, isRoot);
    const own = (await context.isRevoked(key, set)) ? [] : await recordsFor(key, isRoot, context);
    const [records, roots] = [own.filter((stopped) => (record ?? stopped) === stopped), rootsAt(set, Date.now())];
    const { calls, unkept } = await waitingAmong(ledger, roots.length > 0 ? records : [], {
      approver: key,
      roots,
      lists,
    });
    return { answer: { calls: calls.map(waitingWire), unkept }, isCredential: isRoot || calls.length > 0 };
  }),

  "/v1/head": routeFor(READERS, {}, async (_query, { options }) => ({ ...(await options.ledger.head()) })),

  "/v1/records": routeFor(
    READERS,
    { after: whole, limit: v.optional(whole), agent: v.optional(did) },
    async ({ after, limit = PAGE.records, agent }, { options }) => ({
      records: await options.ledger.records(after, Math.min(limit, PAGE.records), agent, PAGE.bytes),
    }),
  ),

  "/v1/subtrees": routeFor(READERS, { seq: whole }, async ({ seq }, { options: { ledger } }) => {
    if (seq < 1 || seq > (await ledger.head()).seq) throw usage(`the ledger has no record ${seq}`);
    const subtrees = await ledger.subtrees(seq);
    if (!subtrees.some(Boolean)) throw usage(`record ${seq} was pruned, with its hashes`);
    return { subtrees };
  }),

  "/v1/facts": routeFor(
    READERS,
    { keys: v.optional(v.array(factKey)), prefix: v.optional(factKey) },
    async ({ keys, prefix }, context) => {
      const { ledger } = context.options;
      if (prefix !== undefined && !keys) return { facts: [...(await ledger.factsUnder(prefix))] };
      if (prefix !== undefined || !keys) throw usage("the query must have keys or a prefix");
      // A ledger learns its roots from the calls in it, and the gate knows them before the first.
      const [facts, { roots, terms = [] }] = [await ledger.facts(keys), await context.rootSet()];
      if (keys.includes(FACT.roots)) facts.set(FACT.roots, JSON.stringify(roots));
      if (keys.includes(FACT.terms)) facts.set(FACT.terms, JSON.stringify(terms.filter(({ role }) => role === "root")));
      return { facts: [...facts] };
    },
  ),

  "/v1/checkpoint": routeFor(READERS, {}, async (_query, context) => ({
    ...(await checkpointNow(await context.access())),
  })),
};
