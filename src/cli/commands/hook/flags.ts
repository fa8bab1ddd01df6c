/** The hook's flags, and what they say about its guard. `run` takes those that make sense there. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { grantFrom, readGrantFile } from "../../../grants/index.js";
import type { OffLimits, SubGrant } from "../../../guards/hooks/index.js";
import { type KeyReference, keyFileOf } from "../../../keys/index.js";
import { homeFolders, pathInVariable } from "../../../system/index.js";
import { trustPath } from "../../config/trust.js";
import { findIdentity } from "../../flags/keys.js";
import { SIGNER_FLAGS } from "../../flags/signer.js";
import { DURATION, FILE } from "../../flags/values.js";
import { OBSERVE_FLAG, type OpenGate, VERIFIER_FLAGS } from "../../flags/verifier.js";
import { type Given, one, toggle } from "../../framework/flag.js";

export const HOOK_FLAGS = {
  token: one(FILE, "the token to sign under (default: the one that spawn handed down)"),
  key: SIGNER_FLAGS.key,
  grant: one(FILE, "the grant file that the token was made from, which the agent may then not change"),
  sub: one(FILE, "a narrower grant file for sub-agents"),
  wait: one(DURATION, "wait this long for a human's answer to a call that needs one"),
  timeout: one(DURATION, "how long the agent's settings let this hook run (default: the agent's own default)"),
  autoApprove: toggle("skip the agent's own prompt for an allowed call; only claude-code can"),
  ...OBSERVE_FLAG,
  ...VERIFIER_FLAGS,
};

export type HookFlags = Given<typeof HOOK_FLAGS> & { config?: string };

/** Every file that the flags name is part of the guard. */
export function offLimitsOf(flags: HookFlags, ledger: OpenGate["where"]): OffLimits {
  const [handed, handedKey, config] = ["TRUSTCHAIN_TOKEN", "TRUSTCHAIN_KEY", "TRUSTCHAIN_CONFIG"].map(pathInVariable);
  const files = (...names: (string | undefined)[]): string[] =>
    names.flatMap((name) => (name && existsSync(name) ? resolve(name) : []));
  const keyFiles = (...keys: (KeyReference | undefined)[]): string[] =>
    files(...keys.map((key) => key && keyFileOf(key)));
  const journal = existsSync(ledger.place) ? ["", "-wal", "-shm"].map((suffix) => ledger.place + suffix) : [];
  const lists = flags.revocations ?? [];
  return {
    secret: [
      ...homeFolders(),
      ...journal,
      ...keyFiles(flags.key, flags.recorder),
      ...files(flags.passphraseFile, handedKey),
    ],
    fixed: [
      ...files(flags.token, handed, flags.grant, flags.sub, flags.kernel, trustPath(), flags.config, config, ...lists),
      ...keyFiles(flags.gateKey, ...(flags.root ?? [])),
    ],
  };
}

export async function subGrantOf(path: string): Promise<SubGrant> {
  const file = await readGrantFile(path);
  return {
    id: JSON.stringify([file.grant, file.ttl, file.quorum]),
    grantAt: (now) => grantFrom(file, now, findIdentity),
  };
}
