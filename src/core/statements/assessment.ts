/** A mediator's signed doubt about one claim or one call. It is an opinion, and can only take privilege away. */
import * as v from "valibot";
import { sha256 } from "../crypto/hash.js";
import { statementType } from "../crypto/statement.js";
import { hex32, time } from "../json/shape.js";
import type { Json } from "../json/value.js";
import { hashArguments } from "./approval.js";

export const levelShape = v.picklist([0, 1, 2, 3]);

export type Level = v.InferInput<typeof levelShape>;

export const ASSESSMENT = statementType("assessment/1", {
  /** From `callSubject` or `claimSubject`. */
  subject: hex32,
  /** For a call: the one token that it was assessed under, if the mediator was shown it. */
  token: v.nullable(hex32),
  /** The hashes of all that the mediator was shown, and of what it found. */
  material: hex32,
  findings: hex32,
  level: levelShape,
  expires_at: time,
});

export type Assessment = ReturnType<typeof ASSESSMENT.open>;

/** The subject leaves the token out, so an agent cannot escape a bad assessment by narrowing its token. */
export const callSubject = (action: string, args: Json): string =>
  sha256(JSON.stringify(["call", action, hashArguments(args)]));

export const claimSubject = (claim: string): string => sha256(JSON.stringify(["claim", claim]));
