/** From nothing to a guarded agent, or from a stale guard to a current one. */

import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { approvalFor } from "../agents/agent.js";
import { parseDuration } from "../core/base/time.js";
import { usage } from "../core/base/usage.js";
import type { Caveat } from "../core/caveats/index.js";
import { fingerprint, writeJson } from "../core/json/write.js";
import { delegate } from "../core/mint/mint.js";
import { rightsOf } from "../core/token/rights.js";
import { openToken } from "../core/verify/authenticate.js";
import { grantFrom, readGrantFile } from "../grants/file.js";
import { createKey } from "../keys/create.js";
import { loadIdentity } from "../keys/find.js";
import { pathsOf } from "../keys/store.js";
import { termWarnings, watchTrust } from "../keys/trust-file.js";
import { ledgerWarningsFor, warningsFor } from "../oversight/token-warnings.js";
import { readBytes } from "../system/files.js";
import { notesOn } from "./agent-notes.js";
import { type Change, ignoring, type Plan, remember, saveText, writing } from "./change.js";
import { type Destination, destinationOf } from "./destination.js";
import { excluding, gitWarning } from "./git-exclude.js";
import { chooseGrant, moveCommand, NO_SANDBOX } from "./grant.js";
import { flagTexts, flagValue, type HookLine, startFor, timeoutOf, withFlags, writeHookLine } from "./hook-line.js";
import { callsGoTo, keepTrackOf, revoking, stillLive, tokensOf } from "./issued.js";
import type { InstallOptions } from "./options.js";
import { initCommand, type Project, runCommand, textIfAny } from "./project.js";
import { type SavedSetup, savedFile, savedSetup, saveSetup } from "./saved.js";
import { recordAt, requestFor } from "./served.js";
import { installedHook, readAgentSettings, shortfall, withHook } from "./settings.js";
import { checkSettingsPlace, checkUnshared, isLink } from "./settings-place.js";
import { hasKey, ROOT, signingFor } from "./signing.js";
import { stablePath } from "./stable-path.js";
import { hooksTurnedOff } from "./switches.js";
import { caveatsFrom, outdated, unreadProject } from "./token.js";
import { sandboxWarnings } from "./warnings.js";

export interface Installation extends Plan {
  /** What will be signed. Undefined if the token is kept. */
  readonly caveats: readonly Caveat[] | undefined;
  /** The flags on the hook's line that are the user's own. */
  readonly keptFlags: readonly string[];
  /** What the user should know before they agree. */
  readonly notes: readonly string[];
  /** What is left to the user. The last says how to start the agent, or how to give it a sandbox. */
  readonly steps: readonly string[];
  /** What a root must do elsewhere, if no key here signs the token. It is known once the changes are made. */
  readonly request: (() => Promise<string[]>) | undefined;
  /** What stands in the way of the guard, once the changes are made. */
  warnings(): Promise<string[]>;
}

function checkPlace({ folder, tokenFile, requestFile }: Project): void {
  if (folder === dirname(folder) || folder === resolve(homedir()))
    throw usage(`${folder} is not a project`, "run this in the project's own folder");
  const link = [dirname(tokenFile), tokenFile, requestFile].find(isLink);
  if (link) throw usage(`${link} is a symbolic link, so the token would be written somewhere else`, "remove it");
}

async function checkSubGrant({ agent }: Project, path: string): Promise<void> {
  if (!notesOn(agent).namesSubAgents)
    throw usage(`${agent.name} does not tell a hook which calls are a sub-agent's, so --sub would limit nothing`);
  const file = await readGrantFile(path);
  if (file.machine.length > 0) await grantFrom(file, Date.now());
}

/** The time that the agent must give the hook beyond its wait for a human. */
const BESIDES_WAITING = 30_000;

/** How long a run on a terminal holds a call, unless it is told otherwise. */
const RUN_WAIT = 300_000;

const OWN_FLAGS = /^--(?:token|grant|root|timeout)(?:=|$)/;

function keptFlagsOf(old: HookLine | undefined, { gate, flags }: Destination): string[] {
  const replaced = gate ? Object.fromEntries(Object.keys(flags).map((flag) => [flag, null])) : {};
  return (old ? withFlags(old, replaced).flags : []).filter(
    (word, at, all) => !OWN_FLAGS.test(word) && !/^--(?:token|grant|root|timeout)$/.test(all[at - 1] ?? ""),
  );
}

export async function planInstall(project: Project, options: InstallOptions): Promise<Installation> {
  const { agent, holder, grantFile, tokenFile, requestFile, settingsFile } = project;
  checkPlace(project);
  checkSettingsPlace(project);
  const settings = readAgentSettings(project);
  const installed = installedHook(settings.value, agent, agent.events.before)?.line;
  const shared = checkUnshared(project, installed);
  if (shared) throw shared;
  const { grant, starter, hasSandbox, machine, behind, settled } = await chooseGrant(project, options);
  // A run takes its options from the home, so none may get there from settings that came with a checkout.
  const isStranger = hasSandbox && !hasKey(holder);
  const old = isStranger ? undefined : installed;
  const wait = options.wait ?? parseDuration(flagValue(old, "--wait") ?? "") ?? (hasSandbox ? RUN_WAIT : 0);
  const timeout = Math.max(timeoutOf(old, agent), wait + BESIDES_WAITING);
  if (old?.flags.includes("--auto-approve")) approvalFor(agent);
  if (options.sub) await checkSubGrant(project, options.sub);
  const trustPath = options.trust ? resolve(options.trust) : flagValue(old, "--trust");
  const trust = trustPath === undefined ? undefined : await watchTrust(resolve(project.folder, trustPath))();
  const caveats = await caveatsFrom(grant, Date.now(), trust);
  const destination = await destinationOf(project, old, options, trust);
  const { gate } = destination;
  const signing = await signingFor(project, grant, destination, trust, options);
  const { isKnown, isKept, isNewRoot, isListed, rights, signer: root } = signing;
  let { rootKey } = signing;
  const [node = "", ...script] = options.program;
  const program = [stablePath(node, project.folder), ...script];

  const lineNow = (): HookLine => {
    const flags = {
      "--token": tokenFile,
      "--grant": grantFile,
      // A root that the trust file lists is trusted only for as long as the file says so. A gate has its own.
      "--root": isListed || (gate && !(trust && rootKey)) ? null : (rootKey ?? ""),
      "--trust": options.trust && trustPath,
      "--timeout": `${timeout / 1000}s`,
      "--wait": options.wait === undefined ? undefined : `${options.wait}ms`.replace(/000ms$/, "s"),
      "--sub": options.sub && resolve(options.sub),
      ...destination.flags,
    };
    return withFlags({ start: startFor(program, agent, hasSandbox), flags: old?.flags ?? [] }, flags);
  };
  const commandNow = (): string => writeHookLine(lineNow(), agent);
  const setupNow = (): SavedSetup => ({
    folder: project.folder,
    machine,
    ...(hasSandbox && { flags: { key: [pathsOf(holder).secret], ...flagTexts(lineNow(), project.folder) } }),
  });
  const saved = savedSetup(project);
  const settingsNow = (): string => withHook(settings.text, agent, commandNow(), timeout);
  // This refuses settings that cannot take the hook, before anything is changed.
  settingsNow();

  const to = callsGoTo(lineNow());
  const issued = await tokensOf(project, old ? [callsGoTo(old), to] : [to], options);
  // Until a root elsewhere has signed its successor, the token in the file is all that the agent has.
  const stays = root ? undefined : signing.held?.leaf.id;
  const givenUp = (await outdated(issued, grant, trust)).filter(({ chain }) => chain.leaf.id !== stays);

  const keyChange = (name: string, what: string, apply: () => Promise<unknown>): Change => ({
    verb: "create",
    path: pathsOf(name).secret,
    what,
    apply: async () => void (await apply()),
  });
  const request = isKept || root ? undefined : settled;
  const changes: (Change | false | undefined)[] = [
    isNewRoot &&
      keyChange(ROOT, "your key, which signs tokens and approvals", async () => {
        rootKey = (await createKey(ROOT, { passphrase: await options.newPassphrase() })).publicKey;
      }),
    !hasKey(holder) && keyChange(holder, "the agent's key for this project", () => createKey(holder)),
    starter !== undefined && {
      ...writing(grantFile, "a starter grant, for you to edit", starter),
      apply() {
        remember(project, "grant", starter);
        return saveText(grantFile, starter);
      },
    },
    ignoring(project, request !== undefined),
    request !== undefined &&
      request !== textIfAny(requestFile) &&
      writing(requestFile, "the grant with this machine's paths and parts, for a root to sign", request),
    !isKept &&
      root && {
        ...writing(tokenFile, `the token, signed with ${rights}`, ""),
        async apply() {
          const signer = await options.signerOf(root);
          const { did } = await loadIdentity(holder);
          const now = Date.now();
          const token = await delegate(signer, { to: did, caveats: await caveatsFrom(grant, now, trust), now });
          await (gate ? recordAt(gate, openToken(token)) : options.record(destination, openToken(token)));
          keepTrackOf(project, [{ chain: openToken(token), to }]);
          await saveText(tokenFile, `${writeJson(token)}\n`);
        },
      },
    await excluding(project),
    shortfall(settings.value, agent, commandNow(), timeout) !== undefined && {
      ...writing(settingsFile, "runs the hook before and after each tool", ""),
      apply() {
        if (textIfAny(settingsFile) !== settings.text) throw usage(`${settingsFile} has just changed`, "try again");
        const original = settings.text === undefined ? null : readBytes(settingsFile).toString("base64");
        if (!installed) remember(project, "settings", original);
        return saveText(settingsFile, settingsNow());
      },
    },
    (saved ? fingerprint(saved) !== fingerprint(setupNow()) : hasSandbox || Object.keys(machine).length > 0) && {
      ...writing(savedFile(project), "the options of trustchain run in this project", ""),
      apply: () => saveSetup(project, setupNow()),
    },
    // This comes last, so that a running agent finds the new token before the old one fails.
    ...revoking(project, await stillLive(project, givenUp, options), "the grant has changed", options),
  ];
  return {
    changes: changes.filter((change): change is Change => Boolean(change)),
    prepare: () => keepTrackOf(project, issued),
    caveats: isKept ? undefined : caveats,
    request: isKept || root ? undefined : () => requestFor(project, settled ? requestFile : grantFile),
    notes: [
      isStranger && installed
        ? "The hook in the settings was not set up on this machine, so its flags are dropped."
        : [],
      behind.length > 0
        ? `This shell has ${behind.join(" and ")} entries that the token lacks. To add them: ${initCommand(project)} --rescan`
        : [],
    ].flat(),
    steps: [
      ...(hasSandbox ? [] : [notesOn(agent).step]),
      "Check the set-up with: trustchain doctor",
      hasSandbox
        ? `Start the agent with: ${runCommand(project)}`
        : `Note that ${NO_SANDBOX}. To give it one: ${moveCommand(project)}`,
    ],
    keptFlags: keptFlagsOf(old, destination),
    async warnings() {
      const observes = old?.flags.includes("--observe") ? ["the hook only observes, and lets refused calls run"] : [];
      const ofSandbox = hasSandbox ? await sandboxWarnings(project, grant.grant.entries) : [];
      const ofHook = [hooksTurnedOff(project) ?? [], (await gitWarning(project)) ?? [], observes, ofSandbox].flat();
      if (!isKept && !root) {
        const isOutdated = (await outdated(issued, grant, trust)).some(({ chain }) => chain.leaf.id === stays);
        if (!isKnown) return [...ofHook, "the hook blocks every call until it has that token"];
        if (!isOutdated) return ofHook;
        return [...ofHook, `the old rights apply until then; to end them now, run: ${initCommand(project)} --undo`];
      }
      const chain = openToken(textIfAny(tokenFile) ?? "");
      const inLedger = gate
        ? []
        : await options.withLedger(destination.ledger, async (ledger) =>
            ledger ? ledgerWarningsFor(chain, ledger) : [],
          );
      return [
        ofHook,
        unreadProject(project, chain) ?? [],
        inLedger,
        termWarnings(trust, chain.root, Date.now(), rightsOf(chain).expiresAt),
        warningsFor(chain, {}),
      ].flat();
    },
  };
}
