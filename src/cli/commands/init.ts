import { relative } from "node:path";
import { type Caveat, caveatLines, usage } from "../../core/index.js";
import { loadIdentity } from "../../keys/index.js";
import { type Change, findProject, type Installation, type Project, planInstall, planUndo } from "../../setup/index.js";
import { trustPath } from "../config/trust.js";
import { GATE_FLAGS } from "../flags/gate.js";
import { unlockedBy } from "../flags/keys.js";
import { RECORDER_FLAGS } from "../flags/ledger.js";
import { AGENT_NAMES, agentNamed, setupOptions } from "../flags/setup.js";
import { SIGNER_FLAGS, signerOf } from "../flags/signer.js";
import { DURATION, FILE } from "../flags/values.js";
import { defineCommand, excludes } from "../framework/command.js";
import { type Given, one, toggle } from "../framework/flag.js";
import type { Output } from "../io/output.js";
import { newPassphrase } from "../io/passphrase.js";
import { cancelled, confirm } from "../io/prompts.js";
import { isInteractive } from "../io/terminal.js";

const FLAGS = {
  key: {
    ...SIGNER_FLAGS.key,
    help: 'the root\'s secret key (default: "root" in the home, made if need be, except with --gate)',
  },
  sandbox: toggle("move a set-up that has no sandbox into one, as a new set-up is"),
  noSandbox: toggle("for a machine on which the sandbox cannot start: the starter asks about every command"),
  rescan: toggle("look again for this machine's toolchains, model, remotes and registries"),
  wait: one(DURATION, "hold a call that needs a human this long for their answer"),
  sub: one(FILE, "have the hook give sub-agents this narrower grant file"),
  yes: toggle("do not ask first", "y"),
  acceptGrant: toggle("agree to what a grant from the checkout gives beyond the starter; --yes does not"),
  dryRun: toggle("show what would change, and change nothing"),
  undo: toggle("take the hook out, revoke the token, and remove the files that only init made"),
  ...RECORDER_FLAGS,
  ...GATE_FLAGS,
};

function planFor(project: Project, flags: Given<typeof FLAGS>): Promise<Installation> {
  excludes(flags, "sandbox", "noSandbox");
  return planInstall(project, {
    ...flags,
    sandbox: flags.noSandbox ? false : flags.sandbox || undefined,
    ...setupOptions(flags),
    trust: trustPath(),
    publicKeyOf: async (key) => (await loadIdentity(key, unlockedBy(flags.passphraseFile))).publicKey,
    signerOf: (key) => signerOf({ ...flags, key }),
    newPassphrase: () => newPassphrase(flags.passphraseFile, !flags.yes),
  });
}

function changeLines({ folder }: Project, changes: readonly Change[]): string[] {
  const shown = (path: string): string => (path.startsWith(`${folder}/`) ? relative(folder, path) : path);
  return changes.map(({ verb, path, what }) => `  ${verb} ${shown(path)}: ${what}`);
}

/** The entries already name each action, so the token's two other lists of them are left to `--json` and `inspect`. */
function shortened(caveats: readonly Caveat[]): string[] {
  const unlisted = (caveat: Caveat): Caveat =>
    caveat.type === "scope_decay" ? { ...caveat, value: { ...caveat.value, classes: {} } } : caveat;
  const shown = caveats.filter(({ type }) => type !== "action_scope").map(unlisted);
  return shown.flatMap(caveatLines).map((line) => `  ${line}`);
}

async function agreeToGains({ agent }: Project, flags: Given<typeof FLAGS>): Promise<void> {
  if (flags.acceptGrant) return;
  if (flags.yes || !isInteractive())
    throw usage(
      "nobody has agreed to what this checkout's grant gives, so nothing was changed",
      `read the lines above, and add --accept-grant if you agree; or move ${agent.name}.yaml aside to get the starter`,
    );
  if (!(await confirm("Give the agent these rights too?"))) throw cancelled();
}

/** With the new token in place, any that had other rights can be revoked. */
async function afterCollecting(project: Project, flags: Given<typeof FLAGS>, out: Output): Promise<Installation> {
  const plan = await planFor(project, flags);
  plan.prepare();
  for (const change of plan.changes) await change.apply();
  out.note(
    `A root has signed the token, and it is saved as ${relative(project.folder, project.tokenFile)}.`,
    ...changeLines(project, plan.changes),
  );
  return { ...plan, warnings: plan.request ? async () => [] : plan.warnings };
}

export const init = defineCommand({
  name: "init",
  summary: "Guard a coding agent in this project, or renew its token",
  details:
    "It makes the keys, writes a starter grant, signs the token and adds the hook to the agent's settings. The agent then works only inside trustchain run. It shows the rights and the changes first, and on a terminal it asks. Run it again to renew the token, or to sign a grant that you have edited, which revokes the old token. With a served gate and no key of a root, it asks the gate's roots for the token, and the next run collects it.",
  operands: [{ syntax: "<agent>", help: AGENT_NAMES.join(", "), completes: AGENT_NAMES }],
  flags: FLAGS,
  examples: [
    { does: "guard Claude Code", line: "init claude-code" },
    { does: "see what it would change for Codex", line: "init codex --dry-run" },
    { does: "use a team's gate", line: "init claude-code --gate https://gate.example --gate-key gate.pub" },
    { does: "take the guard out again", line: "init claude-code --undo" },
  ],
  exits: { 0: "done, or there was nothing to change", 3: "a root of the gate has yet to sign the token" },
  async run(flags, [name = ""], out) {
    const project = findProject(process.cwd(), agentNamed(name));
    const plan = flags.undo ? undefined : await planFor(project, flags);
    const { changes, prepare } = plan ?? (await planUndo(project, setupOptions(flags)));
    const rights = plan?.caveats?.flatMap(caveatLines);
    if (rights) out.note(`The token will give ${name}:`, ...shortened(plan?.caveats ?? []), "");
    if (plan?.keptFlags.length) out.note(`The hook keeps these flags from its line: ${plan.keptFlags.join(" ")}`, "");
    if (plan?.notes.length) out.note(...plan.notes, "");
    if (changes.length === 0 && !plan?.request) out.note(`There is nothing to change in ${project.folder}.`);
    if (changes.length > 0) out.note(`Changes in ${project.folder}:`, ...changeLines(project, changes), "");
    const gains = plan?.gains;
    if (gains) {
      const heading = `${relative(project.folder, project.grantFile)} came with the checkout, and may give more than ${gains.over}:`;
      out.note(heading, ...gains.lines.map((line) => `  ${line}`), "");
    }
    if (!flags.dryRun) {
      if (gains) await agreeToGains(project, flags);
      if (changes.length > 0 && !flags.yes && isInteractive() && !(await confirm("Go ahead?"))) throw cancelled();
      prepare();
      for (const change of changes) await change.apply();
    }
    const isGuarded = plan && !flags.dryRun;
    const request = (isGuarded && (await plan.request?.())) || [];
    const isCollected = isGuarded && plan.request && request.length === 0;
    const last = isCollected ? await afterCollecting(project, flags, out) : plan;
    const warnings = (isGuarded && (await last?.warnings())) || [];
    const steps = isGuarded ? [...request, ...plan.steps] : [];
    out.result({
      ok: request.length === 0,
      agent: name,
      project: project.folder,
      applied: !flags.dryRun,
      changes: changes.map(({ verb, path }) => ({ verb, path })),
      rights: rights ?? null,
      gains: gains?.lines ?? [],
      notes: plan?.notes ?? [],
      warnings,
      steps,
    });
    if (flags.dryRun && plan?.request) out.note("A root of the gate will have to sign the token.");
    if (changes.length > 0 && request.length === 0)
      out.note(flags.dryRun ? "This was a dry run, so nothing was changed." : "Done.");
    for (const warning of warnings) out.warn(warning);
    out.note(...steps);
    return request.length > 0 ? 3 : 0;
  },
});
