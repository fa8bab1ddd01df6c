import { attempt, clip, grantCaveats, openToken, Refusal, renewalOf, usage, type Wanted } from "../../core/index.js";
import { requestToken } from "../../gate/remote/index.js";
import { grantFrom, ttlOf } from "../../grants/index.js";
import { trustLine } from "../../keys/index.js";
import { decode, isInline, readBytes } from "../../system/index.js";
import { connectionOf, GATE_FLAGS } from "../flags/gate.js";
import { grantFileAt, PROJECT_FLAG } from "../flags/grant.js";
import { refuseInRun } from "../flags/in-run.js";
import { findIdentity } from "../flags/keys.js";
import { OUTPUT_FLAG, SIGNER_FLAGS, signerOf } from "../flags/signer.js";
import { FILE } from "../flags/values.js";
import { defineCommand, excludes, required, signTyped } from "../framework/command.js";
import { type Given, needing, one, toggle } from "../framework/flag.js";
import { COMPACT_FLAG, readToken, written } from "../io/documents.js";
import { withHint } from "../io/hints.js";
import { deliver, isFile } from "../io/save.js";
import { rightsJson, rightsLines } from "../views/rights.js";

const FLAGS = {
  grant: one(FILE, "the rights to ask for, as a YAML or JSON file"),
  token: one(FILE, "in place of --grant: ask for this token's rights again, and replace the file"),
  wait: toggle("stay until a root has answered"),
  project: needing("grant", PROJECT_FLAG.project),
  ...SIGNER_FLAGS,
  ...GATE_FLAGS,
  ...OUTPUT_FLAG,
  ...COMPACT_FLAG,
};

async function wantedIn(flags: Given<typeof FLAGS>): Promise<Wanted> {
  const file = await grantFileAt(required(flags, "grant"), flags);
  const now = Date.now();
  const grant = await grantFrom(file, now, findIdentity);
  return { caveats: await signTyped(() => grantCaveats(grant, { now })), ttl: ttlOf(file) };
}

/** The token that is in the file now, which the key therefore need not collect. */
function idIn(path: string | undefined): string | undefined {
  const chain = isFile(path) ? attempt(() => openToken(decode(readBytes(path)))) : undefined;
  return chain instanceof Refusal ? undefined : chain?.leaf.id;
}

export const request = defineCommand({
  name: "request",
  summary: "Ask a served gate's roots for a token, or to renew one",
  details:
    "A root sees the request in approve, and signs the token on its own machine. Without --wait, run the same command again to collect it. A key may ask if the gate's trust file names it, or a root has granted to it directly.",
  flags: FLAGS,
  examples: [
    {
      does: "ask, and wait for the token",
      line: "request --grant coder.yaml --key coder --gate https://gate.example --gate-key gate.pub --wait -o coder.token",
    },
    { does: "renew it", line: "request --token coder.token --gate https://gate.example --gate-key gate.pub --wait" },
  ],
  exits: {
    0: "the token was written",
    1: "a root denied it, or this key may not ask",
    3: "the request waits for a root",
  },
  async run(flags, _operands, out) {
    refuseInRun("request", "renew the token outside, and the run takes it up");
    excludes(flags, "grant", "token");
    if (!flags.gate)
      throw usage("--gate is required", "with no served gate, a root signs a token with trustchain delegate");
    const old = flags.token === undefined ? undefined : await readToken(flags.token);
    const wanted = old ? renewalOf(old) : await wantedIn(flags);
    const signer = await signerOf(flags, old?.leaf.delegate);
    if (old && signer.did !== old.leaf.delegate)
      throw usage("only a token's holder can ask to renew it", "leave out --key");
    const output = flags.output ?? (flags.token && !isInline(flags.token) ? flags.token : undefined);
    const connection = await connectionOf({ ...flags, key: flags.key ?? { text: signer.did } });
    const { record, token } = await requestToken(connection, signer, wanted, {
      held: idIn(output) ?? old?.leaf.id,
      patience: flags.wait ? { onOutage: ({ message }) => out.warn(`${message}; still waiting`) } : undefined,
      onWaiting({ record, deniedBefore }) {
        if (deniedBefore !== undefined)
          out.warn(`a root denied the last such request${deniedBefore && `: ${clip(deniedBefore)}`}`);
        if (flags.wait)
          out.note(`the request waits in record ${record}, for a root to run: trustchain approve --pending`);
      },
    }).catch((error: unknown) => {
      if (!(error instanceof Refusal) || error.details.topic !== "may_not_ask") throw error;
      const hint = `have this line added to the keys of the gate's trust file: ${trustLine(out.who.of(signer.did) ?? "agent", signer)}`;
      throw withHint(error, hint);
    });
    if (!token) {
      const hint = "a root answers with trustchain approve --pending; then run this again, or add --wait";
      return out.fail(
        new Refusal("approval_required", `the request waits in record ${record}`, { hint, topic: "on_record" }),
        { record },
      );
    }
    const { line, compact } = written(token.leaf.token, flags);
    await deliver(output, out, line);
    const { id, issuer } = token.leaf;
    out.result({
      record,
      token_id: id,
      issuer_did: issuer,
      rights: rightsJson(token),
      token: token.leaf.token,
      compact,
    });
    out.note(
      `${out.who.short(issuer)} gave token ${id.slice(0, 12)}, which allows:`,
      ...rightsLines(token).map(out.who.within),
    );
    return 0;
  },
});
