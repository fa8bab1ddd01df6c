import { dirname, resolve } from "node:path";
import { type Did, helperCaveats, Refusal, toRefusal, writeJson } from "../../core/index.js";
import { closing, type GateHandle, openGate } from "../../gate/handle/index.js";
import { grantFrom } from "../../grants/index.js";
import { keyFileOf } from "../../keys/index.js";
import { databaseUrl } from "../../ledger/index.js";
import { HelperToken, type HelperTokenEnd, warningsFor } from "../../oversight/index.js";
import {
  afterDeath,
  type Ended,
  endLike,
  helperEnvironment,
  runAttached,
  SignalRelay,
  shellWord,
} from "../../system/index.js";
import { trustPath } from "../config/trust.js";
import { GATE_FLAGS } from "../flags/gate.js";
import { grantFileAt, PROJECT_FLAG } from "../flags/grant.js";
import { heldToken } from "../flags/held-token.js";
import { refuseInRun } from "../flags/in-run.js";
import { findIdentity } from "../flags/keys.js";
import { gateLocationOf, RECORDER_FLAGS } from "../flags/ledger.js";
import { PROGRAM } from "../flags/program.js";
import { renewalHint, warnNearEnd } from "../flags/renewal.js";
import { SIGNER_FLAGS, signerOf } from "../flags/signer.js";
import { FILE, text } from "../flags/values.js";
import { defineCommand, required, signTyped } from "../framework/command.js";
import { type Given, one } from "../framework/flag.js";
import { ledgerJson } from "../views/recorded.js";

const NOT_STARTED = 125;
const NOT_REVOKED = 123;

const FLAGS = {
  token: one(FILE, "the parent token (default: the one that an outer spawn handed down)"),
  grant: one(FILE, "the helper's rights, as a YAML or JSON file (required)"),
  name: one(text("name"), "what audits call the helper"),
  ...PROJECT_FLAG,
  ...SIGNER_FLAGS,
  ...RECORDER_FLAGS,
  ...GATE_FLAGS,
};

/** The settings by which the helper's own gates find the same gate, ledger, recorder and trust file from any folder. */
function gateSettings(flags: Given<typeof FLAGS>, gateKey: Did): NodeJS.ProcessEnv {
  const { ledger, recorder, gate } = flags;
  const file = recorder && keyFileOf(recorder);
  const trust = trustPath();
  return {
    TRUSTCHAIN_TRUST: trust && resolve(trust),
    TRUSTCHAIN_LEDGER: ledger && (databaseUrl(ledger) ? ledger : resolve(ledger)),
    TRUSTCHAIN_RECORDER: file ? resolve(file) : recorder?.text,
    TRUSTCHAIN_GATE: gate,
    TRUSTCHAIN_GATE_KEY: gate && gateKey,
  };
}

/** For a spawn that dies with no chance to act. If the ledger fails then, the key stays, since it can still revoke the token. */
function revokeAfterDeath({ token, key }: { token: string; key: string }, env: NodeJS.ProcessEnv): () => void {
  const revoke = [...PROGRAM, "revoke", token, "--key", key, "--reason", "its spawn was killed"];
  return afterDeath(`${revoke.map(shellWord).join(" ")} && rm -r -- ${shellWord(dirname(key))}`, env);
}

function unrevoked({ revocation, keptAt }: HelperTokenEnd, { code, message }: Refusal): Refusal {
  const hint = keptAt
    ? `once the ledger works, run: trustchain audit add ${shellWord(keptAt)}`
    : `save this line to a file, and give it to trustchain audit add: ${writeJson(revocation.wire)}`;
  return new Refusal(code, `the helper's token is NOT revoked: ${message}`, { hint });
}

export const spawn = defineCommand({
  name: "spawn",
  summary: "Run a helper with a narrower token, which ends when the helper does",
  details:
    "It makes a throwaway key, attenuates the token to it, and names both in TRUSTCHAIN_TOKEN and TRUSTCHAIN_KEY, where hook, mcp sign, invoke, exec and spawn find them. The helper is not given the parent's key. When it ends, its key is removed and its token is revoked in the ledger.",
  operands: [{ syntax: "<command...>", help: "after --, the program and its arguments", completes: "file" }],
  flags: FLAGS,
  examples: [
    {
      does: "start a reviewer that can only read",
      line: "spawn --token coder.token --grant reviewer.yaml -- ./review.sh",
    },
  ],
  exits: {
    [NOT_REVOKED]: "the command ran, but its token could not be revoked",
    [NOT_STARTED]: "the command was not started, whatever the cause",
    any: "otherwise, the command's own",
  },
  failsWith: NOT_STARTED,
  async run(flags, command, out) {
    refuseInRun(
      "spawn",
      "start the helper directly, and it shares this run; or give it a run of its own, from outside",
    );
    const file = await grantFileAt(required(flags, "grant"), flags);
    const { chain: parent, key, path } = await heldToken(flags.token, flags.key);
    warnNearEnd(parent, renewalHint({ ...flags, token: path }, parent));
    const signer = await signerOf({ ...flags, key }, parent.leaf.delegate);
    const location = await gateLocationOf(flags);
    const reach = <T>(work: (gate: GateHandle) => Promise<T>): Promise<T> =>
      closing(openGate(location, { records: {} }), work);
    // This unlocks the recorder, once, before the helper has the terminal.
    const { where, gateKey } = await reach(async (gate) => ({
      where: ledgerJson(gate.ledger),
      gateKey: gate.recorder.did,
    }));
    const now = Date.now();
    const grant = await grantFrom(file, now, findIdentity);

    // From here on, no signal that can be caught ends this process before the token is revoked.
    const relay = new SignalRelay();
    const helper = await signTyped(() =>
      HelperToken.open({ parent, signer, caveats: helperCaveats(parent, { ...grant, name: flags.name }, now), reach }),
    );
    let callOff: (() => void) | undefined;
    const help = async (): Promise<Ended> => {
      const known = await closing(openGate(location), (gate) => gate.warningsFor(helper.chain));
      for (const warning of [...known, ...warningsFor(helper.chain, {})]) out.warn(warning);
      const settings = gateSettings(flags, gateKey);
      const lent = helper.handOut();
      const env = helperEnvironment(lent, settings);
      callOff = revokeAfterDeath(lent, { ...env, TRUSTCHAIN_PASSPHRASE_FILE: flags.passphraseFile });
      return runAttached(command, env, out.json ? process.stderr : process.stdout, relay);
    };
    const ended = await help().catch(toRefusal);
    const end = await helper.end().finally(callOff);

    const { record, revocation, keptAt = null, leftover } = end;
    if (leftover) out.warn(`the helper's key is still on disk: ${leftover.message}`);
    const status = ended instanceof Refusal ? null : ended.status;
    const result = { token_id: helper.chain.leaf.id, exit_status: status, revocation: revocation.wire, ...where };
    if (record instanceof Refusal) {
      if (ended instanceof Refusal) out.explain(ended);
      out.fail(unrevoked(end, record), { ...result, record: null, kept_at: keptAt });
      return status === null ? NOT_STARTED : NOT_REVOKED;
    }
    if (ended instanceof Refusal) {
      out.fail(ended, { ...result, record });
      return NOT_STARTED;
    }
    out.result({ ...result, record });
    out.note(`trustchain: the helper's token is revoked, in record ${record} of the ledger at ${where.place}`);
    endLike(ended);
    return ended.status;
  },
});
