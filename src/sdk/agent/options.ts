/** What a program may say when it opens an agent. Whatever it leaves out comes from the same settings as a command's flags. */

import { closedOptions } from "../../core/base/options.js";
import { quote } from "../../core/base/refusal.js";
import { parseDuration } from "../../core/base/time.js";
import { usage } from "../../core/base/usage.js";
import type { AnySigner } from "../../core/crypto/identity.js";
import type { Document } from "../../core/json/input.js";

/** A duration such as "5m", or milliseconds. `true` is for as long as it takes. */
export type Patience = string | number | boolean;

export interface AgentOptions {
  /** A name in the home, a file, or a signer. The default is the home's key for the token's holder. */
  readonly key?: string | AnySigner;
  /** A file, which is read again when it changes, or the token itself. */
  readonly token?: Document;
  /** The roots to trust: names, files or public keys. */
  readonly root?: string | readonly string[];
  /** A trust file. */
  readonly trust?: string;
  /** The ledger's file or URL. The default is the home's. */
  readonly ledger?: string;
  readonly recorder?: string;
  /** The URL of a served gate, in place of a ledger. */
  readonly gate?: string;
  readonly gateKey?: string;
  /** This agent's own name as a verifier. */
  readonly audience?: string;
  /** Revocation lists: files or URLs. */
  readonly revocations?: readonly string[];
  readonly passphrase?: string;
  /** How long each call waits for a human. */
  readonly wait?: Patience;
  readonly beliefs?: readonly Document[];
  /** The default is `process.emitWarning`. */
  readonly warn?: (message: string) => void;
}

export const OPTION_FIELDS = {
  key: "any",
  root: "any",
  trust: "any",
  ledger: "any",
  recorder: "any",
  gate: "any",
  gateKey: "any",
  audience: "any",
  revocations: "list",
  passphrase: "any",
  wait: "any",
  beliefs: "list",
  warn: "any",
} as const;

export const checkAgentOptions = closedOptions<AgentOptions>("the agent's options", { ...OPTION_FIELDS, token: "any" });

export const warnOf = ({ warn }: AgentOptions): ((message: string) => void) =>
  warn ?? ((message) => process.emitWarning(message));

export function millisecondsOf(wait: Patience | undefined): number | undefined {
  if (wait === undefined) return undefined;
  if (typeof wait === "boolean") return wait ? Number.POSITIVE_INFINITY : 0;
  const milliseconds = typeof wait === "string" ? parseDuration(wait.trim()) : wait;
  if (typeof milliseconds === "number" && milliseconds >= 0) return milliseconds;
  throw usage(`wait must be a duration such as "5m", milliseconds or true, not ${quote(String(wait))}`);
}
