/** The flags of every command that verifies, and the gate that they describe. */
import { type RootSet, usage } from "../../core/index.js";
import {
  closing,
  type GateHandle,
  type GatePolicy,
  type GuardHandle,
  openGate,
  openGateForGuard,
} from "../../gate/handle/index.js";
import type { GateOptions } from "../../gate/index.js";
import type { Ledger } from "../../ledger/index.js";
import { kernelCopyAt, watchLists } from "../../oversight/index.js";
import { isWebUrl, plainUrl } from "../../system/index.js";
import { rootSetWith, trustPath } from "../config/trust.js";
import { type Given, many, one, setting, toggle, type Value, without } from "../framework/flag.js";
import { withAnswerHints } from "./answer-command.js";
import { GATE_FLAGS } from "./gate.js";
import { KERNEL_FLAG } from "./kernel.js";
import { findRoots, namedRoots } from "./keys.js";
import { findRecorder, gateLocationOf, RECORDER_FLAGS } from "./ledger.js";
import { DURATION, FILE, ID, KEY, text } from "./values.js";

const AGE: Value<number | null> = { ...DURATION, parse: (given) => (given === "none" ? null : DURATION.parse(given)) };

const LIST: Value<string> = {
  ...FILE,
  parse: (given, folder) => (isWebUrl(given) ? plainUrl(given).href : FILE.parse(given, folder)),
};

/** Those of a gate that has a ledger of its own. */
export const OWN_GATE_FLAGS = {
  root: setting(many(KEY, "a root to trust: a name, a file, or the public key itself")),
  audience: setting(one(text("name"), "this verifier's own name, which proofs must then carry")),
  maxAge: setting(one(AGE, "refuse a proof older than this (default: 5m); none, except at a gate")),
  revocations: setting(many(LIST, "a revocation list: a file, or a URL")),
  revokedId: many(ID, "treat this link as revoked"),
  requireSealed: setting(toggle("accept only revocation lists that a root has sealed, current and whole")),
  kernel: without(
    "gate",
    setting(KERNEL_FLAG.kernel, { yieldsTo: "gate" }),
    "a served gate works under its own kernel",
  ),
  ...RECORDER_FLAGS,
};

export const VERIFIER_FLAGS = { ...OWN_GATE_FLAGS, ...GATE_FLAGS };

/** For a command that only tells a ledger who its roots are. */
export const LEDGER_ROOT = without("gate", OWN_GATE_FLAGS.root, "a served gate knows its own roots");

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
  return watchLists(revocations);
}

async function policyOf(flags: VerifierFlags): Promise<GatePolicy> {
  if (flags.gate && flags.kernel)
    throw usage("a served gate works under its own kernel", "leave out --kernel, or the kernel setting");
  const { audience, maxAge, requireSealed, revokedId: revokedIds } = flags;
  if (maxAge === null) throw usage("a gate cannot take --max-age none: logs hold proofs that could be presented again");
  const { roots } = await (flags.gate ? findRoots(flags.root) : rootsOf(flags));
  const lists = await listsOf(flags);
  const trusted = trustPath() ? { roots: [], trust: rootSetWith(await namedRoots(flags.root)) } : { roots };
  return { ...trusted, audience, maxAge, requireSealed, revokedIds, lists };
}

export async function gateOptionsOf(flags: VerifierFlags, ledger: Ledger): Promise<GateOptions> {
  const policy = await policyOf(flags);
  return { ...policy, ledger, recorder: await findRecorder(flags), kernelCopy: kernelCopyAt(flags.kernel) };
}

/** For a command that decides calls. `patience` is as for `gateLocationOf`. */
export async function withGate<T>(
  flags: VerifierFlags,
  work: (gate: GuardHandle) => Promise<T>,
  patience?: number,
): Promise<T> {
  return closing(openGateForGuard(await gateLocationOf(flags, patience), await policyOf(flags)), (gate) =>
    work(withAnswerHints(gate, flags)),
  );
}

/** For a command that decides calls, and may also list those that wait and record the answers. */
export async function withWholeGate<T>(flags: VerifierFlags, work: (gate: GateHandle) => Promise<T>): Promise<T> {
  return closing(openGate(await gateLocationOf(flags), { decides: await policyOf(flags) }), (gate) =>
    work(withAnswerHints(gate, flags)),
  );
}

export const OBSERVE_FLAG = {
  observe: toggle(
    "record what the token would refuse, and let it through; revocations, pauses and the kernel still hold",
  ),
};
