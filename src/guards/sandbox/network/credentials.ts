/** Secrets stay outside. The program holds placeholders, and only an authorisation header ever gets the real value. */

import { randomBytes } from "node:crypto";
import type { Credential, Provisions } from "../../../agents/provisions.js";
import { quote, Refusal } from "../../../core/base/refusal.js";
import { usage } from "../../../core/base/usage.js";
import { type Head, parametersOf } from "./call.js";

const AUTHORISING = ["authorization", "x-api-key", "x-goog-api-key", "api-key", "private-token"];
const CREDENTIAL_HEADER = /(?<!^proxy-)authorization$|api-?key$|(?:auth|access|private|session|security)-token$/;
const CREDENTIAL_PARAMETER =
  /^\$?(?:key|(?:x-(?:goog-)?)?api[-_]?key|(?:(?:access|oauth|bearer)_?)?token|httpheaders)$/i;

/** Cloudflare sets these in front of a service, and they name no account. */
const EDGE_COOKIE = /^\s*(?:__cf_bm|__cflb|__cfruid|_cfuvid|cf_clearance)=[^,]*$/;

export const newPlaceholder = (): string => `trustchain-placeholder-${randomBytes(16).toString("hex")}`;

export const portOf = ({ port, protocol }: URL): number => Number(port || (protocol === "https:" ? 443 : 80));

function isFor({ hosts }: Credential, url: URL): boolean {
  return hosts.includes(url.hostname) || hosts.includes(`${url.hostname}:${portOf(url)}`);
}

/** A header that holds a placeholder, and how to write it with the secret. */
interface Swap {
  readonly header: string;
  readonly credential: Credential;
  write(secret: string): string;
}

/** The placeholder must be the whole credential, so that a server is never led to quote the secret as something else. */
function writerFor(value: string, placeholder: string): Swap["write"] | undefined {
  const [, scheme = "", given = ""] = /^((?:bearer|token|basic) +)?(\S+)$/i.exec(value) ?? [];
  if (given === placeholder) return (secret) => scheme + secret;
  if (!/^basic/i.test(scheme)) return undefined;
  const login = Buffer.from(given, "base64").toString();
  const colon = login.indexOf(":");
  const user = login.slice(0, colon);
  const password = login.slice(colon + 1);
  const basic = (text: string): string => scheme + Buffer.from(text).toString("base64");
  if (colon < 0) return undefined;
  if (password === placeholder) return (secret) => basic(`${user}:${secret}`);
  return user === placeholder ? (secret) => basic(`${secret}:${password}`) : undefined;
}

function swapsIn({ headers, url }: Head, credentials: readonly Credential[]): Swap[] {
  return credentials
    .filter((credential) => isFor(credential, url))
    .flatMap((credential) =>
      AUTHORISING.flatMap((header) => {
        const write = writerFor(headers.get(header) ?? "", credential.placeholder);
        return write ? { header, credential, write } : [];
      }),
    );
}

/** With a login of its own, a program could send the project to another account at the same service. */
export function foreignCredential(head: Head, credentials: readonly Credential[]): Refusal | undefined {
  const owner = credentials.find((credential) => credential.exclusive && isFor(credential, head.url));
  if (!owner) return undefined;
  const ours = swapsIn(head, credentials).map(({ header }) => header);
  const isForeign = ([name, value]: [string, string]): boolean =>
    name === "cookie"
      ? !value.split(";").every((cookie) => EDGE_COOKIE.test(cookie))
      : value !== "" && CREDENTIAL_HEADER.test(name) && !ours.includes(name);
  const header = [...head.headers].find(isForeign)?.[0];
  const place = header ?? [...parametersOf(head.url).keys()].find((name) => CREDENTIAL_PARAMETER.test(name));
  if (place === undefined) return undefined;
  const only = `requests to ${head.url.host} may carry no credential but ${owner.name}`;
  return new Refusal("off_limits", `${only}, and this one has another in ${quote(place)}`);
}

export type HeaderEdits = { setHeaders: [string, string][]; removeHeaders: string[] };

/** Only for a request that the gate has allowed. */
export async function realHeaders(head: Head, credentials: readonly Credential[]): Promise<HeaderEdits> {
  const edits: HeaderEdits = { setHeaders: [], removeHeaders: [] };
  if (!head.isSecure) return edits;
  for (const { header, credential, write } of swapsIn(head, credentials)) {
    if (credential.covers?.(head.url) === false) continue;
    const secret = await credential.secret();
    if (secret === undefined) edits.removeHeaders.push(header);
    else edits.setHeaders.push([header, write(secret)]);
  }
  return edits;
}

const FORM = "write it as --credential NAME=HOST,..., such as NPM_TOKEN=npm.example.com";

function readHost(written: string, name: string): string {
  const [, host, port] = /^([\p{L}\p{N}_.-]+|\[[\da-f:.]+\])(?::([1-9]\d*))?$/iu.exec(written.trim()) ?? [];
  if (!host || host.startsWith(".") || !URL.canParse(`https://${host}:${port ?? 443}`))
    throw usage(`each host of the credential ${name} must be a name or an address, with a port or without`, FORM);
  const { hostname } = new URL(`https://${host.replace(/\.$/, "")}`);
  return port ? `${hostname}:${port}` : hostname;
}

/** Each spec is `NAME=HOST,...`, and the secret is the variable `NAME`. No message repeats what may be a secret. */
export function namedCredentials(specs: readonly string[]): Provisions {
  const hostsByName = new Map<string, string[]>();
  for (const spec of specs) {
    const [, name, list] = /^([A-Za-z_]\w*)=(.+)$/.exec(spec) ?? [];
    if (!name || !list) throw usage("a credential needs the name of a variable and the hosts that may get it", FORM);
    const hosts = list.split(",").map((host) => readHost(host, name));
    hostsByName.set(name, [...(hostsByName.get(name) ?? []), ...hosts]);
  }
  const credentials = [...hostsByName].map(([name, hosts]): Credential => {
    const value = process.env[name]?.trim();
    if (!value) throw usage(`the credential ${name} has no value`, `set the variable ${name} before trustchain run`);
    if (/[^ -~]/.test(value)) throw usage(`the credential ${name} has a character that cannot go into a header`);
    return { name, hosts, placeholder: newPlaceholder(), secret: async () => value };
  });
  return { credentials, env: Object.fromEntries(credentials.map(({ name, placeholder }) => [name, placeholder])) };
}
