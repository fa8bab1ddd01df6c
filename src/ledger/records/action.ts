/** What an action record says about the proof that was presented, whether or not it verified. */

import { attempt, clip, Refusal } from "../../core/base/refusal.js";
import { sha256 } from "../../core/crypto/hash.js";
import type { Did } from "../../core/crypto/identity.js";
import { isCompact } from "../../core/json/compact.js";
import { type Document, readDocument } from "../../core/json/input.js";
import { parseJson } from "../../core/json/parse.js";
import { DID_PATTERN } from "../../core/json/shape.js";
import { field, type Json } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { type Belief, openBelief } from "../../core/statements/belief.js";
import type { Authenticated, Enclosures } from "../../core/statements/proof.js";
import { readTouches, type Touches, touchesText } from "../../core/statements/touches.js";
import type { Chain } from "../../core/token/chain.js";
import { claimedKind } from "../../core/token/wire.js";
import { authenticate, openEnclosures } from "../../core/verify/authenticate.js";
import type { Attachment, Body } from "./kinds.js";

/** Of a genuine proof that is refused and is larger, with what it touches, only the hash and length are kept. */
const KEPT_BYTES = 64 * 1024;

/**
 * Anyone can send a call that no trusted chain signed, so all its records together stay under 4 KB. These are the
 * bytes of log that each part may take. Arguments get less than a proof, since their call may also have an outcome.
 */
const UNSIGNED_BYTES = { action: 300, message: 500, args: 1024, proofAndMessage: 2048 };

const loggedBytes = (text: string): number => Buffer.byteLength(writeJson(text));

const fits = (text: string, bytes: number): boolean => text.length <= bytes && loggedBytes(text) <= bytes;

/** The start of a text. One character can take six bytes in a log, so it is measured as it will be written. */
function clipLogged(text: string, bytes: number): string {
  let length = bytes;
  while (loggedBytes(clip(text, length)) > bytes) length = Math.floor(length * 0.9);
  return clip(text, length);
}

export type Names = Pick<
  Body<"action">,
  "identity" | "agent" | "delegator" | "instruction" | "token" | "root" | "nonce" | "action"
>;

export const NOBODY: Names = {
  identity: "none",
  agent: null,
  delegator: null,
  instruction: null,
  token: null,
  root: null,
  nonce: null,
  action: null,
};

const recordedAction = (action: string): string => clip(action, 256);

/** What is kept of an action's name that no trusted chain signed. */
export const claimedAction = (action: string): string => clipLogged(recordedAction(action), UNSIGNED_BYTES.action);

export function namesOf({ chain, invocation }: Authenticated): Names {
  return {
    identity: "verified",
    agent: invocation.invoker,
    delegator: chain.leaf.issuer,
    instruction: invocation.id,
    token: chain.leaf.id,
    root: chain.root,
    nonce: invocation.nonce,
    action: recordedAction(invocation.action),
  };
}

function claimedNames(proof: Json | undefined): Names {
  const invocation = field(proof, "invocation");
  const asDid = (value: unknown): Did | null => (typeof value === "string" && DID_PATTERN.test(value) ? value : null);
  const action = field(invocation, "action");
  if (invocation === undefined) return NOBODY;
  return {
    ...NOBODY,
    identity: "claimed",
    agent: asDid(field(invocation, "invoker_did")),
    delegator: asDid(field(field(invocation, "delegation"), "issuer_did")),
    action: typeof action === "string" ? claimedAction(action) : null,
  };
}

export const touchesOf = ({ touches }: Attachment = {}): Touches | undefined =>
  touches === undefined ? undefined : readTouches(parseJson(touches));

/** The approvals, assessments and beliefs that a record kept, and what its guard said. */
export function enclosuresOf(attachment: Attachment = {}): Enclosures {
  const { approvals = [], assessments = [], beliefs = [] } = attachment;
  const parsed = (texts: readonly string[]): Json[] => texts.map((text) => parseJson(text));
  return { ...openEnclosures(parsed(approvals), parsed(assessments), parsed(beliefs)), touches: touchesOf(attachment) };
}

/** The beliefs that a record's call relied on. One that does not open, or that was not signed for, is left out. */
export function beliefsOf({ beliefs = [] }: Attachment = {}, inputs: readonly string[] = []): Belief[] {
  const opened = beliefs.map((text) => attempt(() => openBelief(text)));
  return opened.filter((belief): belief is Belief => !(belief instanceof Refusal) && inputs.includes(belief.id));
}

/** What to keep of a call that came with no proof. Of long arguments, that is only the hash and length. */
export function unsignedEvidence(
  args: Json,
  refusal: Refusal | undefined,
  touches?: Touches,
): Pick<Body<"action">, "presented"> & { attachment: Attachment } {
  const text = writeJson(args);
  const presented = { hash: sha256(text), bytes: Buffer.byteLength(text) };
  const message = refusal && clipLogged(refusal.message, UNSIGNED_BYTES.message);
  const touched = touches && touchesText(touches);
  const kept = fits(text + (touched ?? ""), UNSIGNED_BYTES.args) ? { args: text, touches: touched } : {};
  return { presented, attachment: { ...kept, message } };
}

/** A proof as it arrived, and the result of authenticating it. */
export class Presentation {
  readonly result: Authenticated | Refusal;
  private parsed: Json | Refusal | undefined;

  /** A refusal in place of the proof stands for one that could not be read at all. */
  constructor(
    private readonly proof: Document | Refusal,
    roots: readonly Did[],
    /** Says why a chain from one of the roots is not trusted just now. It is then kept as any stranger's is. */
    distrust?: (chain: Chain) => Refusal | undefined,
  ) {
    const result = proof instanceof Refusal ? proof : attempt(() => authenticate(proof, roots));
    this.result = (result instanceof Refusal ? undefined : distrust?.(result.chain)) ?? result;
  }

  /** Only a refused proof is read again. */
  private get value(): Json | undefined {
    const { proof } = this;
    this.parsed ??= proof instanceof Refusal ? proof : attempt(() => readDocument(proof));
    return this.parsed instanceof Refusal ? undefined : this.parsed;
  }

  names(): Names {
    return this.result instanceof Refusal ? claimedNames(this.value) : namesOf(this.result);
  }

  /** What to keep beside the record. `whole` says that the token may be stored too. An `observed` call went ahead. */
  evidence(
    refusal: Refusal | undefined,
    observed?: Refusal,
    touches?: Touches,
  ): {
    attachment: Attachment;
    presented?: Body<"action">["presented"];
    whole: boolean;
  } {
    const touched = touches && touchesText(touches);
    if (!refusal) {
      const attachment = observed
        ? { ...this.signed(touched), message: clip(observed.message, 1000) }
        : this.signed(touched);
      return { attachment, whole: true };
    }
    const trusted = !(this.result instanceof Refusal);
    const message = trusted ? clip(refusal.message, 1000) : clipLogged(refusal.message, UNSIGNED_BYTES.message);
    // A compact form is measured by what it holds, which may be a thousand times its length.
    const sent = typeof this.proof === "string" ? this.proof : undefined;
    const text = this.value !== undefined && (sent === undefined || isCompact(sent)) ? writeJson(this.value) : sent;
    if (text === undefined) return { attachment: { message }, whole: false };
    const presented = { hash: sha256(text), bytes: Buffer.byteLength(text) };
    // Text that is not even shaped like a proof may be a secret key, given by mistake.
    const small = trusted
      ? presented.bytes + Buffer.byteLength(touched ?? "") <= KEPT_BYTES
      : fits(text, UNSIGNED_BYTES.proofAndMessage - loggedBytes(message));
    const whole = small && this.value !== undefined && claimedKind(this.value) === "proof";
    const kept = !whole ? {} : trusted ? this.signed(touched) : { proof: text };
    return { attachment: { ...kept, message }, presented, whole };
  }

  private signed(touches: string | undefined): Attachment {
    const { invocation, approvals, assessments, beliefs } = this.result as Authenticated;
    const texts = (statements: readonly { wire: Json }[]): string[] | undefined =>
      statements.length > 0 ? statements.map(({ wire }) => writeJson(wire)) : undefined;
    return {
      invocation: writeJson(invocation.envelope),
      invoker_key: invocation.invokerKey,
      approvals: texts(approvals),
      assessments: texts(assessments),
      beliefs: texts(beliefs),
      touches,
    };
  }
}
