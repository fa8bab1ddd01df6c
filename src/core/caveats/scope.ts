/** What may be done, where, and how far the right may travel. */

import { clip, quote } from "../base/refusal.js";
import { count, names } from "../json/shape.js";
import type { JsonNumber } from "../json/value.js";
import { against, type CaveatDefinition, hasExtra } from "./definition.js";

export const listed = (items: readonly string[]): string => items.join(", ") || "none";

export const actionScope: CaveatDefinition<string[]> = {
  shape: names,
  needs: "action",
  check: (actions, { action }) =>
    actions.includes(action)
      ? undefined
      : {
          code: "action_not_allowed",
          message: `action ${quote(action)} is not allowed`,
          hint: "ask the link's issuer for a wider token; attenuate can only narrow",
        },
  widens: against("action_scope", hasExtra),
  describe: (actions) => `actions ${listed(actions)}`,
};

export const audience: CaveatDefinition<string[]> = {
  shape: names,
  needs: "audience",
  check: (audiences, { audience: name }) =>
    name !== undefined && audiences.includes(name)
      ? undefined
      : {
          code: "audience_not_allowed",
          message: `the token is for ${clip(listed(audiences))}, and this verifier ${name === undefined ? "has no name" : `is ${quote(name)}`}`,
          hint: "give the proof and the verifier the same audience",
        },
  widens: against("audience", hasExtra),
  describe: (audiences) => `only at ${listed(audiences)}`,
};

export const maxDepth: CaveatDefinition<JsonNumber> = {
  shape: count,
  needs: "chain",
  check: (depth, { hopsBelow }) =>
    hopsBelow <= Number(depth)
      ? undefined
      : {
          code: "depth_exceeded",
          message: `the token was passed on ${hopsBelow} time(s), and may be passed on ${depth}`,
          hint: "ask the link's issuer for a token with a greater depth",
        },
  // What is left of a depth depends on the hops since its link, so `findWidening` works it out from the chain.
  widens: () => false,
  describe: (depth) => (Number(depth) === 0 ? "may not be passed on" : `may be passed on ${depth} more hop(s)`),
};
