/** Passphrases come from a file or from the person at the terminal, and never from the command line. */

import { usage } from "../../core/index.js";
import { readPassphrase } from "../../keys/index.js";
import { askSecret } from "./prompts.js";
import { isInteractive } from "./terminal.js";

const read = new Map<string, Promise<string>>();

/** It is read once, since it may be a pipe. */
function fromFile(path: string): Promise<string> {
  if (!read.has(path)) read.set(path, readPassphrase(path));
  return read.get(path) as Promise<string>;
}

export function askPassphrase(
  place: string,
  file: string | undefined,
  otherwise = "give --passphrase-file FILE",
): Promise<string> {
  if (file !== undefined) return fromFile(file);
  if (!isInteractive()) throw usage("it needs a passphrase", `${otherwise}, or run on a terminal`);
  return askSecret(`Passphrase for ${place}:`);
}

/** Undefined for none, which is all that a script gets unless it names a file. */
export async function newPassphrase(file: string | undefined, mayAsk: boolean): Promise<string | undefined> {
  if (file !== undefined) return fromFile(file);
  const passphrase = mayAsk && isInteractive() ? await askSecret("Passphrase (empty for none):") : "";
  if (passphrase && passphrase !== (await askSecret("The same again:"))) throw usage("the passphrases differ");
  return passphrase || undefined;
}
