/** Tells a database's URL from a file's path. A location may hold a password, so no message here repeats it. */
import { Refusal } from "../../core/base/refusal.js";

export interface DatabaseUrl {
  /** The URL up to its parameters, password included. */
  readonly base: string;
  readonly parameters: URLSearchParams;
  /** If the URL has no password, the driver reads `PGPASSWORD`. */
  readonly hasPassword: boolean;
  /** The location without its password, which is safe to show in a message. */
  readonly place: string;
}

/**
 * Matches text that was meant as a database's address. Treating it as a path would put its password in messages and in
 * a folder's name.
 */
const NOT_A_PATH = /:\/\/|^\s*postgres(?:ql)?:|(?:^|[\s;])password\s*=/i;

/**
 * This is stricter than the syntax of URLs. A URL parser would read whatever follows an unescaped `/`, `?` or `#` in a
 * password as the host or the database.
 */
const POSTGRES_URL =
  /^postgres(?:ql)?:\/\/(?:(?<user>[^:/?#]*)(?::(?<password>[^/?#]*))?@)?(?<server>(?:\[[\da-f:.]+\]|[\w.%-]*)(?::\d{1,5})?(?:\/[^?#@&=]*)?)(?<query>\?[^#@]*)?$/i;

/** Parses a database's URL. Returns undefined if the location is a file's path. */
export function databaseUrl(location: string): DatabaseUrl | undefined {
  if (!NOT_A_PATH.test(location)) return undefined;
  const url = location.trim();
  const parts = POSTGRES_URL.exec(url)?.groups;
  if (!parts) {
    throw new Refusal("usage", "a ledger is a file, or a URL of the form postgres://user@host:port/database", {
      hint: "give the password in PGPASSWORD; in a URL, write / ? # @ as %2F %3F %23 %40",
    });
  }
  const { user, password, server, query = "" } = parts;
  const parameters = new URLSearchParams(query);
  const host = parameters.has("host") ? `?host=${parameters.get("host")}` : "";
  return {
    base: url.slice(0, url.length - query.length),
    parameters,
    hasPassword: Boolean(password || parameters.get("password")),
    place: `postgres://${user ? `${user}@` : ""}${server}${host}`,
  };
}
