/**
 * A call with its secrets masked, for a guard that signs what it is about to let happen. The gate sees only the masks,
 * so the guard holds the real call to the same rules here, and objects if they treat it more strictly.
 */

import { Refusal } from "../core/base/refusal.js";
import { definitionOf } from "../core/caveats/index.js";
import type { AnySigner } from "../core/crypto/identity.js";
import type { Json, JsonObject } from "../core/json/value.js";
import { jsonEqual, writeJson } from "../core/json/write.js";
import { checkKernelCall } from "../core/kernel/check.js";
import type { Denial, Kernel } from "../core/kernel/policy.js";
import { markImitations, masksOf } from "../core/secrets/keyed.js";
import { type Masks, maskMessage, maskSecrets } from "../core/secrets/mask.js";
import { type Chain, caveatsOf } from "../core/token/chain.js";
import { checkCaveats } from "../core/verify/check-caveats.js";
import type { Call } from "../core/verify/inputs.js";
import type { InTime } from "./time-limit.js";
import { checkKernelAlias } from "./tools.js";

export interface RealCall {
  readonly action: string;
  readonly args: JsonObject;
  readonly amountsTo?: readonly Required<Call>[];
}

export interface Masking {
  readonly signer: AnySigner;
  readonly chain: Chain;
  /** The `deny` entries of the gate's kernel. It is asked only for a call in which something is masked. */
  denials(): Promise<readonly Denial[]>;
  readonly inTime: InTime;
}

export interface MaskedCall extends RealCall {
  /** What the gate must be told, given the guard's own objection to the real call. It quotes no secret. */
  objection(own: Refusal | undefined): Refusal | undefined;
}

function limitOn(chain: Chain, action: string, args: Json): Refusal | undefined {
  const rest = { now: Date.now(), audience: undefined, classes: new Set<never>(), usage: undefined };
  return checkCaveats(chain, { action, args, ...rest, skips: (caveat) => definitionOf(caveat).needs !== "args" });
}

const strictness = (limit: Refusal | undefined): number => (!limit ? 0 : limit.kind === "NeedsHuman" ? 1 : 2);

function checkRealKernel(deny: readonly Denial[], { action, args, amountsTo = [] }: RealCall): Refusal | undefined {
  const kernel = { deny } as Kernel;
  return (
    checkKernelCall(kernel, action, args) ??
    amountsTo.map((alias) => checkKernelAlias(kernel, action, alias)).find(Boolean)
  );
}

const onlyMaskPasses = ({ details: { link, caveat } }: Refusal): Refusal =>
  new Refusal("argument_not_allowed", "the token does not allow this call with the secret that it holds", {
    link,
    caveat,
  });

export async function maskCall(real: RealCall, { signer, chain, denials, inTime }: Masking): Promise<MaskedCall> {
  const { action } = real;
  const secrets = new Set<string>();
  const noting = (found: string): string => {
    secrets.add(found);
    return found;
  };
  const under = (secret: Masks["secret"], args: JsonObject): JsonObject =>
    inTime(() => maskSecrets(args, { secret, between: markImitations }));
  if (jsonEqual(under(noting, real.args), real.args) && secrets.size === 0) return { ...real, objection: (own) => own };

  const keyed = await masksOf(signer);
  const strictnessOf = (args: Json): number => inTime(() => strictness(limitOn(chain, action, args)));
  const limit = inTime(() => limitOn(chain, action, real.args));
  let mask = keyed;
  let args = under(mask, real.args);
  if (strictnessOf(args) > strictness(limit)) {
    // A rule that spells a secret out allows only that text. The token is on record, so a mask would hide nothing.
    const rules = writeJson(caveatsOf(chain.links) as Json);
    mask = (secret) => (rules.includes(secret) ? markImitations(secret) : keyed(secret));
    args = under(mask, real.args);
  }
  const deny = await denials();
  const refusal =
    inTime(() => checkRealKernel(deny, real)) ??
    (limit && strictness(limit) > strictnessOf(args) ? onlyMaskPasses(limit) : undefined);
  return {
    action,
    args,
    amountsTo: real.amountsTo?.map((alias) => ({ ...alias, args: under(mask, alias.args as JsonObject) })),
    objection(own) {
      // A guard that only observes waives a token's limits, so such a limit must not stand in for a graver cause.
      const cause = refusal?.kind === "KernelDenied" ? refusal : (own ?? refusal);
      return cause && new Refusal(cause.code, maskMessage(cause.message, secrets, keyed), cause.details);
    },
  };
}
