/** From nothing to a guarded agent, or from a stale guard to a current one. */

import { lstatSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { approvalFor } from "../agents/agent.js";
import { Refusal } from "../core/base/refusal.js";
import { parseDuration } from "../core/base/time.js";
import { usage } from "../core/base/usage.js";
import type { Caveat } from "../core/caveats/index.js";
import { type AnySigner, didOf } from "../core/crypto/identity.js";
import { fingerprint, writeJson } from "../core/json/write.js";
import { delegate } from "../core/mint/mint.js";
import type { Chain } from "../core/token/chain.js";
import { rightsOf } from "../core/token/rights.js";
import { openToken } from "../core/verify/authenticate.js";
import { grantFrom, readGrantFile } from "../grants/file.js";
import { createKey } from "../keys/create.js";
import { type KeyReference, loadIdentity } from "../keys/find.js";
import { pathsOf, signingKeyOf } from "../keys/store.js";
import { termWarnings, watchTrust } from "../keys/trust-file.js";
import { trustedIdentity } from "../keys/trusted-names.js";
import type { Ledger } from "../ledger/ledger.js";
import { checkIsRoot } from "../oversight/known-roots.js";
import { ledgerWarningsFor, warningsFor } from "../oversight/token-warnings.js";
import { exists, readBytes } from "../system/files.js";
import { hooksTurnedOff, notesOn } from "./agent-notes.js";
import { type Change, IGNORED, ignoreFileOf, REQUESTS_IGNORED, remember, saveText, writing } from "./change.js";
import { type Destination, type DestinationOptions, destinationOf } from "./destination.js";
import { chooseGrant, type GrantOptions, moveCommand, NO_SANDBOX } from "./grant.js";
import { flagTexts, flagValue, type HookLine, startFor, timeoutOf, withFlags, writeHookLine } from "./hook-line.js";
import { initCommand, type Project, runCommand, textIfAny } from "./project.js";
import { type SavedSetup, savedFile, savedSetup, saveSetup } from "./saved.js";
import { knowsRootOf, recordAt, requestFor, whySpentAt } from "./served.js";
import { installedHook, readAgentSettings, settingsText, shortfall, withHook } from "./settings.js";
import { caveatsFrom, isMadeFrom, tokenAt, unreadProject, whySpent } from "./token.js";
import { sandboxWarnings } from "./warnings.js";

export interface InstallOptions extends DestinationOptions, GrantOptions {
  /** The absolute paths of Node and of trustchain's script. */
  readonly program: readonly string[];
  /** The key that signs, if one was named. */
  readonly key?: KeyReference;
  /** The hook's flags of these names. The line keeps the ones that it has if they are left out. */
  readonly wait?: number;
  readonly sub?: string;
  readonly trust?: string;
  /** The public key of a key that is there. */
  publicKeyOf(key: KeyReference): Promise<string | undefined>;
  signerOf(key: KeyReference): Promise<AnySigner>;
  /** The passphrase for a new root key, if it is to have one. */
  newPassphrase(): Promise<string | undefined>;
  /** Runs `work` with the ledger at this place, or with the home's if there is one. */
  withLedger<T>(place: string | undefined, work: (ledger: Ledger | undefined) => Promise<T>): Promise<T>;
  /** Records a token, where the hook has no gate. */
  record(to: Pick<Destination, "ledger" | "recorder">, chain: Chain): Promise<unknown>;
}

export interface Installation {
  readonly changes: readonly Change[];
  /** What will be signed. Undefined if the token is kept. */
  readonly caveats: readonly Caveat[] | undefined;
  /** The flags on the hook's line that are the user's own. */
  readonly keptFlags: readonly string[];
  /** What the user should know before they agree. */
  readonly notes: readonly string[];
  /** How to start the agent, or how to give it a sandbox. */
  readonly lastStep: string;
  /** What a root must do elsewhere, if no key here signs the token. It is known once the changes are made. */
  readonly request: (() => Promise<string[]>) | undefined;
  /** What stands in the way of the guard, once the changes are made. */
  warnings(): Promise<string[]>;
}

const ROOT = "root";
const hasKey = (name: string): boolean => Object.values(pathsOf(name)).some(exists);

function checkPlace({ folder, tokenFile, requestFile }: Project): void {
  if (folder === dirname(folder) || folder === resolve(homedir()))
    throw usage(`${folder} is not a project`, "run this in the project's own folder");
  const link = [dirname(tokenFile), tokenFile, requestFile].find((path) =>
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink(),
  );
  if (link) throw usage(`${link} is a symbolic link, so the token would be written somewhere else`, "remove it");
}

/** A token that this home's holder has is renewed by the root that signed it, and never quietly by another. */
function rootFor(held: Chain | undefined): KeyReference {
  const name = held ? signingKeyOf(held.root) : ROOT;
  if (name && (exists(pathsOf(name).secret) || !hasKey(name))) return { text: name };
  throw usage("the root's secret key is not in the home", "name it with --key");
}

/** A gate has its roots already, so none is made or guessed for it. */
function rootAtGate(known: Chain | undefined): KeyReference | undefined {
  const name = known && signingKeyOf(known.root);
  return name ? { text: name } : undefined;
}

/** A token is kept through the first half of its life, since approvals and helpers' tokens hang on it. */
async function isFresh(chain: Chain, { gate, ledger: place }: Destination, options: InstallOptions): Promise<boolean> {
  const { expiresAt = 0 } = rightsOf(chain);
  if (Date.now() >= (chain.leaf.issuedAt + expiresAt) / 2) return false;
  if (gate) return !(await whySpentAt(gate, chain));
  return options.withLedger(place, async (ledger) => ledger !== undefined && !(await whySpent(chain, ledger)));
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
  const settings = readAgentSettings(project);
  const { grant, starter, hasSandbox, machine, behind, settled } = await chooseGrant(project, options);
  const installed = installedHook(settings.value, agent, agent.events.before)?.line;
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
  const found = tokenAt(tokenFile);
  const held = !(found instanceof Refusal) && signingKeyOf(found.leaf.delegate) === holder ? found : undefined;
  const destination = await destinationOf(project, old, options, trust);
  const { gate } = destination;
  const known = held && (!gate || (await knowsRootOf(gate, held, holder))) ? held : undefined;
  const root = options.key ?? (gate ? rootAtGate(known) : rootFor(held));
  const trusted = root && trustedIdentity(trust, root);
  const isNewRoot = root && !options.key && !trusted && !hasKey(root.text);
  let rootKey = !root || isNewRoot ? undefined : (trusted?.publicKey ?? (await options.publicKeyOf(root)));
  const signing = trusted && rootKey ? { text: signingKeyOf(trusted.did) ?? rootKey } : root;
  const isListed = rootKey !== undefined && trust?.roots.includes(didOf(rootKey));
  if (trust && rootKey && isListed) checkIsRoot(didOf(rootKey), trust, "only a current root may sign the token");
  const isSame = held && (await isMadeFrom(held, grant, trust));
  const isSameRoot = !root || (rootKey !== undefined && held?.root === didOf(rootKey));
  const isKept = known && isSame && isSameRoot && (await isFresh(known, destination, options));

  const rights = !held
    ? "the rights above"
    : isSame
      ? "the same rights as before"
      : "the rights above, which DIFFER from the old token's";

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
    return withFlags({ start: startFor(options.program, agent, hasSandbox), flags: old?.flags ?? [] }, flags);
  };
  const commandNow = (): string => writeHookLine(lineNow(), agent);
  const setupNow = (): SavedSetup => ({
    folder: project.folder,
    machine,
    ...(hasSandbox && { flags: { key: [pathsOf(holder).secret], ...flagTexts(lineNow(), project.folder) } }),
  });
  const saved = savedSetup(project);
  const settingsNow = (): string => settingsText(withHook(settings.value, agent, commandNow(), timeout), settings.text);
  // This refuses settings that cannot take the hook, before anything is changed.
  settingsNow();

  const keyChange = (name: string, what: string, apply: () => Promise<unknown>): Change => ({
    verb: "create",
    path: pathsOf(name).secret,
    what,
    apply: async () => void (await apply()),
  });
  const request = isKept || signing ? undefined : settled;
  const ignored = textIfAny(ignoreFileOf(project));
  const unignored = [IGNORED, request ? REQUESTS_IGNORED : ""]
    .filter((text) => !ignored?.split(/\r?\n/).includes(text.trim().split("\n").at(-1) ?? ""))
    .join("");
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
    unignored !== "" &&
      writing(
        ignoreFileOf(project),
        "keeps the token out of git",
        (ignored ?? "").replace(/[^\n]$/, "$&\n") + unignored,
      ),
    request !== undefined &&
      request !== textIfAny(requestFile) &&
      writing(requestFile, "the grant with this machine's paths and parts, for a root to sign", request),
    !isKept &&
      signing && {
        ...writing(tokenFile, `the token, signed with ${rights}`, ""),
        async apply() {
          const [signer, { did: to }] = [await options.signerOf(signing), await loadIdentity(holder)];
          const now = Date.now();
          const token = await delegate(signer, { to, caveats: await caveatsFrom(grant, now, trust), now });
          await (gate ? recordAt(gate, openToken(token)) : options.record(destination, openToken(token)));
          await saveText(tokenFile, `${writeJson(token)}\n`);
        },
      },
    shortfall(settings.value, agent, commandNow(), timeout) !== undefined && {
      ...writing(settingsFile, "runs the hook before and after each tool", ""),
      apply() {
        if (textIfAny(settingsFile) !== settings.text) throw usage(`${settingsFile} has just changed`, "try again");
        if (!installed)
          remember(
            project,
            "settings",
            settings.text === undefined ? null : readBytes(settingsFile).toString("base64"),
          );
        return saveText(settingsFile, settingsNow());
      },
    },
    (saved ? fingerprint(saved) !== fingerprint(setupNow()) : hasSandbox || Object.keys(machine).length > 0) && {
      ...writing(savedFile(project), "the options of trustchain run in this project", ""),
      apply: () => saveSetup(project, setupNow()),
    },
  ];
  return {
    changes: changes.filter((change): change is Change => Boolean(change)),
    caveats: isKept ? undefined : caveats,
    request: isKept || signing ? undefined : () => requestFor(project, settled ? requestFile : grantFile),
    notes: [
      isStranger && installed
        ? "The hook in the settings was not set up on this machine, so its flags are dropped."
        : [],
      behind.length > 0
        ? `This shell has ${behind.join(" and ")} entries that the token lacks. To add them: ${initCommand(project)} --rescan`
        : [],
    ].flat(),
    lastStep: hasSandbox
      ? `Start the agent with: ${runCommand(project)}`
      : `Note that ${NO_SANDBOX}. To give it one: ${moveCommand(project)}`,
    keptFlags: keptFlagsOf(old, destination),
    async warnings() {
      const observes = old?.flags.includes("--observe") ? ["the hook only observes, and lets refused calls run"] : [];
      const ofSandbox = hasSandbox ? await sandboxWarnings(project, grant.grant.entries) : [];
      const ofHook = [hooksTurnedOff(project) ?? [], observes, ofSandbox].flat();
      if (!isKept && !signing)
        return known ? ofHook : [...ofHook, "the hook blocks every call until it has that token"];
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
