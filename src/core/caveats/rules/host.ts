/** `host`: the argument is a web URL on one of the listed hosts. */

import * as v from "valibot";
import { memoize } from "../../base/memoize.js";
import { quote } from "../../base/refusal.js";
import { RULES_VERSION } from "../../base/rules-version.js";
import { text } from "../../json/shape.js";
import type { Json } from "../../json/value.js";
import { aimed, defineRule } from "./definition.js";
import { isIpv6, readIpv6, unwrapped } from "./ipv6.js";
import { startingWith } from "./prefix.js";

const host = text(
  /^(?:(?:\*\.)?[a-z0-9_][a-z0-9_.-]{0,252}|\[[0-9a-f:]{2,39}\])$/,
  "a lowercase ASCII host name, which may start with *., or an IP address, with no scheme, port, path or range",
);

const reversed = (name: string): string => name.split(".").reverse().join(".");

const ORIGIN = /^(?:https?|wss?):\/\/((?:[\w-]{1,63}\.){0,126}[\w-]{1,63})(\.?)(?::\d{1,5})?(?=$|[/?#])/i;

const IPV6_ORIGIN = /^(?:https?|wss?):\/\/(\[[\da-f:.]{2,45}\])(?::\d{1,5})?(?=$|[/?#])/i;

/**
 * A web URL's host, reversed and closed by a slash. URLs that parsers read differently have none: some end a host at
 * `;`, and they disagree over user names, backslashes, `ß` and `010.0.0.1`. So the host must be written as it is meant.
 */
export function hostKey(value: Json, rules: number = RULES_VERSION): string | undefined {
  if (typeof value !== "string" || /[\p{Cc} \\]/u.test(value)) return undefined;
  const [, address] = IPV6_ORIGIN.exec(value) ?? [];
  if (address) return readIpv6(address)?.concat("/");
  const [origin = "", written = "", dot = ""] = ORIGIN.exec(value) ?? [];
  const name = written.toLowerCase();
  if (dot && rules === 1) return undefined;
  return URL.canParse(origin) && new URL(origin).hostname === name + dot ? `${reversed(name + dot)}/` : undefined;
}

/** The host that a URL would have if it were written so, without a closing dot. Undefined if no URL can have it. */
export const readHost: (pattern: string) => string | undefined = memoize((pattern) => {
  if (pattern.includes(":")) return readIpv6(pattern);
  const isWild = pattern.startsWith("*.");
  const url = `https://${isWild ? `x${pattern.slice(1)}` : pattern}/`;
  if (/[\s/\\?#@:*]/.test(url.slice(8, -1)) || !URL.canParse(url)) return undefined;
  const name = new URL(url).hostname.replace(/\.$/, "");
  if (name.endsWith(".") || hostKey(`https://${name}`) !== `${reversed(name)}/`) return undefined;
  return isWild ? `*${name.slice(1)}` : name;
});

/** What every `hostKey` that matches the pattern starts with. `*.example.com` does not match `example.com` itself. */
function hostPrefix(pattern: string): string {
  return pattern.startsWith("*.") ? `${reversed(pattern.slice(2))}.` : `${reversed(pattern)}/`;
}

/** A host that is written with a closing dot covers URLs with it and without it. */
function spellings(written: string, rules: number = RULES_VERSION): string[] {
  if (rules === 1) return [written];
  const name = readHost(written) ?? written.replace(/\.+$/, "");
  return written.endsWith(".") ? [name, `${name}.`] : [name];
}

const byPrefix = startingWith<{ name: string; hosts: string[] }>({
  keyOf: hostKey,
  prefixesOf: ({ hosts }, rules) => hosts.flatMap((written) => spellings(written, rules)).map(hostPrefix),
  describe: ({ name, hosts }) => `${name} on host ${hosts.join(", ")}`,
});

/**
 * The test for a deny rule that names an IPv6 address. Any other deny rule matches every such address: any of its hosts
 * may have that address, and tokens that were signed before a rule could name one rely on this.
 */
function deniesAddresses(hosts: readonly string[], byName: (item: Json) => boolean): (item: Json) => boolean {
  const denied = new Set(hosts.map((written) => unwrapped(readHost(written) ?? written)));
  return (item) => {
    if (byName(item)) return true;
    const name = reversed((hostKey(item) as string).slice(0, -1));
    return denied.has(unwrapped(name.replace(/\.$/, "")));
  };
}

export const hostRule = defineRule(v.strictObject({ ...aimed, rule: v.literal("host"), hosts: v.array(host) }), {
  ...byPrefix,
  denies(rule, rules) {
    const names = rule.hosts.filter((name) => !isIpv6(name));
    const hosts = rules === 1 ? names : names.map((name) => name.replace(/\.?$/, "."));
    const byName = byPrefix.denies({ ...rule, hosts }, rules);
    if (rule.hosts.some(isIpv6)) return deniesAddresses(rule.hosts, byName);
    return (item) => byName(item) || IPV6_ORIGIN.test(item as string);
  },
  flaw({ hosts }) {
    const impossible = hosts.find((pattern) => readHost(pattern) === undefined);
    return impossible && `no URL can have the host ${quote(impossible)}`;
  },
  cause(_, value) {
    if (typeof value !== "string") return undefined;
    const key = hostKey(value);
    if (key?.startsWith(".")) return "whose host ends in a dot, which passes only if the rule's host does too";
    return key
      ? undefined
      : "whose host is not in the one spelling that all parsers read alike: an http or ws URL, with an ASCII (xn--) name, a dotted IPv4 address or an IPv6 address with no zone, and no user name";
  },
});
