/** What a call was about, as a reader would say it: a path, a command or a URL, and then any other arguments. */
import { clip } from "../../core/base/refusal.js";
import { isObject, type Json, type JsonObject } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";

const LONGEST = 200;

export interface Subject {
  readonly kind: "path" | "command" | "url" | "push" | "other";
  readonly text: string;
  /** The arguments that `text` does not tell. It is empty if there are none. */
  readonly rest: string;
}

const isText = (value: Json | undefined): boolean => typeof value === "string";
const isFlag = (value: Json | undefined): boolean => typeof value === "boolean";
const isHash = (value: Json | undefined): boolean => typeof value === "string" && /^[0-9a-f]{64}$/.test(value);
const isSize = (value: Json | undefined): boolean => /^\d+$/.test(writeJson(value ?? null));

/** For each kind, the arguments that guards add beside it. Any other is shown, so that none is hidden from the reader. */
const BESIDE = {
  path: { sandboxed: isFlag, private: isFlag, sha256: isHash, bytes: isSize },
  command: { sandboxed: isFlag },
  url: { sandboxed: isFlag, method: isText, writes: isFlag, sha256: isHash, bytes: isSize },
} as const;

/** Cuts the middle out of a long path, so that it keeps its file's name. */
export function clipPath(path: string, length = LONGEST): string {
  if (path.length <= length) return path;
  const name = path.slice(path.lastIndexOf("/") + 1);
  const kept = Math.min(length, Math.max(name.length + 1, Math.ceil(length / 2)));
  return `${path.slice(0, length - kept)}…${path.slice(-kept)}`.toWellFormed();
}

/** Text is quoted unless it is one plain word, so that it cannot pass for another argument. */
const wordFor = (value: Json): string =>
  typeof value === "string" && /^[\w./@+-]+$/.test(value) ? value : writeJson(value);

function listOf(args: JsonObject, without: readonly string[]): string {
  const shown = Object.entries(args).filter(([name]) => !without.includes(name));
  const pairs = shown.map(([name, value]) => {
    const short = name === "path" && typeof value === "string" ? clipPath(value, LONGEST / 2) : value;
    return `${wordFor(name)}: ${wordFor(short ?? null)}`;
  });
  return clip(pairs.join(", "), LONGEST);
}

const branchesIn = (refs: Json | undefined): string[] =>
  Array.isArray(refs)
    ? refs.map((ref) => (typeof ref === "string" ? ref.replace(/^refs\/heads\//, "") : writeJson(ref)))
    : [];

function pushText(url: string, { refs, deletes }: JsonObject): string {
  const deleted = branchesIn(deletes);
  const pushed = branchesIn(refs).filter((name) => !deleted.includes(name));
  const repository = url.replace(/\/git-receive-pack$/, "");
  // A deletion comes first, so that no cut can hide it.
  if (deleted.length === 0) return `push ${clip(pushed.join(", "), 80) || "nothing"} to ${repository}`;
  const also = pushed.length > 0 ? `, and push ${clip(pushed.join(", "), 40)},` : "";
  return `delete ${clip(deleted.join(", "), 60)}${also} at ${repository}`;
}

/** `args` must already be masked. The start of a run is told by its command alone. */
export function subjectOf(args: Json | undefined, isRunStart: boolean): Subject | null {
  if (args === undefined || args === null) return null;
  if (!isObject(args)) return { kind: "other", text: clip(writeJson(args), LONGEST), rest: "" };
  for (const kind of ["command", "url", "path"] as const) {
    const value = args[kind];
    if (typeof value !== "string") continue;
    const isPush = kind === "url" && Array.isArray(args.refs);
    const usual = Object.entries(BESIDE[kind]).flatMap(([name, fits]) => (fits(args[name]) ? name : []));
    const rest = isRunStart ? "" : listOf(args, [kind, ...usual, ...(isPush ? ["refs", "deletes"] : [])]);
    if (kind === "path") return { kind, text: clipPath(value), rest };
    if (kind === "command") return { kind, text: clip(value, LONGEST).replaceAll("\n", "↵"), rest };
    if (isPush) return { kind: "push", text: clip(pushText(value, args), LONGEST), rest };
    return { kind, text: clip(typeof args.method === "string" ? `${args.method} ${value}` : value, LONGEST), rest };
  }
  const text = listOf(args, isFlag(args.sandboxed) ? ["sandboxed"] : []);
  return text ? { kind: "other", text, rest: "" } : null;
}
