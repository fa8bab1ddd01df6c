/** What the agents' files share. */

import { resolve } from "node:path";
import { quote, Refusal } from "../core/base/refusal.js";
import type { ToolReader } from "./agent.js";

/** Reads a tool that has these inputs, named with spaces between. Any other could change what the tool touches, so it blocks. */
export function tool(inputs: string, read: ToolReader): ToolReader {
  const known = inputs.split(" ");
  return (input, cwd, isThere) => {
    const unknown = Object.keys(input).find((name) => !known.includes(name));
    if (unknown === undefined) return read(input, cwd, isThere);
    throw new Refusal("malformed", `the tool's input ${quote(unknown)} is not one that trustchain knows`, {
      hint: "call the tool without it",
    });
  };
}

/** For a tool that takes `~` as an ordinary name, and not as the user's home. */
export const literal = (path: string): string => (path.startsWith("~") ? `./${path}` : path);

/** These files in an agent's own folder, both under its usual name and wherever a variable has moved it. */
export function filesIn(usual: string, moved: string | undefined, names: readonly string[]): string[] {
  return [usual, ...(moved ? [resolve(moved)] : [])].flatMap((folder) => names.map((name) => `${folder}/${name}`));
}
