/** Local names beside DIDs. They are for reading only, and come from the home, never from a token. */
import type { Did } from "../../core/index.js";
import { listKeys } from "../../keys/index.js";
import { trustedNames } from "../config/trust.js";

export interface Names {
  of(did: Did): string | undefined;
  /** The name, or else the DID. */
  short(did: Did): string;
  /** The DID, after its name if it has one. */
  full(did: Did): string;
  /** Text with each DID in it in full. */
  within(text: string): string;
  /** Text with each DID in it as its name, or else its first digits. */
  briefly(text: string): string;
}

const DIDS = /did:agent:[0-9a-f]{32}/g;

/** The trust file's names come first, and the home may not give one of them to another key. */
function load(): Map<Did | null, string> {
  const trusted = trustedNames().map(({ did, name }) => [did, name] as const);
  try {
    const own = listKeys().filter(({ name }) => trusted.every(([, taken]) => taken !== name));
    return new Map<Did | null, string>([...own.map(({ did, name }) => [did, name] as const), ...trusted]);
  } catch {
    return new Map(trusted);
  }
}

export function localNames(): Names {
  let names: Map<Did | null, string> | undefined;
  const of = (did: Did): string | undefined => {
    names ??= load();
    return names.get(did);
  };
  const full = (did: Did): string => (of(did) ? `${of(did)} (${did})` : did);
  const isNamed = (before: string, did: Did): boolean => ` ${before}`.endsWith(` ${of(did)} (`);
  return {
    of,
    full,
    short: (did) => of(did) ?? did,
    within: (text) => text.replace(DIDS, (did, at) => (isNamed(text.slice(0, at), did) ? did : full(did))),
    briefly: (text) => text.replace(DIDS, (did) => of(did) ?? did.slice(0, 18)),
  };
}
