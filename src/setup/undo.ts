/** Taking the guard out of a project. Keys and the ledger stay, and so does whatever the user has edited. */

import { readdirSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { writeJson } from "../core/json/write.js";
import { decode, exists } from "../system/files.js";
import { type Change, IGNORED, ignoreFileOf, originals, type Plan, writing } from "./change.js";
import { unexcluding } from "./git-exclude.js";
import type { GateDefaults } from "./hook-gate.js";
import { callsGoTo, keepTrackOf, revoking, stillLive, tokensOf } from "./issued.js";
import { commentsIn } from "./json-edits.js";
import { type Project, textIfAny } from "./project.js";
import { savedFile, savedSetup } from "./saved.js";
import { installedHook, parseAgentSettings, readAgentSettings, withHook, withoutHook } from "./settings.js";
import { checkUnshared, isLink } from "./settings-place.js";

function removing(path: string, what: string): Change {
  const apply = (): void => {
    rmSync(path);
    if (!isLink(dirname(path)) && readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
  };
  return { verb: "remove", path, what, apply };
}

/** The values and the comments, whatever their layout, since an agent may write its settings out again. */
function contentOf({ settingsFile }: Project, text: string): string {
  const comments = commentsIn(text).map(({ offset, length }) => text.slice(offset, offset + length));
  return writeJson([parseAgentSettings(settingsFile, text).value, comments]);
}

/** If nothing else has changed since `init`, the file gets back its very bytes. */
function settingsChange(project: Project): Change | undefined {
  const { agent, holder, settingsFile } = project;
  const { text = "", value } = readAgentSettings(project);
  const hook = Object.values(agent.events)
    .map((event) => installedHook(value, agent, event))
    .find(Boolean);
  if (!hook || checkUnshared(project, hook.line)) return undefined;
  const rest = withoutHook(text, agent);
  const saved = originals().get(`${holder}.settings`);
  const bytes = typeof saved === "string" ? Buffer.from(saved, "base64") : undefined;
  // Adding the hook and taking it out drops an empty list, so the original is put through the same.
  const expected = withoutHook(withHook(bytes && decode(bytes), agent, `trustchain hook ${agent.name}`, 0), agent);
  const isAsBefore = contentOf(project, rest) === contentOf(project, expected);
  if (isAsBefore && bytes) return writing(settingsFile, "puts it back as it was", bytes);
  if (isAsBefore && !isLink(settingsFile)) return removing(settingsFile, "it holds only the hook");
  return writing(settingsFile, "takes the hook out", rest);
}

export async function planUndo(project: Project, defaults: GateDefaults): Promise<Plan> {
  const { agent, holder, grantFile, tokenFile } = project;
  const grant = textIfAny(grantFile);
  const ignoreFile = ignoreFileOf(project);
  const isIgnoreOurs =
    textIfAny(ignoreFile) === IGNORED &&
    readdirSync(dirname(tokenFile)).every((name) => !name.endsWith(".token") || name === basename(tokenFile));
  const line = installedHook(readAgentSettings(project).value, agent, agent.events.before)?.line;
  const to = callsGoTo(checkUnshared(project, line) ? undefined : line);
  const live = await stillLive(project, await tokensOf(project, [to], defaults), defaults);
  const changes = [
    settingsChange(project) ?? [],
    (await unexcluding(project)) ?? [],
    savedSetup(project) ? removing(savedFile(project), "the options that init saved") : [],
    exists(tokenFile) ? removing(tokenFile, "the token") : [],
    grant !== undefined && grant === originals().get(`${holder}.grant`)
      ? removing(grantFile, "the starter grant, which was not edited")
      : [],
    isIgnoreOurs ? removing(ignoreFile, "no token is left") : [],
    revoking(project, live, "the set-up is undone", defaults),
  ].flat();
  return { changes, prepare: () => keepTrackOf(project, live) };
}
