/** The flags of every command that verifies, and the gate that they describe. */
import { type RootSet, usage } from "../../core/index.js";
import { Gate } from "../../gate/index.js";
import type { Ledger } from "../../ledger/index.js";
import { kernelCopyAt, watchLists } from "../../oversight/index.js";
import { rootSetWith, trustPath } from "../config/trust.js";
import { type Given, many, one, setting, toggle, type Value } from "../framework/flag.js";
import { warn } from "../io/output.js";
import { KERNEL_FLAG } from "./kernel.js";
import { findRoots, namedRoots } from "./keys.js";
import { findRecorder, RECORDER_FLAGS } from "./ledger.js";
import { DURATION, FILE, ID, KEY, text } from "./values.js";

const AGE: Value<number | null> = { ...DURATION, parse: (given) => (given === "none" ? null : DURATION.parse(given)) };

export const VERIFIER_FLAGS = {
  root: setting(many(KEY, "a root to trust: a name, a file, or the public key itself")),
  audience: setting(one(text("name"), "this verifier's own name, which proofs must then carry")),
  maxAge: setting(one(AGE, "refuse a proof older than this (default: 5m); none, except at a gate")),
  revocations: setting(many(FILE, "a revocation list")),
  revokedId: many(ID, "treat this link as revoked"),
  requireSealed: setting(toggle("accept only revocation lists that a root has sealed, current and whole")),
  ...KERNEL_FLAG,
  ...RECORDER_FLAGS,
};

export type VerifierFlags = Given<typeof VERIFIER_FLAGS>;

export function rootsOf({ root }: Pick<VerifierFlags, "root">): Promise<RootSet> {
  if (!root?.length && !trustPath())
    throw usage(
      "--root is required",
      "give the public key of the root that you trust, or a trust file with --trust; a proof cannot vouch for its own",
    );
  return findRoots(root);
}

export function listsOf({ revocations }: Pick<VerifierFlags, "revocations">): ReturnType<typeof watchLists> {
  return watchLists(revocations, warn);
}

export async function gateOf(flags: VerifierFlags, ledger: Ledger): Promise<Gate> {
  const { audience, maxAge, requireSealed, revokedId: revokedIds } = flags;
  if (maxAge === null) throw usage("a gate cannot take --max-age none: logs hold proofs that could be presented again");
  const [{ roots }, lists] = [await rootsOf(flags), await listsOf(flags)];
  const recorder = await findRecorder(flags);
  return new Gate({
    ledger,
    recorder,
    ...(trustPath() ? { roots: [], trust: rootSetWith(await namedRoots(flags.root)) } : { roots }),
    audience,
    maxAge,
    requireSealed,
    revokedIds,
    lists,
    kernelCopy: kernelCopyAt(flags.kernel),
  });
}

export const OBSERVE_FLAG = {
  observe: toggle(
    "record what the token would refuse, and let it through; revocations, pauses and the kernel still hold",
  ),
};
