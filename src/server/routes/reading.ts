/** The routes that read. Roots and auditors read the log, and any other key sees only the calls that it can answer. */

import * as v from "valibot";
import { usage } from "../../core/base/usage.js";
import { rootsAt } from "../../core/crypto/terms.js";
import { did, whole } from "../../core/json/shape.js";
import { kernelText } from "../../core/kernel/policy.js";
import { proofText, type WaitingWire, wireOf } from "../../gate/remote/protocol.js";
import { requestWire } from "../../gate/remote/token-requests.js";
import { FACT } from "../../ledger/facts/keys.js";
import { PAGE } from "../../ledger/ledger.js";
import { checkpointNow } from "../../oversight/recording.js";
import type { Waiting } from "../../oversight/waiting-list.js";
import { type Route, route, routeFor, signedRoute } from "../route.js";

const READERS = { roles: ["root", "auditor"], rule: "only a root or an auditor may read the log" } as const;

const factKey = v.custom<string>((key) => typeof key === "string" && !key.includes("\0"), "must be a fact's key");

function waitingWire({ proof, kernel, stop, record, time, answers }: Waiting["calls"][number]): WaitingWire {
  const where = { record: record as number, time: time as number };
  return { ...where, proof: proofText(proof), kernel: kernel ? kernelText(kernel) : null, stop: wireOf(stop), answers };
}

export const READING_ROUTES: Readonly<Record<string, Route>> = {
  "/v1/info": route({}, async (_fields, { options }) => ({
    answer: { recorder: options.recorder.publicKey },
    isCredential: false,
  })),

  "/v1/requests": signedRoute(
    { record: v.optional(whole), since: v.optional(v.string()) },
    async ({ record, since = "" }, context, login) => {
      const { key } = login;
      const set = await context.rootSet();
      const isRoot = await context.hasRole(key, ["root"]);
      context.logins.spend(login, isRoot);
      const roots = rootsAt(set, Date.now());
      if (roots.length === 0 || (await context.isRevoked(key, set)))
        return { answer: { calls: [], records: [], unkept: [], cursor: "" }, isCredential: false };
      const wanted = { approver: key, roots, record, lists: context.options.lists };
      const { calls, changed, unkept, cursor } = await context.waiting.since(since, wanted);
      const records = calls.map((call) => call.record);
      const asked = isRoot ? await (await context.tokenRequests()).waiting() : [];
      const tokens = asked.filter((one) => (record ?? one.record) === one.record).map(requestWire);
      const answer = { calls: changed.map(waitingWire), records, unkept: isRoot ? unkept : [], cursor, tokens };
      const isCredential = isRoot || calls.length > 0;
      if (isCredential) await context.logins.spendInLedger(login);
      return { answer, isCredential };
    },
  ),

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
      const facts = await ledger.facts(keys);
      const { roots, terms = [] } = await context.rootSet();
      if (keys.includes(FACT.roots)) facts.set(FACT.roots, JSON.stringify(roots));
      if (keys.includes(FACT.terms)) facts.set(FACT.terms, JSON.stringify(terms.filter(({ role }) => role === "root")));
      return { facts: [...facts] };
    },
  ),

  "/v1/checkpoint": routeFor(READERS, {}, async (_query, context) => ({
    ...(await checkpointNow(await context.access())),
  })),
};
