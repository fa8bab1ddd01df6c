/** A grant file: a token's rights, in YAML or JSON, for a team to keep in git. */

import { dirname, resolve } from "node:path";
import { closedOptions } from "../core/base/options.js";
import { MILLISECONDS, parseDuration, parseTypedTime } from "../core/base/time.js";
import { usage } from "../core/base/usage.js";
import { ENTRY_LISTS } from "../core/caveats/entries.js";
import type { Caveat } from "../core/caveats/index.js";
import { parseOnlyArgs, readNumber, scalarOf } from "../core/caveats/rules/parse.js";
import { parseRule, type Rule } from "../core/caveats/where.js";
import type { Did } from "../core/crypto/identity.js";
import type { JsonNumber } from "../core/json/value.js";
import type { Grant } from "../core/mint/grant.js";
import { approversIn, sourcesIn, withApprovers, withSources } from "../core/mint/sources.js";
import { parseClass, parseDecay, parsePinned } from "../core/mint/typed.js";
import { type Identity, type KeyReference, loadIdentity, usable } from "../keys/find.js";
import { nameOf, readText } from "../system/files.js";
import { parseYaml, YAML_BYTES, type YamlNode } from "../system/yaml-file.js";
import { countIn, entriesIn, namesIn, panelIn, type ReadEntries, someItems } from "./entries.js";
import { Places, projectOf } from "./places.js";

export const MACHINE_PARTS = ["toolchains", "model", "repository", "registries"] as const;
export type MachinePart = (typeof MACHINE_PARTS)[number];

export interface GrantFile {
  /** All that does not depend on the time or on keys. */
  readonly grant: Grant & Pick<ReadEntries, "entries">;
  /** In milliseconds. */
  readonly ttl?: number;
  /** Its approvers are keys as the file names them. */
  readonly quorum?: Grant["quorum"];
  /** Where a key's relative path starts. */
  readonly folder?: string;
  readonly lines: ReadEntries["lines"];
  /** The parts that `init` adds for the machine on which it signs. */
  readonly machine: readonly MachinePart[];
  /** Each rule that has a path from `.` or `~`, as it was written and in full. */
  readonly resolved: ReadonlyMap<string, string>;
  readonly text: string;
}

export interface GrantFileOptions {
  /** The folder that `.` stands for. The default is the one above the file's `.trustchain`, or else the current one. */
  readonly project?: string;
}

const FIELDS = [
  "version",
  ...ENTRY_LISTS,
  "machine",
  "intent",
  "ttl",
  "expires",
  "not_before",
  "depth",
  "audience",
  "max_cost",
  "max_uses",
  "budget",
  "resource",
  "where",
  "only_args",
  "any_resource",
  "context",
  "custom",
  "require_approval",
  "approvers",
  "threshold",
  "decay",
  "no_decay",
  "decay_approvers",
  "decay_threshold",
] as const;

type Fields = Partial<Record<(typeof FIELDS)[number], YamlNode>>;

const amount = (node?: YamlNode): JsonNumber | undefined =>
  node?.as("a number such as 100 or 0.25", (text) => (text.startsWith("-") ? undefined : readNumber(text)));
const time = (node?: YamlNode): number | undefined =>
  node?.as("a time with its zone, such as 2030-01-31T09:00:00Z", parseTypedTime);
const truth = (node?: YamlNode): boolean | undefined =>
  node?.as("true or false", (text) => (/^(?:true|false)$/i.test(text) ? text.toLowerCase() === "true" : undefined));
const each = (node?: YamlNode): YamlNode[] => (node ? someItems(node, "this") : []);

/** Either `NAME=VALUE` as the flag takes it, or `NAME: VALUE`. */
function pinnedIn(type: "context" | "custom", node?: YamlNode): Caveat[] {
  if (!node?.isMap) return each(node).map((item) => item.read((text) => parsePinned(type, text)));
  return node.pairs().map(([name, value]) => ({
    type,
    value: { key: name.text(), value: type === "context" ? value.text() : scalarOf(value.text()) },
  })) as Caveat[];
}

/** A list of names is one closed list. An item that names its action is a list of its own. */
function onlyArgsIn(node?: YamlNode): Rule[] {
  const isAimed = (item: YamlNode): boolean => /:\s/.test(item.text());
  const aimedLists = each(node).filter(isAimed);
  const plain = each(node).filter((item) => !isAimed(item));
  const names = plain.flatMap((item) => item.read(parseOnlyArgs).names);
  return [
    ...aimedLists.map((item) => item.read(parseOnlyArgs)),
    ...(names.length > 0 ? [{ rule: "only", names } as const] : []),
  ];
}

/** Either the flag's text, or a list of classes for each hop, as in a kernel. */
function decayIn({ decay, no_decay }: Fields): Grant["decay"] {
  if (decay && truth(no_decay)) throw decay.fault("decay cannot be given with no_decay");
  if (!decay) return truth(no_decay) ? false : undefined;
  return decay
    .items()
    .flatMap((hop) =>
      hop.items()[0] === hop ? hop.read(parseDecay) : [hop.items().map((name) => name.read(parseClass))],
    );
}

function quorumIn({ require_approval: actions, approvers, threshold }: Fields): Grant["quorum"] {
  const panel = actions && approvers && panelIn(approvers, threshold);
  if (panel) return { actions: namesIn(actions), ...panel };
  const stray = actions ?? approvers ?? threshold;
  if (stray) throw stray.fault("a quorum needs both require_approval and approvers");
  return undefined;
}

function machineIn(node?: YamlNode): MachinePart[] {
  const wanted = `one of ${MACHINE_PARTS.join(", ")}`;
  const named = each(node).map((item) => item.as(wanted, (text) => MACHINE_PARTS.find((part) => part === text)));
  return MACHINE_PARTS.filter((part) => named.includes(part));
}

function grantIn(top: YamlNode, places: Places): Omit<GrantFile, "text" | "folder"> {
  if (top.isEmpty) throw top.fault("the file is empty");
  const fields = top.fields(FIELDS);
  if (!fields.version) throw top.fault("a grant file must have version: 1");
  fields.version.as("1, the only version that this release reads", (text) => (Number(text) === 1 ? 1 : undefined));
  if (fields.ttl && fields.expires) throw fields.expires.fault("expires cannot be given with ttl");
  if (fields.resource && fields.any_resource && truth(fields.any_resource))
    throw fields.any_resource.fault("any_resource cannot be given with resource");
  const { lines, ...listed } = entriesIn(fields, places);
  if (Object.keys(lines).length === 0) throw top.fault("a grant file needs at least one allow, ask or deny entry");
  const grant = {
    ...listed,
    intent: fields.intent?.text().trim(),
    expiresAt: time(fields.expires),
    notBefore: time(fields.not_before),
    depth: countIn(fields.depth),
    audiences: fields.audience && namesIn(fields.audience),
    maxCost: amount(fields.max_cost),
    maxUses: countIn(fields.max_uses),
    budget: amount(fields.budget),
    resources: fields.resource && each(fields.resource).map((item) => item.text()),
    anyResource: truth(fields.any_resource),
    rules: [
      ...each(fields.where).map((item) => item.read((text) => parseRule(places.rule(text)))),
      ...onlyArgsIn(fields.only_args),
    ],
    caveats: [...pinnedIn("context", fields.context), ...pinnedIn("custom", fields.custom)],
    decay: decayIn(fields),
    decayApprovers: panelIn(fields.decay_approvers, fields.decay_threshold),
  };
  const ttl = fields.ttl?.as("a duration such as 30m, 1.5h or 2d", parseDuration);
  return { grant, ttl, quorum: quorumIn(fields), lines, machine: machineIn(fields.machine), resolved: places.resolved };
}

/**
 * By itself, a glob such as `./src/**` is for relative paths. It starts at the project once the grant has one: where
 * the caller names it, or the file has `machine` or another path from `.` or `~`.
 */
async function fileFrom(text: string, name: string, project?: string, folder?: string): Promise<GrantFile> {
  const top = await parseYaml(name, text);
  const read = (inGlobs: boolean): GrantFile => ({
    ...grantIn(top, new Places(project ?? projectOf(folder), inGlobs)),
    text,
    folder,
  });
  const file = read(project !== undefined);
  return file.machine.length > 0 || file.resolved.size > 0 ? read(true) : file;
}

const checkOptions = closedOptions<GrantFileOptions>("the grant file's options", { project: "any" });

/** Reads a grant file's text. An unknown field or a bad rule is refused, with its line. */
export function parseGrantFile(text: string, name = "the grant", options: GrantFileOptions = {}): Promise<GrantFile> {
  checkOptions(options);
  return fileFrom(text, name, options.project);
}

export async function readGrantFile(path: string, options: GrantFileOptions = {}): Promise<GrantFile> {
  checkOptions(options);
  return grantFileFrom(await readText(path, YAML_BYTES), path, options);
}

/** Reads a text as if it were saved at this path, or in another `folder`. */
export function grantFileFrom(
  text: string,
  path: string,
  { project }: GrantFileOptions = {},
  folder = path === "-" ? undefined : dirname(resolve(path)),
): Promise<GrantFile> {
  return fileFrom(text, nameOf(path), project, folder);
}

/** How long a token from the file lasts, or null if it ends at a set time. */
export const ttlOf = ({ ttl, grant }: GrantFile): number | null =>
  ttl ?? (grant.expiresAt === undefined ? MILLISECONDS.h : null);

/** The class that a new entry for this action repeats, since the strictest of an action's classes applies. */
export function classIn({ grant }: GrantFile, action: string): "read" | "reversible" | undefined {
  return (["read", "reversible"] as const).find((name) => grant[name]?.includes(action));
}

/** The grant with the DID of each key that its `vouched` rules and its `ask` entries name. */
export async function withSourcesFound<G extends Grant>(grant: G, find: (key: string) => Promise<Did>): Promise<G> {
  const found = [...sourcesIn(grant), ...approversIn(grant)].map(async (key) => [key, await find(key)] as const);
  const dids = new Map(await Promise.all(found));
  return withApprovers(withSources(grant, dids), dids);
}

/** The grant as of `now`, with its approvers' and sources' keys loaded, ready for `grantCaveats`. */
export async function grantFrom(
  { grant, ttl, quorum, folder, machine }: GrantFile,
  now: number,
  find: (key: KeyReference) => Promise<Identity> = loadIdentity,
): Promise<Grant> {
  if (machine.length > 0)
    throw usage(
      `the grant asks for a machine's ${machine.join(", ")}, which only trustchain init can add`,
      "take its machine field out, and write the entries that it needs",
    );
  const didOfKey = async (text: string): Promise<Did> => usable(await find({ text, folder })).did;
  return {
    ...(await withSourcesFound(grant, didOfKey)),
    expiresAt: ttl === undefined ? grant.expiresAt : Math.max(now, grant.notBefore ?? now) + ttl,
    quorum: quorum && { ...quorum, approvers: await Promise.all(quorum.approvers.map(didOfKey)) },
  };
}
