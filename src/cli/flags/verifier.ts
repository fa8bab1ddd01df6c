/** The flags of every command that verifies, and the gate that they describe. */
import type { Did } from "../../core/crypto/identity.js";
import { parseRevocationList, type RevocationList } from "../../core/statements/revocation-list.js";
import { Gate } from "../../gate/gate.js";
import { findIdentity } from "../../keys/find.js";
import type { Ledger } from "../../ledger/ledger.js";
import { readText } from "../../system/files.js";
import { watched } from "../../system/watched.js";
import { usage } from "../framework/command.js";
import { type Given, many, one, setting, toggle, type Value } from "../framework/flag.js";
import { KERNEL_FLAG, kernelCopyOf } from "./kernel.js";
import { findRecorder, RECORDER_FLAGS } from "./ledger.js";
import { DURATION, FILE, ID, KEY, type KeyReference, text } from "./values.js";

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

/** A root's bare name never falls back on the working directory, where a checkout could have put a key of its own. */
export async function findDids(keys: readonly KeyReference[] = []): Promise<Did[]> {
  return (await Promise.all(keys.map((key) => findIdentity({ ...key, isRoot: true })))).map(({ did }) => did);
}

export function rootsOf({ root }: Pick<VerifierFlags, "root">): Promise<Did[]> {
  if (!root?.length)
    throw usage(
      "--root is required",
      "give the public key of the root that you trust; a proof cannot vouch for its own",
    );
  return findDids(root);
}

export async function listsOf(paths: readonly string[] = []): Promise<() => RevocationList[]> {
  const piped = paths.includes("-") ? [parseRevocationList(await readText("-"), "stdin")] : [];
  const files = paths
    .filter((path) => path !== "-")
    .map((path) => watched(path, (list) => parseRevocationList(list, path)));
  return () => [...piped, ...files.map((read) => read())];
}

export async function gateOf(flags: VerifierFlags, ledger: Ledger): Promise<Gate> {
  const { audience, maxAge, requireSealed, revokedId: revokedIds } = flags;
  if (maxAge === null) throw usage("a gate cannot take --max-age none: logs hold proofs that could be presented again");
  const [roots, lists] = [await rootsOf(flags), await listsOf(flags.revocations)];
  const recorder = await findRecorder(flags);
  return new Gate({
    ledger,
    recorder,
    roots,
    audience,
    maxAge,
    requireSealed,
    revokedIds,
    lists,
    kernelCopy: kernelCopyOf(flags),
  });
}
