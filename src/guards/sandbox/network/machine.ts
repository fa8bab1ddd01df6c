/** The machine's own services trust whoever can reach them, so a rule that allows any URL does not allow theirs. */

import { BlockList, isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { Refusal } from "../../../core/base/refusal.js";
import { Arguments } from "../../../core/caveats/arguments.js";
import { decidingEntry, testsOn } from "../../../core/caveats/entries.js";
import { allEntries, definitionOf } from "../../../core/caveats/index.js";
import { type Condition, ruleAdmits } from "../../../core/caveats/rules/index.js";
import { type Chain, caveatsOf } from "../../../core/token/chain.js";
import { isLoopback } from "../../../system/http-access.js";
import type { FetchArgs } from "./call.js";
import { portOf } from "./credentials.js";

/** Loopback, unspecified and link-local addresses, and the clouds' metadata services that lie outside those. */
const RANGES = [
  "127.0.0.0/8",
  "0.0.0.0/8",
  "169.254.0.0/16",
  "100.100.100.200/32",
  "168.63.129.16/32",
  "192.0.0.192/32",
  "::/96",
  "fe80::/10",
  "64:ff9b::/96",
  "fd00:ec2::/32",
  "fd20:ce::254/128",
];

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

export const addressOf = (hostname: string): string => hostname.replace(/^\[|\]$/g, "");

let ranges: BlockList | undefined;

/** For a URL's `hostname`. The runtime itself refuses any other name that resolves to such an address. */
export function isMachines(hostname: string): boolean {
  if (isLoopback(hostname)) return true;
  const address = addressOf(hostname);
  if (!isIP(address)) return /(?:^|\.)localhost\.?$/.test(hostname);
  if (!ranges) {
    ranges = new BlockList();
    for (const [start = "", bits] of RANGES.map((range) => range.split("/")))
      ranges.addSubnet(start, Number(bits), familyOf(start));
  }
  if (ranges.check(address, familyOf(address))) return true;
  const own = new BlockList();
  for (const one of Object.values(networkInterfaces()).flat())
    if (one) own.addAddress(one.address, familyOf(one.address));
  return own.check(address, familyOf(address));
}

/** A host that a rule writes out. With no port, the rule leaves the port open. */
export interface NamedServer {
  readonly hostname: string;
  readonly port: number | undefined;
  readonly rule: Condition;
}

function textsOf(rule: Condition): unknown[] {
  if (rule.rule === "host") return rule.hosts.map((host) => `http://${host.replace(/^\*/, "any")}:`);
  if (rule.rule === "prefix") return [/\/\/[^/:]*$/.test(rule.prefix) ? `${rule.prefix}:` : rule.prefix];
  if (rule.rule === "matches") return rule.globs;
  if (rule.rule === "one_of") return rule.values;
  return rule.rule === "equals" ? [rule.value] : [];
}

function serversIn(rule: Condition): NamedServer[] {
  return textsOf(rule).flatMap((text) => {
    const [, origin = "", open] =
      /^(https?:\/\/(?:[\w.-]+|\[[\da-f:.]+\])(?::\d+)?)(?:(:$|:?\*)|[/?]|$)/i.exec(`${text}`) ?? [];
    if (!URL.canParse(origin)) return [];
    const url = new URL(origin);
    return { hostname: url.hostname, port: open && !url.port ? undefined : portOf(url), rule };
  });
}

const named = new WeakMap<Chain, NamedServer[]>();

/** The servers that the token's rules on `fetch` write out, whether they allow or ask. */
export function namedServers(chain: Chain): NamedServer[] {
  if (!named.has(chain)) {
    const rules = caveatsOf(chain.links).flatMap((one) => definitionOf(one).choices?.(one.value, "fetch") ?? []);
    named.set(
      chain,
      rules
        .flat()
        .filter(({ name }) => name === "url")
        .flatMap(serversIn),
    );
  }
  return named.get(chain) as NamedServer[];
}

/** For each of the token's lists of entries: whether it allows the call, asks about it or refuses it. */
function listsFor(chain: Chain, args: FetchArgs): string[] {
  const tests = testsOn(new Arguments(args));
  const all = allEntries(caveatsOf(chain.links));
  return all.map((entries) => decidingEntry(entries, "fetch", tests)?.list ?? "deny");
}

/** A request to the machine passes only by a rule that names it, or by a human. An observed call meets no human. */
export function unnamedService(chain: Chain, url: URL, args: FetchArgs, observe: boolean): Refusal | undefined {
  if (!isMachines(url.hostname)) return undefined;
  const servers = namedServers(chain).filter(
    ({ hostname, port }) => hostname === url.hostname && (port ?? portOf(url)) === portOf(url),
  );
  if (servers.some(({ rule }) => observe || ruleAdmits(rule, args.url))) return undefined;
  if (!observe && listsFor(chain, args).includes("ask")) return undefined;
  return new Refusal(
    "off_limits",
    `${url.host} is this machine or its own link, and no rule of the token names this URL`,
    {
      hint: `to allow it, give the grant a fetch entry with: url prefix ${url.origin}/`,
    },
  );
}
