/**
 * The question about a waiting call, in `run` and in `approve`. The agent chose the call's text, so all of it is fitted
 * to the screen, and whatever is left out is announced.
 */
import * as v from "valibot";
import { formatTime, valuesOfType } from "../../core/index.js";
import type { Reviewable } from "../../oversight/index.js";
import type { Always } from "../../setup/index.js";
import { fitRows, type Screen } from "../io/screen.js";
import { type Line, styled, textOf } from "../io/terminal.js";
import { argumentRows, argumentsOf, type Fitted, field } from "./arguments.js";
import type { Names } from "./names.js";
import { backgroundLines, stopText } from "./request.js";

/** The calls that one answer covers. There are several only if they read from one host. */
export type Question = readonly [Reviewable, ...Reviewable[]];

/** The rows that are left for the answers, and for a complaint about one. */
const ANSWER_ROWS = 3;

/** A request as a run signs it. A call with any other argument is shown as its arguments. */
const requestShape = v.strictObject({
  url: v.string(),
  method: v.pipe(v.string(), v.regex(/^[A-Z]{1,12}$/)),
  writes: v.boolean(),
  sandboxed: v.literal(true),
  refs: v.optional(v.array(v.string())),
  deletes: v.optional(v.array(v.string())),
  sha256: v.optional(v.string()),
  bytes: v.optional(v.number()),
  body: v.optional(v.string()),
});

type WebRequest = v.InferOutput<typeof requestShape>;

interface Subject {
  /** What follows "wants to". */
  readonly verb: string;
  readonly parts: readonly Fitted[];
  /** What has no row at all, such as "3 more read(s)". */
  readonly unseen?: string;
}

function requestIn({ proof: { invocation } }: Reviewable): WebRequest | undefined {
  return invocation.action === "fetch" && v.is(requestShape, invocation.args) ? invocation.args : undefined;
}

const refName = (ref: string): string => ref.replace(/^refs\/heads\/(?!refs\/)/, "");

function push({ url, refs = [], deletes = [] }: WebRequest, { width, height }: Screen): Subject {
  const rows = Math.max(1, Math.floor((height - 2) / 2));
  const list = (label: string, names: readonly string[]): Fitted[] =>
    names.length > 0 ? [field(label, names.map(refName).join(" "), width, rows)] : [];
  const updated = refs.filter((ref) => !deletes.includes(ref));
  const repository = field("repository", url.replace(/\/git-receive-pack$/, ""), width, 2);
  return { verb: "push", parts: [repository, ...list("branches", updated), ...list("DELETES", deletes)] };
}

function request({ method, url, writes, bytes = 0, body }: WebRequest, { width, height }: Screen): Subject {
  const parts = [field(method, url, width, 3)];
  if (bytes > 0) parts.push(field("size", `${bytes} bytes${body === undefined ? ", NOT SHOWN" : ""}`, width));
  if (body !== undefined) parts.push(field("body", body, width, Math.max(1, Math.min(6, height - 4))));
  return { verb: writes ? "send a request" : "read from the network", parts };
}

function reads(calls: Question, { width, height }: Screen): Subject {
  const parts = calls.slice(0, Math.max(1, height)).map((call) => {
    const read = requestIn(call);
    const { args } = call.proof.invocation;
    return read && !read.bytes ? field(read.method, read.url, width) : field("fetch", JSON.stringify(args), width);
  });
  const more = calls.length - parts.length;
  return { verb: `make ${calls.length} reads from one host`, parts, unseen: more ? `${more} more read(s)` : undefined };
}

function subjectOf(calls: Question, room: Screen): Subject {
  if (calls.length > 1) return reads(calls, room);
  const asked = requestIn(calls[0]);
  if (asked?.refs && asked.method === "POST" && asked.body === undefined) return push(asked, room);
  if (asked && !asked.refs && !asked.deletes) return request(asked, room);
  const { action, args } = calls[0].proof.invocation;
  const named = field("action", action, room.width, 2);
  const given = argumentRows(args, room.width, room.height - named.rows.length);
  const unseen = given.unseen > 0 ? `${given.unseen} more argument(s)` : undefined;
  return { verb: "make a call", parts: [named, given], unseen };
}

/** `project` is the folder of the caller's set-up. Where that is not known, the root's own words stand in for it. */
export function questionLines(calls: Question, project: string | undefined, names: Names, screen: Screen): Line[] {
  const { width, height } = screen;
  const [first] = calls;
  const { chain, invocation } = first.proof;
  const who = names.in(chain);
  const [intent] = valuesOfType(chain.links[0]?.caveats ?? [], "intent");
  const context: Fitted[] = [];
  if (project) context.push(field("project", project, width, 2));
  else if (intent) context.push(field("token for", intent, width));
  if (chain.links.length > 1)
    context.push(field("through", chain.links.map(({ issuer }) => who.briefly(issuer)).join(" > "), width));
  if (invocation.audience !== undefined) context.push(field("audience", invocation.audience, width));
  const why = fitRows(stopText(first, who), width, 3);
  const entry = first.stop?.details.caveat?.allows;
  const rule = entry?.startsWith("ask ") ? field("grant says", entry, width).rows : [];
  const used = ANSWER_ROWS + 2 + why.rows.length + rule.length + context.flatMap(({ rows }) => rows).length;
  const { verb, parts, unseen } = subjectOf(calls, { width, height: height - used });
  const place = first.record ? ` (record ${first.record})` : "";
  const title = fitRows(`${who.short(invocation.invoker)} wants to ${verb}${place}`, width);
  const isCut = [title, ...context, ...parts, why].some(({ cut }) => cut);
  const lost = unseen ? `${unseen} are NOT SHOWN` : "Text was cut at each …";
  return [
    [styled("bold", title.rows.join(""))],
    ...[...context, ...parts].flatMap(({ rows }) => rows),
    [styled("red", unseen || isCut ? `${lost}. Answer v to see it all.` : "")],
    ...why.rows.map((row) => [styled("yellow", row)]),
    ...rule,
  ];
}

/** The same calls with nothing left out, and then the chain that they are under. */
export function wholeQuestion(calls: Question, who: Names): string[] {
  const each = calls.flatMap((call) => {
    const { invoker, action, args, audience, inputs, signedAt } = call.proof.invocation;
    return [
      `action: ${action}`,
      "arguments:",
      ...argumentsOf(args).map(({ name, value }) => `  ${name}: ${value}`),
      ...(audience === undefined ? [] : [`audience: ${audience}`]),
      ...inputs.map((hash) => `relied on: ${hash}`),
      `signed ${formatTime(signedAt)} by ${who.full(invoker)}`,
      stopText(call, who),
      "",
    ];
  });
  return [...each, ...backgroundLines(calls[0], who).map(textOf)];
}

export function alwaysLines({ entry, grantFile }: Always): string[] {
  return [`"Always" adds this to the allow list of ${grantFile}:`, "", ...entry.split("\n"), ""];
}
