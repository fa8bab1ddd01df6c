/** Where the secret of each key in the home is. */
import { attempt, caught, Refusal } from "../core/base/refusal.js";
import { type Did, didOf } from "../core/crypto/identity.js";
import { decode, readBytes } from "../system/files.js";
import { agentKeys } from "./signers/ssh-agent.js";
import { hasSignerCommand, KEY_BYTES, listKeys, pathsOf, type StoredKey } from "./store.js";

export type Whereabouts = "file" | "encrypted-file" | "command" | "ssh-agent" | "elsewhere";

function isEncrypted(path: string): boolean {
  return /-----BEGIN (?:AGE ENCRYPTED|ENCRYPTED PRIVATE)/.test(
    String(attempt(() => decode(readBytes(path, KEY_BYTES)))),
  );
}

/** The DIDs of the keys that ssh-agent holds. With no agent to ask, there are none. */
export async function heldByAgent(): Promise<Did[]> {
  const keys = await caught(agentKeys());
  return keys instanceof Refusal ? [] : keys.map((key) => didOf(key));
}

export async function locateKeys(): Promise<(StoredKey & { readonly where: Whereabouts })[]> {
  const keys = listKeys();
  const held = keys.some(({ secret }) => !secret) ? await heldByAgent() : [];
  const whereOf = ({ name, did, secret }: StoredKey): Whereabouts => {
    if (secret) return isEncrypted(pathsOf(name).secret) ? "encrypted-file" : "file";
    return hasSignerCommand(name) ? "command" : did && held.includes(did) ? "ssh-agent" : "elsewhere";
  };
  return keys.map((key) => ({ ...key, where: whereOf(key) }));
}
