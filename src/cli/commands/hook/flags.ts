/** The hook's flags, and what they say about its guard. `run` takes those that make sense there. */

import { protectedFiles } from "../../../gate/handle/index.js";
import { grantFrom, readGrantFile } from "../../../grants/index.js";
import type { OffLimits, SubGrant } from "../../../guards/hooks/index.js";
import { trustPath } from "../../config/trust.js";
import { findIdentity } from "../../flags/keys.js";
import { SIGNER_FLAGS } from "../../flags/signer.js";
import { DURATION, FILE } from "../../flags/values.js";
import { OBSERVE_FLAG, VERIFIER_FLAGS } from "../../flags/verifier.js";
import { type Given, one, toggle } from "../../framework/flag.js";
import type { Where } from "../../views/recorded.js";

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
export function offLimitsOf(flags: HookFlags, ledger: Where): OffLimits {
  return protectedFiles({ ...flags, trust: trustPath() }, ledger);
}

export async function subGrantOf(path: string): Promise<SubGrant> {
  const file = await readGrantFile(path);
  return {
    id: JSON.stringify([file.grant, file.ttl, file.quorum]),
    grantAt: (now) => grantFrom(file, now, findIdentity),
  };
}
