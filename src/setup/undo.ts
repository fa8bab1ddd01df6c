/** Taking the guard out of a project. Keys and the ledger stay, and so does whatever the user has edited. */

import { readdirSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { decode, exists } from "../system/files.js";
import { type Change, IGNORED, ignoreFileOf, originals, REQUESTS_IGNORED, writing } from "./change.js";
import { type Project, textIfAny } from "./project.js";
import { savedFile, savedSetup } from "./saved.js";
import {
  installedHook,
  parseAgentSettings,
  readAgentSettings,
  settingsText,
  withHook,
  withoutHook,
} from "./settings.js";

function removing(path: string, what: string): Change {
  const apply = (): void => {
    rmSync(path);
    if (readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
  };
  return { verb: "remove", path, what, apply };
}

/** If nothing else has changed since `init`, the file gets back its very bytes. */
function settingsChange(project: Project): Change | undefined {
  const { agent, holder, settingsFile } = project;
  const { text, value } = readAgentSettings(project);
  if (!Object.values(agent.events).some((event) => installedHook(value, agent, event))) return undefined;
  const rest = withoutHook(value, agent);
  const saved = originals().get(`${holder}.settings`);
  const bytes = typeof saved === "string" ? Buffer.from(saved, "base64") : undefined;
  const original = parseAgentSettings(settingsFile, bytes && decode(bytes)).value;
  // Adding the hook and taking it out drops an empty list, so the original is put through the same.
  const expected = withoutHook(withHook(original, agent, `trustchain hook ${agent.name}`, 0), agent);
  if (settingsText(rest) !== settingsText(expected))
    return writing(settingsFile, "takes the hook out", settingsText(rest, text));
  return bytes
    ? writing(settingsFile, "puts it back as it was", bytes)
    : removing(settingsFile, "it holds only the hook");
}

export function planUndo(project: Project): Change[] {
  const { holder, grantFile, tokenFile, requestFile } = project;
  const [grant, ignoreFile] = [textIfAny(grantFile), ignoreFileOf(project)];
  const isIgnoreOurs =
    textIfAny(ignoreFile)?.replace(REQUESTS_IGNORED, "") === IGNORED &&
    readdirSync(dirname(tokenFile)).every((name) => !name.endsWith(".token") || name === basename(tokenFile));
  return [
    settingsChange(project) ?? [],
    savedSetup(project) ? removing(savedFile(project), "the options that init saved") : [],
    exists(requestFile) ? removing(requestFile, "the grant for a root to sign") : [],
    exists(tokenFile) ? removing(tokenFile, "the token") : [],
    grant !== undefined && grant === originals().get(`${holder}.grant`)
      ? removing(grantFile, "the starter grant, which was not edited")
      : [],
    isIgnoreOurs ? removing(ignoreFile, "no token is left") : [],
  ].flat();
}
