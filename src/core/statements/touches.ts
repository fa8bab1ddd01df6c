/**
 * What a guard says that a call touches. Nobody signs it, so the verifier lets it add refusals and never rights. The
 * call's record keeps it, so that an audit reaches the same verdict with no disk to look at.
 */
import * as v from "valibot";
import { Refusal } from "../base/refusal.js";
import type { Disk } from "../caveats/arguments.js";
import { anyJson, shaped } from "../json/shape.js";
import type { Json } from "../json/value.js";
import { writeJson } from "../json/write.js";

/** The files that one word of a shell line names: as they are written, and where they lead. */
export type NamedFiles = {
  readonly word: string;
  /** A file that is there may be read. One that the line would make is written. */
  readonly use: "read" | "write";
  readonly paths: readonly string[];
};

export type Touches = Disk & {
  /** No `deny` of the token or the kernel may match the use of one of these. */
  readonly files?: readonly NamedFiles[];
  /** The same call under other names. No `deny` of the token or the kernel may match one. */
  readonly aliases?: readonly { readonly action: string; readonly args: Json }[];
  /** Other arguments that the tool may take the call to have. Each is judged as the signed ones are. */
  readonly variants?: readonly Json[];
};

/** Room for the most files that a shell line may name. */
const MOST_BYTES = 2 * 2 ** 20;

const paths = v.array(v.string());
const places = v.optional(v.record(v.pipe(v.string(), v.startsWith("/", "must be an absolute path")), paths));

export const touchesShape = v.strictObject({
  paths: places,
  folders: places,
  files: v.optional(v.array(v.strictObject({ word: v.string(), use: v.picklist(["read", "write"]), paths }))),
  aliases: v.optional(v.array(v.strictObject({ action: v.string(), args: anyJson }))),
  variants: v.optional(v.array(anyJson)),
}) as v.GenericSchema<Touches>;

export const readTouches = (value: unknown): Touches => shaped(touchesShape, value, "list of what the call touches");

export const touchesText = (touches: Touches): string => writeJson(touches as Json);

/** Throws for what a record could not keep. Aliases and variants repeat the arguments, which have a limit of their own. */
export function checkTouches(touches: Touches): void {
  const { paths, folders, files } = readTouches(touches);
  if (touchesText({ paths, folders, files }).length <= MOST_BYTES) return;
  throw new Refusal("too_large", "the call touches more files than a record can keep", { hint: "split it up" });
}
