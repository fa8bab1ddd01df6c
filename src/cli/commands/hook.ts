import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { formatDuration, Refusal, toRefusal, usage } from "../../core/index.js";
import { explainToModel, type Refused } from "../../gate/index.js";
import { grantFrom, readGrantFile } from "../../grants/index.js";
import {
  AGENTS,
  type Agent,
  approvalFor,
  type Holder,
  type HookEvent,
  type HookTimes,
  type HookVerdict,
  handleEvent,
  hookTimes,
  type OffLimits,
  readEvent,
  type SubGrant,
} from "../../guards/hooks/index.js";
import { type KeyReference, keyFileOf } from "../../keys/index.js";
import { homeFolders, hookFolder, nameOf, readText, shellWord } from "../../system/index.js";
import { trustPath } from "../config/trust.js";
import { heldToken } from "../flags/held-token.js";
import { findIdentity } from "../flags/keys.js";
import { SIGNER_FLAGS, signerOf } from "../flags/signer.js";
import { DURATION, FILE } from "../flags/values.js";
import { OBSERVE_FLAG, type OpenGate, VERIFIER_FLAGS, withGate } from "../flags/verifier.js";
import { type Command, defineCommand } from "../framework/command.js";
import { type Given, one, toggle } from "../framework/flag.js";
import { withHints } from "../io/hints.js";
import { jsonLine, type Output } from "../io/output.js";
import { withoutSecrets } from "../io/terminal.js";

/** Coding agents run the tool unless a hook exits with this status and says why on stderr. */
const BLOCK = 2;

const FLAGS = {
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

type HookFlags = Given<typeof FLAGS> & { config?: string };

/** Every file that the flags name is part of the guard. */
function offLimitsOf(flags: HookFlags, ledger: OpenGate["where"]): OffLimits {
  const { TRUSTCHAIN_TOKEN: handed, TRUSTCHAIN_KEY: handedKey, TRUSTCHAIN_CONFIG: config } = process.env;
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

async function subGrantOf(path: string): Promise<SubGrant> {
  const file = await readGrantFile(path);
  return {
    id: JSON.stringify([file.grant, file.ttl, file.quorum]),
    grantAt: (now) => grantFrom(file, now, findIdentity),
  };
}

async function decideEvent(
  agent: Agent,
  event: HookEvent,
  flags: HookFlags,
  times: HookTimes & { waitUntil: number },
  out: Output,
): Promise<HookVerdict> {
  const holder = async (): Promise<Holder> => {
    const { chain, key } = await heldToken(flags.token, flags.key);
    return { chain, signer: await signerOf({ ...flags, key }, chain.leaf.delegate) };
  };
  // The agent could write the missing file, and the user might then sign it.
  if (flags.grant && event.phase === "before" && !existsSync(flags.grant))
    throw usage(
      `the grant file ${flags.grant} is missing`,
      `put it back, correct --grant, or get a starter grant with: trustchain init ${agent.name}`,
    );
  const sub = flags.sub && event.subagent && event.phase === "before" ? await subGrantOf(flags.sub) : undefined;
  const decide = async ({ gate, where, answered }: OpenGate): Promise<HookVerdict> =>
    handleEvent(event, {
      agent,
      holder,
      sub,
      gate,
      audience: flags.audience,
      observe: flags.observe,
      offLimits: offLimitsOf(flags, where),
      looking: times.looking,
      folder: hookFolder(),
      answered: flags.wait ? (records) => answered(records, times.waitUntil) : undefined,
      warn: out.warn,
    });
  return withGate(flags, decide, Math.round(times.work / 2));
}

/** What the user can do about a refusal, where the hook knows better than the usual hints. */
function remedy(agent: Agent, { code }: Refusal, flags: HookFlags, event: HookEvent | undefined): string | undefined {
  const signing = flags.grant
    ? `trustchain init ${agent.name}`
    : `trustchain delegate --grant FILE --key ROOT --to KEY -o ${shellWord(nameOf(flags.token ?? "TOKEN"))}`;
  if (code === "expired") return `renew it with: ${signing}`;
  // A helper or a sub-agent may have been stopped by its own, narrower grant.
  const isNarrowed = process.env.TRUSTCHAIN_TOKEN || (flags.sub && event?.subagent);
  return flags.grant && !isNarrowed && (code === "action_not_allowed" || code === "argument_not_allowed")
    ? `to allow it, edit ${shellWord(flags.grant)} and run: ${signing}`
    : undefined;
}

function explanation(agent: Agent, { error, record }: Refused, flags: HookFlags, event?: HookEvent): string {
  const hint = remedy(agent, error, flags, event);
  const refusal = hint ? new Refusal(error.code, error.message, { ...error.details, hint }) : withHints(error);
  return withoutSecrets(explainToModel(refusal, record));
}

function hookFor(agent: Agent): Command {
  return defineCommand({
    name: `hook ${agent.name}`,
    summary: `Gate one use of a tool by ${agent.name}`,
    details:
      "It reads one event on stdin, signs the call with the holder's key, and sends it through the gate. The event after the tool records the outcome. trustchain init sets it up.",
    flags: FLAGS,
    examples: [{ does: "as the agent's settings run it", line: `hook ${agent.name} --token coder.token --root root` }],
    exits: { 0: "the call is allowed, and on record", [BLOCK]: "the call is blocked, whatever the cause" },
    failsWith: BLOCK,
    async run(flags: HookFlags, _operands, out) {
      if (out.json) throw usage("a hook takes no --json: its stdout belongs to the agent");
      const approval = flags.autoApprove ? approvalFor(agent) : undefined;
      const { work, looking, wait } = hookTimes(flags.timeout ?? agent.timeout, flags.wait);
      const times = { work, looking, wait, waitUntil: Date.now() + wait };
      let event: HookEvent | undefined;
      const block = (refused: Refused): number => {
        const isAfter = event !== undefined && event.phase !== "before";
        out.say(
          ...(isAfter
            ? [`trustchain: the tool ran, but ${withoutSecrets(refused.error.message)}. Tell the user.`]
            : explanation(agent, refused, flags, event).split("\n")),
        );
        return BLOCK;
      };
      const late = new Refusal("timed_out", `the hook could not decide within ${formatDuration(work + wait)}`);
      const deadline = setTimeout(() => process.exit(block({ ok: false, error: late })), work + wait);
      try {
        event = readEvent(await readText("-"), agent);
        const verdict = await decideEvent(agent, event, flags, times, out);
        if (!verdict.ok) return block(verdict);
        for (const { message } of verdict.observed) out.warn(`observing, not enforcing: ${message}`);
        if (approval && event.phase === "before" && verdict.observed.length === 0) out.write(jsonLine(approval));
        return 0;
      } catch (error) {
        return block({ ok: false, error: toRefusal(error) });
      } finally {
        clearTimeout(deadline);
      }
    },
  });
}

const hook = defineCommand({
  name: "hook",
  summary: "Put a coding agent's own tools behind a token",
  flags: {},
  examples: [{ does: "guard Claude Code", line: "hook claude-code --token coder.token --root root" }],
  exits: { 0: "done" },
});

export const HOOK_COMMANDS: readonly Command[] = [hook, ...AGENTS.map(hookFor)];
