/**
 * Finds the documents in JSON Lines as tools leave it: blank lines, CRLF, a byte-order mark where files were joined,
 * and `jq`'s indented form, in which a document runs from a line that is just `{` to one that is just `}`.
 */
import { LIMITS } from "../base/limits.js";
import { Refusal } from "../base/refusal.js";
import { tooLarge } from "./parse.js";

export interface Entry {
  readonly text: string;
  /** The line where it starts, from 1. */
  readonly line: number;
  /** Whether the input ended inside it. */
  readonly unfinished: boolean;
}

/** In the indented form a value takes a line, and an array or object one more to close. */
const INDENTED_LINES = 2 * LIMITS.values;
const PIECE = 65_536;

interface Indented {
  readonly line: number;
  readonly lines: string[];
  length: number;
}

const joined = ({ line, lines }: Indented, unfinished: boolean): Entry => ({
  text: lines.join("\n"),
  line,
  unfinished,
});

export class LineSplitter {
  private partial = "";
  private indented: Indented | undefined;
  private lines = 0;

  constructor(private readonly maxBytes: number) {}

  /** The documents that this piece of text completes. */
  push(text: string): Entry[] {
    const lines = text.split("\n");
    lines[0] = this.partial + lines[0];
    this.partial = lines.pop() as string;
    const entries: Entry[] = [];
    for (const line of lines) {
      this.lines++;
      const entry = line === "" ? undefined : this.take(line, false);
      if (entry) entries.push(entry);
    }
    if (this.partial.length + (this.indented?.length ?? 0) > this.maxBytes) throw tooLarge(this.maxBytes);
    return entries;
  }

  end(): Entry[] {
    this.lines++;
    const last = this.take(this.partial, true);
    return this.indented ? [joined(this.indented, true)] : last ? [last] : [];
  }

  private take(line: string, unfinished: boolean): Entry | undefined {
    const text = line.trim();
    const open = this.indented;
    if (text === "") return undefined;
    if (!open) {
      if (this.lines === 1 && text.startsWith("[")) {
        throw new Refusal("malformed", "it is a JSON array, not one document a line; jq -c '.[]' turns it back");
      }
      if (text !== "{") return { text, line: this.lines, unfinished };
      this.indented = { line: this.lines, lines: [text], length: 1 };
      return undefined;
    }
    open.length += line.length + 1;
    open.lines.push(line);
    if (open.lines.length > INDENTED_LINES) {
      throw new Refusal("too_large", `a document runs over more than ${INDENTED_LINES} lines`);
    }
    if (line.trimEnd() !== "}") return undefined;
    this.indented = undefined;
    return joined(open, false);
  }
}

/** Every document in a text. They are all held at once, so there is a limit to their number. */
export function splitLines(text: string, maxBytes: number): Entry[] {
  const splitter = new LineSplitter(maxBytes);
  const entries: Entry[] = [];
  for (let at = 0; at < text.length && entries.length <= LIMITS.values; at += PIECE) {
    for (const entry of splitter.push(text.slice(at, at + PIECE))) entries.push(entry);
  }
  entries.push(...splitter.end());
  if (entries.length > LIMITS.values) {
    throw new Refusal("too_large", `more than ${LIMITS.values} lines`);
  }
  return entries;
}
