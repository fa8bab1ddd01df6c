/** A rule on a URL means something only if the server reads the path that the rule read. */

import { isUtf8 } from "node:buffer";
import { Refusal } from "../../../core/base/refusal.js";

/** Servers differ in which of `-`, `_` and `.` they tell apart in a header's name. */
export const foldHeader = (name: string): string => name.toLowerCase().replace(/[_.]/g, "-");

/** Proxies and frameworks that honour these serve another URL than the request's own. */
const REROUTING =
  /^(?:forwarded|x-(?:(?:original|rewrite|override|forwarded)-(?:ur[il]|path|host|server|prefix)|host|http-host-override|envoy-original-path))$/;

const DECODINGS = 4;

const FAULTS: readonly (readonly [RegExp, string])[] = [
  [/\p{Cc}/u, "a control character"],
  [/\\/, "a backslash"],
  [/;/, 'a ";"'],
  [/\/\//, "two slashes in a row"],
  [/\/ *\.[. ]*(?:$|[/?#])/, "a segment of dots"],
  [/%u[\da-f]{4}/i, "a %u escape"],
];

function decodeOnce(text: string): string | undefined {
  const bytes = Buffer.from(text)
    .toString("latin1")
    .replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  const decoded = Buffer.from(bytes, "latin1");
  return isUtf8(decoded) ? decoded.toString().normalize("NFKC") : undefined;
}

export function ambiguous(cause: string): Refusal {
  return new Refusal("malformed", `a server could read this URL as another path, since ${cause}`);
}

/** The path with every layer of escapes taken off. It throws a refusal if servers could read it in several ways. */
export function plainPath(spelled: string): string {
  if (!spelled.startsWith("/")) throw ambiguous("it does not start with a slash");
  let path = spelled;
  for (let round = 0; round <= DECODINGS; round++) {
    const fault = FAULTS.find(([pattern]) => pattern.test(path));
    if (fault) throw ambiguous(`it holds ${fault[1]}`);
    const decoded = path.includes("%") ? decodeOnce(path) : path;
    if (decoded === undefined) throw ambiguous("its escapes are not UTF-8");
    if (decoded === path) return path;
    path = decoded;
  }
  throw ambiguous("it is escaped many times over");
}

/** Throws a refusal for a header that would take the request out of the gate's sight. The names are folded. */
export function checkHeaders(headers: ReadonlyMap<string, string>): void {
  if (headers.has("upgrade"))
    throw new Refusal("malformed", "the gate cannot see into an upgraded connection, such as a WebSocket");
  for (const name of headers.keys()) if (REROUTING.test(name)) throw ambiguous(`it comes with the header ${name}`);
}
