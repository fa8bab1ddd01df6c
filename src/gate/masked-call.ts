/**
 * A call with its secrets masked, for a guard that signs what it is about to let happen. The gate sees only the masks,
 * so the guard holds the real call to the same rules here, and objects if they treat it more strictly.
 */

import { Refusal } from "../core/base/refusal.js";
import { definitionOf } from "../core/caveats/index.js";
import type { AnySigner } from "../core/crypto/identity.js";
import type { Json, JsonObject } from "../core/json/value.js";
import { jsonEqual, writeJson } from "../core/json/write.js";
import type { Denial, Kernel } from "../core/kernel/policy.js";
import { markImitations, masksOf } from "../core/secrets/keyed.js";
import { type Masks, maskMessage, maskSecrets } from "../core/secrets/mask.js";
import type { Touches } from "../core/statements/touches.js";
import { type Chain, caveatsOf } from "../core/token/chain.js";
import { checkCaveats } from "../core/verify/check-caveats.js";
import { checkKernel } from "../core/verify/check-touches.js";
import type { InTime } from "./time-limit.js";

export interface RealCall {
  readonly action: string;
  readonly args: JsonObject;
  readonly touches?: Touches;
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

/** What the token's rules on arguments say to a call that nobody has answered. */
export function limitOn(chain: Chain, { action, args, touches }: RealCall): Refusal | undefined {
  const rest = { touches, now: Date.now(), audience: undefined, classes: new Set<never>(), usage: undefined };
  return checkCaveats(chain, { action, args, ...rest, skips: (caveat) => definitionOf(caveat).needs !== "args" });
}

const strictness = (limit: Refusal | undefined): number => (!limit ? 0 : limit.kind === "NeedsHuman" ? 1 : 2);

/** A path or a word has no name beside it to show that it holds a secret, so those of the arguments are looked for in it. */
function maskTouches(touches: Touches, secrets: ReadonlySet<string>, mask: Masks["secret"]): Touches {
  const longestFirst = [...secrets].sort((a, b) => b.length - a.length);
  const hide = (text: string, [secret, ...rest]: readonly string[] = longestFirst): string =>
    secret
      ? text
          .split(secret)
          .map((part) => hide(part, rest))
          .join(mask(secret))
      : markImitations(text);
  const hideAll = (paths: readonly string[]): string[] => paths.map((path) => hide(path));
  const hidePath = (path: string): string => hide(path).replace(/^\/?/, "/");
  const hideIn = (args: Json): Json => maskSecrets(args, { secret: mask, between: markImitations });
  const { paths, folders, files, aliases, variants } = touches;
  return {
    paths: paths && Object.fromEntries(Object.entries(paths).map(([path, to]) => [hidePath(path), hideAll(to)])),
    folders,
    files: files?.map((file) => ({ ...file, word: hide(file.word), paths: hideAll(file.paths) })),
    aliases: aliases?.map(({ action, args }) => ({ action, args: hideIn(args) })),
    variants: variants?.map(hideIn),
  };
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
  const maskedBy = (mask: Masks["secret"]): RealCall => ({
    action,
    args: under(mask, real.args),
    touches: inTime(() => real.touches && maskTouches(real.touches, secrets, mask)),
  });
  const strictnessOf = (call: RealCall): number => inTime(() => strictness(limitOn(chain, call)));
  const limit = inTime(() => limitOn(chain, real));
  let masked = maskedBy(keyed);
  if (strictnessOf(masked) > strictness(limit)) {
    // A rule that spells a secret out allows only that text. The token is on record, so a mask would hide nothing.
    const rules = writeJson(caveatsOf(chain.links) as Json);
    masked = maskedBy((secret) => (rules.includes(secret) ? markImitations(secret) : keyed(secret)));
  }
  const deny = await denials();
  const refusal =
    inTime(() => checkKernel({ deny } as Kernel, real, real.touches)) ??
    (limit && strictness(limit) > strictnessOf(masked) ? onlyMaskPasses(limit) : undefined);
  return {
    ...masked,
    objection(own) {
      // A guard that only observes waives a token's limits, so such a limit must not stand in for a graver cause.
      const cause = refusal?.kind === "KernelDenied" ? refusal : (own ?? refusal);
      return cause && new Refusal(cause.code, maskMessage(cause.message, secrets, keyed), cause.details);
    },
  };
}
