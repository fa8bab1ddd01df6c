/** The flags of `delegate` and `attenuate`. */

import { type Given, grouped, needing, one } from "../framework/flag.js";
import { COMPACT_FLAG } from "../io/documents.js";
import { CATALOGUE_FLAGS } from "./catalogue.js";
import { GATE_FLAGS } from "./gate.js";
import { GRANT_FLAGS, PROJECT_FLAG } from "./grant.js";
import { RECORD_FLAGS } from "./ledger.js";
import { OUTPUT_FLAG, SIGNER_FLAGS } from "./signer.js";
import { choice, FILE, KEY } from "./values.js";

const FLAGS = {
  ...SIGNER_FLAGS,
  to: one(KEY, "who it is for: a name, a public key or its file, or a did:agent: identifier"),
  grant: one(
    FILE,
    "take the rights from this YAML or JSON file; other flags may set what it leaves out, or tighten it",
  ),
  project: needing("grant", PROJECT_FLAG.project),
  ...GRANT_FLAGS,
  ...CATALOGUE_FLAGS,
  keyEncoding: one(
    choice("form", ["bytes", "hex"]),
    "how the token writes its issuer's key: bytes (the default) or hex",
  ),
  ...COMPACT_FLAG,
  ...OUTPUT_FLAG,
  ...RECORD_FLAGS,
  ...GATE_FLAGS,
};

export const MINT_FLAGS = grouped(FLAGS, {
  "Common options": ["key", "to", "grant", "action", "read", "resource", "anyResource", "ttl", "depth", "output"],
  "Rules on arguments": ["where", "onlyArgs", "context", "custom"],
  "When, where and how much": ["expires", "notBefore", "audience", "maxUses", "maxCost", "budget"],
  "Human oversight": ["intent", "requireApproval", "approvers", "threshold", "reversible", "decay", "noDecay"],
  "MCP tools": ["catalogue", "class", "tool", "under"],
  "The token's form": ["compact", "portable", "keyEncoding"],
  "Recording it": ["gate", "gateKey", "ledger", "recorder", "noRecord"],
});

export type MintFlags = Given<typeof MINT_FLAGS>;
