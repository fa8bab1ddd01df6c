/** The home's keys: `NAME.key` and `NAME.pub`. Nothing here overwrites a file. */
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt, Refusal, within } from "../core/base/refusal.js";
import { shellWord } from "../core/base/shell-word.js";
import { usage } from "../core/base/usage.js";
import { type Did, didOf, generateSeed, signerFromSeed } from "../core/crypto/identity.js";
import { parseJson } from "../core/json/parse.js";
import { shaped } from "../core/json/shape.js";
import { decode, exists, fileFailure, readBytes } from "../system/files.js";
import { homeHas, keysFolder } from "../system/home.js";
import { createFile } from "../system/save.js";
import { secretPem } from "./export.js";
import { type SignerCommand, signerCommandShape } from "./signers/command.js";

export const RECORDER = "recorder";
export const KEY_BYTES = 2 ** 20;

export interface StoredKey {
  readonly name: string;
  /** Null if its public file is missing, or is not 64 hex digits. */
  readonly did: Did | null;
  readonly secret: boolean;
}

export function isKeyName(name: string): boolean {
  // The first pattern is a part of the second, which is slow to compile.
  const fits = /^[a-zA-Z0-9][\w.@-]{0,47}$/.test(name) || /^[\p{L}\p{N}][\p{L}\p{N}._@-]{0,47}$/u.test(name);
  return fits && !/\.(?:key|pub|pem|jwk|json)$/.test(name);
}

export function pathsOf(name: string, folder = keysFolder()): { secret: string; public: string } {
  return { secret: join(folder, `${name}.key`), public: join(folder, `${name}.pub`) };
}

const commandPath = (name: string): string => join(keysFolder(), `${name}.signer`);

/** The command that signs for a name in the home, if it has one. No other place is ever looked in. */
export function signerCommandOf(name: string): SignerCommand | undefined {
  if (!isKeyName(name) || !homeHas(() => commandPath(name))) return undefined;
  const path = commandPath(name);
  if (process.platform !== "win32" && statSync(path).mode & 0o022)
    throw new Refusal("unreadable", `${path} holds a command that others can change`, {
      hint: `run: chmod 600 ${shellWord(path)}`,
    });
  return within(
    path,
    () => shaped(signerCommandShape, parseJson(decode(readBytes(path, KEY_BYTES))), "signer"),
    "unreadable",
  );
}

export function storeSignerCommand(name: string, signer: SignerCommand): void {
  if (!createFile(commandPath(name), `${JSON.stringify(signer)}\n`, 0o600)) throw taken(commandPath(name));
}

export const hasSignerCommand = (name: string): boolean => exists(commandPath(name));

/** Deletes all that the home has under a name, and gives the files. */
export function removeKey(name: string): string[] {
  const files = isKeyName(name) ? [commandPath(name), ...Object.values(pathsOf(name))].filter(exists) : [];
  for (const file of files) rmSync(file);
  return files;
}

export function listKeys(): StoredKey[] {
  const files = homeHas(keysFolder) ? readdirSync(keysFolder()) : [];
  const names = files.filter((file) => /\.(?:key|pub)$/.test(file)).map((file) => file.slice(0, -4));
  return [...new Set(names.filter(isKeyName))].sort().map((name) => {
    const hex = String(attempt(() => decode(readBytes(pathsOf(name).public, KEY_BYTES)))).trim();
    return { name, did: /^[0-9a-f]{64}$/i.test(hex) ? didOf(hex) : null, secret: files.includes(`${name}.key`) };
  });
}

const taken = (path: string): Error =>
  usage(`${path} already exists, and a key is never overwritten`, "choose another name");

export function checkFree(name: string, folder?: string): void {
  if (!isKeyName(name)) {
    throw usage("a key's name is up to 48 letters, digits and . _ @ -, and is not a path or a file name");
  }
  const found = [...Object.values(pathsOf(name, folder)), ...(folder ? [] : [commandPath(name)])].find(exists);
  if (found) throw taken(found);
}

function write(name: string, publicKey: string, secret: string | undefined, folder = keysFolder()): boolean {
  const paths = pathsOf(name, folder);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw fileFailure("create", folder, error);
  }
  return (
    (secret === undefined || createFile(paths.secret, secret, 0o600)) &&
    createFile(paths.public, `${publicKey}\n`, 0o644)
  );
}

export function storeKey(name: string, publicKey: string, secret: string | undefined, folder?: string): void {
  if (!write(name, publicKey, secret, folder)) throw taken(pathsOf(name, folder).public);
}

/** Makes a key with no passphrase, unless there is one of that name. Of several processes that race, one's key stands. */
export function ensureKey(name: string): void {
  if (Object.values(pathsOf(name)).some(exists)) return;
  const seed = generateSeed();
  write(name, signerFromSeed(seed).publicKey, secretPem(seed));
}

/** The name of the home's secret key for this DID, if it has one. */
export function signingKeyOf(holder: Did): string | undefined {
  return listKeys().find(({ name, did, secret }) => did === holder && (secret || hasSignerCommand(name)))?.name;
}
