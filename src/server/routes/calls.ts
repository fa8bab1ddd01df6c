/** The routes for whatever acts: a verdict, an outcome, whether a call still waits, and how a token stands. */

import * as v from "valibot";
import { attempt, kindOf, Refusal } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { expand, isCompact } from "../../core/json/compact.js";
import { anyJson, anyObject, hex32, whole } from "../../core/json/shape.js";
import type { JsonObject } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { touchesShape } from "../../core/statements/touches.js";
import { authenticate, openToken } from "../../core/verify/authenticate.js";
import type { Admission, UnsignedAdmission } from "../../gate/gatekeeper.js";
import { type RefusalWire, refusalOf, wireOf } from "../../gate/remote/protocol.js";
import { PAYLOAD_SHAPES } from "../../ledger/records/kinds.js";
import { SERVER_LIMITS } from "../limits.js";
import { PRIVATE_CODES, type Result, type Route, route, routeFor, signedRoute } from "../route.js";

const short = (length: number): v.GenericSchema<string> =>
  v.custom(
    (value) => typeof value === "string" && value.length <= length,
    `must be text of at most ${length} characters`,
  );

/** A signed document: JSON text, compact text, or the value itself. */
export const document = v.union([v.string(), anyObject], "must be text or an object");

/** A request is rationed by its length, so compact text may hold only as much as a small body. */
export function textOf(given: string | JsonObject): string {
  const text = typeof given === "string" ? expand(given, SERVER_LIMITS.smallBytes) : writeJson(given);
  if (isCompact(text)) throw new Refusal("malformed", "the compact form holds another, and not JSON");
  return text;
}

/** A caller may refuse its own call for any cause, but only the gate says that a call needs a human. */
const reason = v.strictObject({
  code: v.custom<string>(
    (code) => typeof code === "string" && (kindOf(code) ?? "NeedsHuman") !== "NeedsHuman",
    "must be a refusal's code, and not one that asks for a human",
  ),
  message: short(1024),
});

const { gate: via, run } = PAYLOAD_SHAPES.action.entries;
const { output, awaits } = PAYLOAD_SHAPES.outcome.entries;

/** `reasons` are those that the caller gave. */
function answerOf(admission: Admission | UnsignedAdmission, reasons: readonly unknown[] = []): Result["answer"] {
  const told = (refusal: Refusal): RefusalWire => ({
    ...wireOf(refusal),
    ...(reasons.includes(refusal) && { yours: true }),
  });
  const { record } = admission;
  if (!admission.ok) return { ok: false, record, error: told(admission.error) };
  if (!("authenticated" in admission)) return { record };
  const { authenticated, observed } = admission;
  const { invoker, action } = authenticated.invocation;
  return { record, invoker, root: authenticated.chain.root, action, observed: observed && told(observed) };
}

const withoutOwnFiles = (stop: Refusal): Refusal =>
  PRIVATE_CODES.includes(stop.code) ? new Refusal(stop.code, "the gate cannot read one of its own files") : stop;

export const CALL_ROUTES: Readonly<Record<string, Route>> = {
  "/v1/calls": route(
    {
      proof: v.optional(document),
      unread: v.optional(reason),
      action: v.optional(v.string()),
      args: v.optional(anyJson),
      via: v.optional(via),
      run,
      ticket: v.optional(hex32),
      audience: v.optional(short(200)),
      max_age: v.optional(whole),
      within: v.optional(whole),
      objection: v.optional(reason),
      resumes: v.optional(hex32),
      observe: v.optional(v.boolean()),
      touches: v.optional(touchesShape),
      amounts_to: v.optional(v.array(v.strictObject({ action: v.string(), args: anyJson }))),
    },
    async ({ proof, unread, action, args, via = "verify", ticket, objection, ...rest }, { gate }) => {
      if ((proof === undefined) === (unread === undefined)) throw usage("the request must have a proof");
      if ((via === "verify") !== (ticket === undefined))
        throw usage("a call that promises an outcome needs a ticket, and any other takes none");
      const unreadFor = unread && refusalOf(unread);
      const objected = objection && refusalOf(objection);
      const { touches, amounts_to: aliases } = rest;
      const admission = await gate.admit({
        proof: unreadFor ?? attempt(() => textOf(proof as string)),
        call: { action, args },
        via,
        run: rest.run,
        ticket,
        objection: objected,
        audience: rest.audience,
        maxAge: rest.max_age,
        resumes: rest.resumes,
        observe: rest.observe,
        touches: aliases ? { ...touches, aliases: [...aliases, ...(touches?.aliases ?? [])] } : touches,
        deadline: rest.within === undefined ? undefined : Date.now() + rest.within,
      });
      const isOwnCause = !admission.ok && [unreadFor, objected].includes(admission.error);
      return {
        answer: answerOf(admission, [unreadFor, objected]),
        isCredential: admission.record !== undefined,
        isOwnCause,
      };
    },
  ),

  "/v1/unsigned-calls": routeFor(
    { roles: ["recorder", "root"], rule: "only a recorder or a root may put a call with no proof on record" },
    { action: v.string(), args: anyJson, touches: v.optional(touchesShape), ticket: hex32 },
    async ({ action, args, touches, ticket }, { gate }) =>
      answerOf(await gate.admitUnauthenticated({ action, args, touches }, ticket)),
  ),

  "/v1/outcomes": route(
    { of: whole, ticket: hex32, status: short(256), duration_ms: whole, output, awaits },
    async ({ of, ticket, status, duration_ms, output, awaits }, { gate }) => ({
      answer: { record: await gate.recordOutcome(of, { status, duration_ms, output, awaits }, ticket) },
      isCredential: true,
    }),
  ),

  "/v1/standing": signedRoute(
    { token: document, audience: v.optional(short(200)) },
    async ({ token, audience }, { gate, logins }, login) => {
      const chain = openToken(textOf(token));
      if (login.key !== chain.leaf.delegate)
        throw new Refusal("not_authorised", "only a token's holder may ask how it stands");
      logins.spend(login, false);
      const { stop, deny } = await gate.standing(chain, audience);
      const answer = { stop: stop ? wireOf(withoutOwnFiles(stop)) : null, deny };
      return { answer, isCredential: !stop || stop.code === "paused" };
    },
  ),

  "/v1/pending": route({ proof: document }, async ({ proof }, context) => {
    const stop = await context.gate.stopOf(authenticate(textOf(proof), (await context.rootSet()).roots));
    return { answer: { stop: stop instanceof Refusal ? wireOf(stop) : null }, isCredential: false };
  }),
};
