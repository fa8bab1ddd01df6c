/** This folder has the trust file of this run, if it has one. Every command takes it, since its names work in any flag and in all output. */

import { caught, type Did, Refusal, type RootSet } from "../../core/index.js";
import { rootSetOf, type TrustedKey, type TrustFile, watchTrust } from "../../keys/index.js";

interface Chosen {
  readonly path: string;
  readonly read: () => Promise<TrustFile>;
  /** Whether `--root` on the command line overrides the file's roots, as a flag does any setting. */
  readonly isOverridden: boolean;
}

let chosen: Chosen | undefined;
let names: readonly TrustedKey[] = [];

/** A file that cannot be read stops only a command that relies on it. */
export async function chooseTrust(path: string, isOverridden: boolean): Promise<void> {
  chosen = { path, read: watchTrust(path), isOverridden };
  const file = await caught(chosen.read());
  names = file instanceof Refusal ? [] : file.keys;
}

export const trustPath = (): string | undefined => chosen?.path;

export const readTrust = async (): Promise<TrustFile | undefined> => chosen?.read();

/** The file's keys as they were at the start, for showing. */
export const trustedNames = (): readonly TrustedKey[] => names;

export function rootSetWith(named: readonly Did[]): () => Promise<RootSet> {
  return rootSetOf(named, readTrust, chosen?.isOverridden ?? false);
}
