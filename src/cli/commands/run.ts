import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { isatty } from "node:tty";
import { type Chain, openToken, usage, within } from "../../core/index.js";
import type { GateHandle } from "../../gate/handle/index.js";
import { AGENTS, approvalFor } from "../../guards/hooks/index.js";
import { ActivityWatch, dryRun, type RunOptions, requestRules, runSandboxed } from "../../guards/sandbox/index.js";
import { type SavedRun, savedRun } from "../../setup/index.js";
import { endLike, isInline, keysFolder, nameOf, watched } from "../../system/index.js";
import { heldToken, wasHandedToken } from "../flags/held-token.js";
import { INSTALLATION } from "../flags/program.js";
import { renewalHint, watchNearEnd } from "../flags/renewal.js";
import { runLogCommand } from "../flags/run-log.js";
import { SIGNER_FLAGS, signerOf } from "../flags/signer.js";
import { DURATION, FILE, text } from "../flags/values.js";
import { OBSERVE_FLAG, VERIFIER_FLAGS, withWholeGate } from "../flags/verifier.js";
import { defineCommand } from "../framework/command.js";
import { type Given, many, one, setting, toggle } from "../framework/flag.js";
import { RunAsker } from "../io/ask-in-run.js";
import { withHint } from "../io/hints.js";
import type { Output } from "../io/output.js";
import { boundaryLines } from "../views/boundary.js";
import { receiptLines, receiptOf } from "../views/recorded.js";
import { endOfRunLines } from "../views/runs.js";
import { HOOK_FLAGS, offLimitsOf } from "./hook/flags.js";
import { hookAnswerer } from "./hook/in-run.js";

const NOT_STARTED = 125;
const STOPPED = 137;

/** How long a call waits for a human who is at the terminal. */
const AT_A_TERMINAL = 5 * 60_000;

const FLAGS = {
  token: one(FILE, "the token to make the sandbox from (default: the one that init set up here)"),
  key: SIGNER_FLAGS.key,
  env: many<string>(text("name"), "pass this variable in, as NAME or NAME=VALUE"),
  credential: setting(
    many<string>(text("name=hosts"), "give the program a placeholder in $NAME, and these hosts its real value"),
  ),
  wait: one(
    DURATION,
    "hold a call or a request this long for a human's answer (default: 5m on a terminal, else not at all)",
  ),
  dryRun: toggle("print the boundary, and start nothing"),
  sub: HOOK_FLAGS.sub,
  timeout: HOOK_FLAGS.timeout,
  autoApprove: HOOK_FLAGS.autoApprove,
  ...OBSERVE_FLAG,
  ...VERIFIER_FLAGS,
};

type RunFlags = Given<typeof FLAGS>;

/** A flag that is typed sets aside the saved ones that name another place for the same thing. */
const REPLACES: Readonly<Record<string, readonly string[]>> = {
  gate: ["ledger", "recorder", "kernel", "gateKey"],
  ledger: ["gate", "gateKey"],
  trust: ["root"],
};

async function optionsOf(
  flags: RunFlags,
  command: string[],
  saved: SavedRun | undefined,
  gate: GateHandle,
  out: Output,
): Promise<RunOptions> {
  const { path, chain, key } = await heldToken(flags.token, flags.key);
  const isFile = path !== "-" && !isInline(path) && statSync(path).isFile();
  const agent = AGENTS.find(({ sandbox }) => sandbox.program === basename(command[0] ?? "")) ?? saved?.agent;
  if (flags.autoApprove && agent) approvalFor(agent);
  const offLimits = offLimitsOf(flags, gate.ledger);
  return {
    gate,
    clerk: gate,
    standing: gate.standing,
    command,
    project: saved?.folder,
    agent,
    provisions: saved?.provisions,
    secret: [...offLimits.secret, keysFolder()],
    fixed: [...offLimits.fixed, ...(saved?.fixed ?? [])],
    installation: INSTALLATION,
    env: flags.env,
    credentials: flags.credential,
    signer: await signerOf({ ...flags, key }, chain.leaf.delegate),
    token: isFile ? watched(resolve(path), (content) => within(nameOf(path), () => openToken(content))) : () => chain,
    audience: flags.audience,
    observe: flags.observe,
    wait: flags.wait ?? (isatty(0) && isatty(2) ? AT_A_TERMINAL : 0),
    asker: (converse, running) =>
      new RunAsker({ converse, running, gate, flags, out, project: saved?.folder ?? process.cwd() }),
    hooks: (running) => hookAnswerer(running, gate.ledger, { ...flags, grant: saved?.grant }, saved?.fixed),
    stdout: out.json ? process.stderr : process.stdout,
    warn: out.warn,
  };
}

const renewal = (flags: RunFlags, chain: Chain): string =>
  saved?.agent ? `renew it with: trustchain init ${saved.agent.name}` : renewalHint(flags, chain);

async function start(options: RunOptions, flags: RunFlags, gate: GateHandle, out: Output): Promise<number> {
  const { ledger } = gate;
  const logCommand = await runLogCommand(flags, gate, options.token().root);
  const watch = new ActivityWatch();
  watchNearEnd(options.token, (chain) => renewal(flags, chain), out.warn);
  const guarded = await runSandboxed({ ...options, gate: watch.around(options.gate) });
  if (!guarded.ok) {
    const receipt = guarded.record === undefined ? undefined : receiptOf(ledger, guarded.record);
    const { error } = guarded;
    out.fail(error.code === "expired" ? withHint(error, renewal(flags, options.token())) : error, { ...receipt });
    out.note(...receiptLines(receipt));
    return NOT_STARTED;
  }
  const { record, outcomeRecord, value: ran } = guarded;
  for (const finding of ran.findings) out.warn(finding);
  const status = ran.stop ? STOPPED : ran.status;
  const result = {
    ...receiptOf(ledger, record),
    run: ran.id,
    outcome_record: outcomeRecord,
    exit_status: status,
    findings: ran.findings,
    ...watch.activity,
  };
  out.note(...endOfRunLines(ran.id, watch.activity, logCommand(ran.id)));
  if (ran.stop) {
    out.fail(ran.stop, result, "the run was stopped");
    return status;
  }
  out.result(result);
  endLike(ran);
  return status;
}

let saved: SavedRun | undefined;

export const run = defineCommand({
  name: "run",
  summary: "Run an agent or any program in a sandbox that is made from its token",
  details:
    "The program can read and write what the token allows, and the files that it denies are not there. Each request to the network is a fetch call at the gate. In a project that init set up, it needs no flag. It works on Linux, with bubblewrap and socat.",
  operands: [{ syntax: "[command...]", help: "the program and its arguments", completes: "file" }],
  endsAtOperand: true,
  flags: FLAGS,
  examples: [
    { does: "start Claude Code in a project that init set up", line: "run claude" },
    { does: "run the tests within the same boundary", line: "run -- make test" },
    { does: "see what a token would let a program touch", line: "run --token coder.token --root root --dry-run" },
    {
      does: "lend a secret that the program never sees",
      line: "run --credential NPM_TOKEN=npm.example.com -- npm publish",
    },
  ],
  exits: {
    [NOT_STARTED]: "the command was not started, whatever the cause",
    [STOPPED]: "the run ended the command, as when its token is revoked",
    any: "otherwise, the command's own",
  },
  failsWith: NOT_STARTED,
  savedFlags(typed, [program = ""]) {
    saved = typed.has("token") ? undefined : savedRun(process.cwd(), program);
    const replaced = [...typed.keys()].flatMap((name) => REPLACES[name] ?? []);
    return new Map([...(saved?.flags ?? [])].filter(([name]) => !replaced.includes(name)));
  },
  async run(flags, command, out) {
    if (process.env.TRUSTCHAIN_RUN) throw usage("this is inside a run already, and a sandbox cannot start another");
    if (command.length === 0 && !flags.dryRun) throw usage("name a program to run", "as in: trustchain run claude");
    if (!flags.token && !wasHandedToken())
      throw usage(
        "no sandbox is set up here",
        "run trustchain init claude-code (or codex, or gemini) in the project, or give --token and --root",
      );
    return withWholeGate(flags, async (gate) => {
      const options = await optionsOf(flags, command, saved, gate, out);
      if (!flags.dryRun) return start(options, flags, gate, out);
      const { boundary, notes } = await dryRun(options);
      const requests = requestRules(options.token());
      out.result({ ...boundary, requests, notes }, () => boundaryLines(boundary, requests));
      if (!out.json) for (const note of notes) out.warn(note);
      return 0;
    });
  },
});
