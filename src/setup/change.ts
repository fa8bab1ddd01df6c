/** One step of `init`. All steps are worked out and shown before any is taken. */
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { HookMemory } from "../guards/hooks/memory.js";
import { exists, fileFailure } from "../system/files.js";
import { hookFolder } from "../system/home.js";
import { RealPaths } from "../system/real-path.js";
import { replaceFile } from "../system/save.js";
import { type Project, textIfAny } from "./project.js";

export interface Change {
  readonly verb: "create" | "update" | "remove" | "revoke";
  readonly path: string;
  readonly what: string;
  apply(): Promise<void> | void;
}

export interface Plan {
  readonly changes: readonly Change[];
  /** Notes the set-up's tokens in the home, before any change can lose sight of one. */
  prepare(): void;
}

export async function saveText(path: string, text: string | Buffer): Promise<void> {
  try {
    mkdirSync(dirname(path), { recursive: true });
    await replaceFile(path, (write) => write(text));
  } catch (error) {
    throw fileFailure("write", path, error);
  }
}

export function writing(path: string, what: string, text: string | Buffer): Change {
  const [real] = new RealPaths().of(path);
  return {
    verb: exists(path) ? "update" : "create",
    path,
    what: real && real !== path ? `${what} (it is a link to ${real})` : what,
    apply: () => saveText(path, text),
  };
}

/** What `init` found and made, which `--undo` needs. It is kept in the home, out of the agent's reach. */
export const originals = (): HookMemory<string | null> => new HookMemory(join(hookFolder(), "originals"));

export function remember({ holder }: Project, name: "grant" | "accepted" | "settings", text: string | null): void {
  originals().remove(`${holder}.${name}`);
  originals().add(`${holder}.${name}`, text);
}

export const IGNORED = "# Each person signs a token of their own.\n*.token\n";
export const ignoreFileOf = ({ tokenFile }: Project): string => join(dirname(tokenFile), ".gitignore");

/** Undefined if git passes over tokens already. */
export function ignoring(project: Project): Change | undefined {
  const text = textIfAny(ignoreFileOf(project)) ?? "";
  if (text.split(/\r?\n/).includes("*.token")) return undefined;
  return writing(ignoreFileOf(project), "keeps the token out of git", text.replace(/[^\n]$/, "$&\n") + IGNORED);
}
