/** A trust file: whom a team trusts, in which roles and for how long. It names public keys, and never a file or a command. */

import { caught, quote, Refusal } from "../core/base/refusal.js";
import { formatTime, MILLISECONDS, parseTypedTime } from "../core/base/time.js";
import { usage } from "../core/base/usage.js";
import { foldLoosely } from "../core/caveats/rules/fold.js";
import type { Did } from "../core/crypto/identity.js";
import { describeTerm, isInTerm, ROLES, type Role, type RootSet, rootsAt } from "../core/crypto/terms.js";
import { nameOf } from "../system/files.js";
import { watched } from "../system/watched.js";
import { parseYaml, type YamlNode } from "../system/yaml-file.js";
import { type Identity, identityIn, usable } from "./find.js";
import { looksSecret } from "./formats.js";
import { isKeyName } from "./store.js";

export interface TrustedKey extends Identity {
  readonly name: string;
  readonly roles: readonly Role[];
  readonly from?: number;
  readonly until?: number;
}

export interface TrustFile extends Required<RootSet> {
  readonly keys: readonly TrustedKey[];
}

async function keyIn(node: YamlNode): Promise<Identity> {
  const text = node.text().trim();
  if (looksSecret(text))
    throw node.fault(
      "this is a secret key, which must never be in a trust file",
      "replace the key, since others may have seen it",
    );
  const identity = await caught(identityIn({ place: "key", text }).then(usable));
  if (identity instanceof Refusal) throw node.fault(identity.message, identity.hint);
  return identity;
}

async function entryIn(node: YamlNode): Promise<TrustedKey> {
  const fields = node.fields(["name", "key", "roles", "from", "until"]);
  if (!fields.name || !fields.key) throw node.fault("an entry needs a name and a key");
  const name = fields.name.as("up to 48 letters, digits and . _ @ -", (text) => (isKeyName(text) ? text : undefined));
  const listed = !fields.roles || fields.roles.isEmpty ? [] : fields.roles.items();
  const roles = listed.map((role) =>
    role.as(`one of ${ROLES.join(", ")}`, (text) => ROLES.find((one) => one === text)),
  );
  const [from, until] = [fields.from, fields.until].map((time) =>
    time?.as("a time with its zone, such as 2030-01-31T09:00:00Z", parseTypedTime),
  );
  if (from !== undefined && until !== undefined && from >= until) throw node.fault("from must be before until");
  if (roles.length === 0 && (from ?? until) !== undefined)
    throw node.fault("an entry with no role is only a name, so from and until would limit nothing");
  return { name, ...(await keyIn(fields.key)), roles: [...new Set(roles)], from, until };
}

export function keysWith({ keys }: Pick<TrustFile, "keys">, role: Role): TrustedKey[] {
  return keys.filter(({ roles }) => roles.includes(role));
}

/** Reads a trust file's text. A secret key, a repeated name or an unknown field is refused, with its line. */
export async function parseTrustFile(text: string, name = "the trust file"): Promise<TrustFile> {
  const top = await parseYaml(name, text);
  if (top.isEmpty) throw top.fault("the file is empty");
  const fields = top.fields(["version", "keys"]);
  if (!fields.version || !fields.keys) throw top.fault("a trust file must have version: 1, and keys");
  fields.version.as("1, the only version that this release reads", (given) => (Number(given) === 1 ? 1 : undefined));
  const keys: TrustedKey[] = [];
  for (const node of fields.keys.items()) {
    const key = await entryIn(node);
    if (keys.some((other) => foldLoosely(other.name) === foldLoosely(key.name)))
      throw node.fault(`the name ${quote(key.name)} is repeated`);
    // One of the two would undo the other's dates.
    const twin = keys.find(({ did, roles }) => did === key.did && roles.some((role) => key.roles.includes(role)));
    if (twin) throw node.fault(`this key has the same role under the name ${twin.name}`);
    keys.push(key);
  }
  const terms = keys.flatMap(({ did, roles, from, until }) =>
    (from ?? until) === undefined ? [] : roles.map((role) => ({ key: did, role, from, until })),
  );
  return { keys, terms, roots: keysWith({ keys }, "root").map(({ did }) => did) };
}

/** For a gate's `trust` option. The file is read again whenever it changes. */
export function watchTrust(path: string): () => Promise<TrustFile> {
  if (path === "-") throw usage("the trust file cannot come from stdin, since it is read again when it changes");
  const read = watched(path, (text) => parseTrustFile(text, nameOf(path)));
  return async () => read();
}

/** For what a root signs to last from `now` until `end`: a warning if its term does not cover all of that time. */
export function termWarnings(set: RootSet | undefined, root: Did, now: number, end = Number.MAX_VALUE): string[] {
  if ([now, Math.max(now, end - 1)].every((time) => isInTerm(set?.terms, "root", root, time))) return [];
  return [`${root} ${describeTerm(set?.terms, "root", root)}, so verifiers will refuse this at any other time`];
}

const SOON = 30 * MILLISECONDS.d;

export function trustWarnings(file: TrustFile, now: number): string[] {
  if (rootsAt(file, now).length === 0) return ["no root is current, so every call is refused"];
  // Follow the roots from one to the next, for as long as their terms meet.
  let end = now;
  for (const { from = now, until = Number.POSITIVE_INFINITY } of keysWith(file, "root").toSorted(
    (a, b) => (a.from ?? 0) - (b.from ?? 0),
  ))
    if (from <= end) end = Math.max(end, until);
  return end - now < SOON ? [`the last root ends soon, at ${formatTime(end)}, and no other takes over then`] : [];
}

/** The item of a trust file's `keys` that names a key, and gives it no role. */
export const trustLine = (name: string, { did, publicKey }: Identity): string =>
  `- { name: ${name}, key: "${publicKey ?? did}" }`;
