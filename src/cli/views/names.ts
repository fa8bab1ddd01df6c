/** Local names beside DIDs. They are for reading only. A token can only add a helper's name after that of its issuer. */
import { type Chain, type Did, helperNamesOf } from "../../core/index.js";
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
  /** The length of the longest local name, for a column that is printed before its rows are known. */
  longest(): number;
  /** The same names, and those of this chain's helpers. */
  in(chain: Chain | undefined): Names;
}

/** A DID that is the value of a flag or of a trust file's field stays as it is, so that the line can be pasted. */
const AFTER_FLAG = /(?:--[a-z-]+ |key: ")$/;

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

function namesBy(of: Names["of"], longest: Names["longest"]): Names {
  const full = (did: Did): string => (of(did) ? `${of(did)} (${did})` : did);
  const isNamed = (before: string, did: Did): boolean =>
    ` ${before}`.endsWith(` ${of(did)} (`) || AFTER_FLAG.test(before);
  const briefly = (text: string): string => text.replace(DIDS, (did) => of(did) ?? did.slice(0, 18));
  return {
    of,
    full,
    briefly,
    longest,
    short: (did) => of(did) ?? did,
    within: (text) => text.replace(DIDS, (did, at) => (isNamed(text.slice(0, at), did) ? did : full(did))),
    in(chain) {
      const helpers = chain && helperNamesOf(chain);
      return namesBy(
        (did) => of(did) ?? (helpers?.has(did) ? briefly(helpers.get(did) as string) : undefined),
        longest,
      );
    },
  };
}

export function localNames(): Names {
  let names: Map<Did | null, string> | undefined;
  let longest: number | undefined;
  const all = (): Map<Did | null, string> => {
    names ??= load();
    return names;
  };
  const measure = (): number => {
    longest ??= [...all().values()].reduce((most, { length }) => Math.max(most, length), 0);
    return longest;
  };
  return namesBy((did) => all().get(did), measure);
}
