/** The flags that name a served gate, which takes the place of a ledger. */

import { usage } from "../../core/index.js";
import { type ConnectionOptions, GateConnection, PROTOCOL } from "../../gate/remote/index.js";
import { plainUrl } from "../../system/index.js";
import { type Given, needing, one, setting, type Value } from "../framework/flag.js";
import { findIdentity } from "./keys.js";
import { SIGNER_FLAGS, signerOf } from "./signer.js";
import { KEY } from "./values.js";

const GATE_URL: Value<string> = { name: "url", parse: (given) => plainUrl(given.trim()).href.replace(/\/+$/, "") };

export const GATE_FLAGS = {
  gate: setting(one(GATE_URL, "a served gate, in place of a ledger"), { yieldsTo: "ledger" }),
  gateKey: needing("gate", setting(one(KEY, "the public key of that gate's recorder, which must sign each answer"))),
};

/** For a command that signs nothing but its requests to a gate. */
export const READER_FLAGS = {
  ...GATE_FLAGS,
  key: needing("gate", {
    ...SIGNER_FLAGS.key,
    help: "with --gate: the root's or auditor's key that signs the requests",
  }),
  passphraseFile: needing("gate", SIGNER_FLAGS.passphraseFile),
};

export type GateFlags = Given<typeof READER_FLAGS> & { readonly ledger?: string };

export async function connectionOptionsOf(flags: GateFlags): Promise<ConnectionOptions> {
  const { gate: url, gateKey, ledger } = flags;
  if (ledger !== undefined)
    throw usage(
      "give a gate or a ledger, but not both",
      "remove one of the flags or settings gate and ledger; a flag overrides a setting",
    );
  if (!url || !gateKey)
    throw usage(
      "--gate needs --gate-key",
      "give the public key of the gate's recorder; a gate cannot vouch for itself",
    );
  return { url, gateKey: (await findIdentity(gateKey)).did, reader: () => signerOf(flags) };
}

let connection: Promise<GateConnection> | undefined;

/** A command has one connection, so that its key signs one session. `patience` shortens the wait for an answer. */
export function connectionOf(flags: GateFlags, patience?: number): Promise<GateConnection> {
  const timeout = patience && Math.min(patience, PROTOCOL.timeout);
  connection ??= connectionOptionsOf(flags).then((options) => new GateConnection({ ...options, timeout }));
  return connection;
}
