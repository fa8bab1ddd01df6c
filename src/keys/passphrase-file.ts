import { usage } from "../core/base/usage.js";
import { nameOf, readText } from "../system/files.js";

/** A passphrase is the first line of its file. */
export async function readPassphrase(path: string): Promise<string> {
  const [line] = (await readText(path, 2 ** 20)).split(/\r?\n/);
  if (!line) throw usage(`${nameOf(path)} has no passphrase on its first line`);
  return line;
}
