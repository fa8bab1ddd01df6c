/** From nothing to a guarded agent, or from a stale guard to a current one. */

import type { Caveat } from "../core/caveats/index.js";
import { rightsOf } from "../core/token/rights.js";
import { openToken } from "../core/verify/authenticate.js";
import { termWarnings } from "../keys/trust-file.js";
import { warningsFor } from "../oversight/token-warnings.js";
import { type Plan, remember } from "./change.js";
import type { Destination } from "./destination.js";
import { type Draft, draftFor } from "./draft.js";
import { gitWarning } from "./git-exclude.js";
import { moveCommand, NO_SANDBOX } from "./grant.js";
import { askGate } from "./hook-gate.js";
import { type HookLine, withFlags } from "./hook-line.js";
import { changesFor } from "./install-changes.js";
import { keepTrackOf } from "./issued.js";
import type { InstallOptions } from "./options.js";
import { initCommand, type Project, runCommand, textIfAny } from "./project.js";
import { askForToken } from "./request.js";
import { type Gains, strangersGains } from "./stranger.js";
import { hooksTurnedOff } from "./switches.js";
import { outdated, unreadProject } from "./token.js";
import { sandboxWarnings } from "./warnings.js";

export interface Installation extends Plan {
  /** What will be signed. Undefined if the token is kept. */
  readonly caveats: readonly Caveat[] | undefined;
  /** What a grant that came with the checkout gives. No change may be made until a person has agreed to just that. */
  readonly gains: Gains | undefined;
  /** The flags on the hook's line that are the user's own. */
  readonly keptFlags: readonly string[];
  /** What the user should know before they agree. */
  readonly notes: readonly string[];
  /** What is left to the user. The last says how to start the agent, or how to give it a sandbox. */
  readonly steps: readonly string[];
  /**
   * If no key here signs the token: asks the gate, once the changes are made. It gives what is left for people to do, or
   * nothing once it has saved the token.
   */
  readonly request: (() => Promise<string[]>) | undefined;
  /** What stands in the way of the guard, once the changes are made. */
  warnings(): Promise<string[]>;
}

const OWN_FLAGS = /^--(?:token|grant|root|timeout)(?:=|$)/;

function keptFlagsOf(old: HookLine | undefined, { gate, flags }: Destination): string[] {
  const replaced = gate ? Object.fromEntries(Object.keys(flags).map((flag) => [flag, null])) : {};
  return (old ? withFlags(old, replaced).flags : []).filter(
    (word, at, all) => !OWN_FLAGS.test(word) && !/^--(?:token|grant|root|timeout)$/.test(all[at - 1] ?? ""),
  );
}

function notesOn({ project, installed, old, behind }: Draft): string[] {
  const notes: string[] = [];
  if (installed && !old)
    notes.push("The hook in the settings was not set up on this machine, so its flags are dropped.");
  if (behind.length > 0)
    notes.push(
      `This shell has ${behind.join(" and ")} entries that the token lacks. To add them: ${initCommand(project)} --rescan`,
    );
  return notes;
}

function stepsAfter({ project, hasSandbox }: Draft): string[] {
  const check = "Check the set-up with: trustchain doctor";
  if (hasSandbox) return [check, `Start the agent with: ${runCommand(project)}`];
  return [project.agent.setup.step, check, `Note that ${NO_SANDBOX}. To give it one: ${moveCommand(project)}`];
}

async function hookWarnings({ project, old, hasSandbox, grant }: Draft): Promise<string[]> {
  const observes = old?.flags.includes("--observe") ? ["the hook only observes, and lets refused calls run"] : [];
  const ofSandbox = hasSandbox ? await sandboxWarnings(project, grant.grant.entries) : [];
  return [hooksTurnedOff(project) ?? [], (await gitWarning(project)) ?? [], observes, ofSandbox].flat();
}

/** What holds until a root elsewhere has signed the token. */
async function requestWarnings({ project, signing, issued, grant, trust, stays }: Draft): Promise<string[]> {
  if (!signing.isKnown) return ["the hook blocks every call until it has that token"];
  const isOutdated = (await outdated(issued, grant, trust)).some(({ chain }) => chain.leaf.id === stays);
  return isOutdated ? [`the old rights apply until then; to end them now, run: ${initCommand(project)} --undo`] : [];
}

async function tokenWarnings({ project, options, destination, trust }: Draft): Promise<string[]> {
  const chain = openToken(textIfAny(project.tokenFile) ?? "");
  const atGate = await askGate(destination, options, (gate) => gate.warningsFor(chain));
  return [
    unreadProject(project, chain) ?? [],
    atGate ?? [],
    termWarnings(trust, chain.root, Date.now(), rightsOf(chain).expiresAt),
    warningsFor(chain, {}),
  ].flat();
}

export async function planInstall(project: Project, options: InstallOptions): Promise<Installation> {
  const draft = await draftFor(project, options);
  const { isKept, signer } = draft.signing;
  const needsRequest = !isKept && !signer;
  return {
    changes: await changesFor(draft),
    prepare() {
      keepTrackOf(project, draft.issued);
      remember(project, "accepted", draft.text);
    },
    gains: await strangersGains(draft),
    caveats: isKept ? undefined : draft.caveats,
    request: needsRequest ? () => askForToken(draft) : undefined,
    notes: notesOn(draft),
    steps: stepsAfter(draft),
    keptFlags: keptFlagsOf(draft.old, draft.destination),
    async warnings() {
      const ofHook = await hookWarnings(draft);
      const ofToken = await (needsRequest ? requestWarnings(draft) : tokenWarnings(draft));
      return [...ofHook, ...ofToken];
    },
  };
}
