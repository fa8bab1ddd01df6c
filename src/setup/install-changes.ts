/** The keys and files that `init` writes, and the tokens that it revokes, in the order that keeps an agent working. */

import { usage } from "../core/base/usage.js";
import { fingerprint, writeJson } from "../core/json/write.js";
import { delegate } from "../core/mint/mint.js";
import { openToken } from "../core/verify/authenticate.js";
import { createKey } from "../keys/create.js";
import { loadIdentity } from "../keys/find.js";
import { pathsOf } from "../keys/store.js";
import { readBytes } from "../system/files.js";
import { type Change, ignoring, remember, saveText, writing } from "./change.js";
import type { Draft } from "./draft.js";
import { excluding } from "./git-exclude.js";
import { recordToken } from "./hook-gate.js";
import { flagTexts, type HookLine, writeHookLine } from "./hook-line.js";
import { callsGoTo, keepTrackOf, revoking, stillLive } from "./issued.js";
import { textIfAny } from "./project.js";
import { type SavedSetup, savedFile, savedSetup, saveSetup } from "./saved.js";
import { shortfall, withHook } from "./settings.js";
import { hasKey, ROOT } from "./signing.js";
import { caveatsFrom, outdated } from "./token.js";

function creatingKey(name: string, what: string, apply: () => Promise<unknown>): Change {
  return { verb: "create", path: pathsOf(name).secret, what, apply: async () => void (await apply()) };
}

function writingStarter({ project, starter }: Draft): Change | undefined {
  if (starter === undefined) return undefined;
  return {
    ...writing(project.grantFile, "a starter grant, for you to edit", starter),
    apply() {
      remember(project, "grant", starter);
      return saveText(project.grantFile, starter);
    },
  };
}

function signingToken(
  { project, options, grant, trust, destination, signing }: Draft,
  line: HookLine,
): Change | undefined {
  const { signer: root } = signing;
  if (signing.isKept || !root) return undefined;
  return {
    ...writing(project.tokenFile, `the token, signed with ${signing.rights}`, ""),
    async apply() {
      const signer = await options.signerOf(root);
      const { did } = await loadIdentity(project.holder);
      const now = Date.now();
      const token = await delegate(signer, { to: did, caveats: await caveatsFrom(grant, now, trust), now });
      const chain = openToken(token);
      await recordToken(destination, options, chain);
      keepTrackOf(project, [{ chain, to: callsGoTo(line) }]);
      await saveText(project.tokenFile, `${writeJson(token)}\n`);
    },
  };
}

function addingHook({ project, settings, installed, timeout }: Draft, line: () => HookLine): Change | undefined {
  const { agent, settingsFile } = project;
  const command = (): string => writeHookLine(line(), agent);
  if (shortfall(settings.value, agent, command(), timeout) === undefined) return undefined;
  return {
    ...writing(settingsFile, "runs the hook before and after each tool", ""),
    apply() {
      if (textIfAny(settingsFile) !== settings.text) throw usage(`${settingsFile} has just changed`, "try again");
      const original = settings.text === undefined ? null : readBytes(settingsFile).toString("base64");
      if (!installed) remember(project, "settings", original);
      return saveText(settingsFile, withHook(settings.text, agent, command(), timeout));
    },
  };
}

function savingRunOptions({ project, machine, hasSandbox }: Draft, line: () => HookLine): Change | undefined {
  const setup = (): SavedSetup => ({
    folder: project.folder,
    machine,
    ...(hasSandbox && { flags: { key: [pathsOf(project.holder).secret], ...flagTexts(line(), project.folder) } }),
  });
  const saved = savedSetup(project);
  const isNeeded = saved ? fingerprint(saved) !== fingerprint(setup()) : hasSandbox || Object.keys(machine).length > 0;
  if (!isNeeded) return undefined;
  return {
    ...writing(savedFile(project), "the options of trustchain run in this project", ""),
    apply: () => saveSetup(project, setup()),
  };
}

async function revokingOutdated({ project, options, issued, grant, trust, stays }: Draft): Promise<Change[]> {
  const givenUp = (await outdated(issued, grant, trust)).filter(({ chain }) => chain.leaf.id !== stays);
  return revoking(project, await stillLive(project, givenUp, options), "the grant has changed", options);
}

export async function changesFor(draft: Draft): Promise<Change[]> {
  const { project, options, signing } = draft;
  const { holder } = project;
  let { rootKey } = signing;
  const createRoot = async (): Promise<void> => {
    rootKey = (await createKey(ROOT, { passphrase: await options.newPassphrase() })).publicKey;
  };
  const line = (): HookLine => draft.lineUnder(rootKey);
  const changes = [
    signing.isNewRoot && creatingKey(ROOT, "your key, which signs tokens and approvals", createRoot),
    !hasKey(holder) && creatingKey(holder, "the agent's key for this project", () => createKey(holder)),
    writingStarter(draft),
    ignoring(project),
    signingToken(draft, line()),
    await excluding(project),
    addingHook(draft, line),
    savingRunOptions(draft, line),
    // This comes last, so that a running agent finds the new token before the old one fails.
    ...(await revokingOutdated(draft)),
  ];
  return changes.filter((change): change is Change => Boolean(change));
}
