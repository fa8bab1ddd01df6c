/** Finding the other records that hold what one record holds. It is advice for a person, so it checks no signature. */

import { attempt, Refusal } from "../../core/base/refusal.js";
import { parseJson } from "../../core/json/parse.js";
import { field, isList, isObject, type Json } from "../../core/json/value.js";
import { writeJson, writeSorted } from "../../core/json/write.js";
import { type CustodyRecord, RECORD_BYTES } from "../../ledger/records/record.js";

/** Some records: how many, and the numbers of the first hundred. */
export type Holders = { count: number; readonly records: number[] };

export type Copies = {
  /** Calls with the very same arguments. */
  readonly same: Holders;
  /** The other records that hold one argument's value. `argument` is null for the record's message. */
  readonly values: readonly {
    readonly argument: string | null;
    readonly erasable: Holders;
    /** These hold it in a token or a statement, which is signed and cannot be erased. */
    readonly signed: Holders;
  }[];
};

const LISTED = 100;
/** A shorter value is not looked for, and one shorter than `INSIDE` only as a whole value or in a message. */
const LENGTH = { least: 4, inside: 8, quoted: 40 };

/** What text holds, if it is a JSON document. */
function documentIn(text: Json | undefined): Json | undefined {
  const value = typeof text === "string" ? attempt(() => parseJson(text, RECORD_BYTES)) : undefined;
  return value instanceof Refusal ? undefined : value;
}

function argumentsIn(attachment: Json | undefined): Json | undefined {
  const [invocation, proof, args] = ["invocation", "proof", "args"].map((name) => documentIn(field(attachment, name)));
  return field(field(invocation, "payload"), "args") ?? field(field(proof, "invocation"), "args") ?? args;
}

/** A key such as an address or a path is data, where a plain word only names a field. */
const isData = (key: string): boolean => /[^\w-]/.test(key);

/** Every string and number in a value, as text, and every key that is data. */
function textsIn(value: Json | undefined): string[] {
  if (value === undefined || value === null || typeof value === "boolean") return [];
  if (isList(value)) return value.flatMap(textsIn);
  if (isObject(value)) return [...Object.keys(value).filter(isData), ...Object.values(value).flatMap(textsIn)];
  return [typeof value === "string" ? value : writeJson(value)];
}

const holds = (texts: readonly string[], value: string): boolean =>
  texts.some((text) => (value.length < LENGTH.inside ? text === value : text.includes(value)));

/** A message may give only the start of a value, and may give it as JSON. */
function quotes(message: Json | undefined, value: string): boolean {
  const start = value.slice(0, LENGTH.quoted);
  return typeof message === "string" && [start, writeJson(start).slice(1, -1)].some((form) => message.includes(form));
}

function note(holders: Holders, seq: number): void {
  if (holders.count++ < LISTED) holders.records.push(seq);
}

const none = (): Holders => ({ count: 0, records: [] });

function soughtIn({ attachment }: CustodyRecord, args: Json | undefined): [string | null, string[]][] {
  if (args === undefined) return [[null, textsIn(attachment?.message)]];
  return isObject(args)
    ? Object.entries(args).map(([name, value]) => [name, textsIn(value)])
    : [["arguments", textsIn(args)]];
}

/** The name of an argument of the record whose value this text repeats. A short value may be there by chance. */
export function argumentRepeatedIn(text: string, record: CustodyRecord): string | undefined {
  const isRepeated = (value: string): boolean => value.length >= LENGTH.inside && text.includes(value);
  return (
    soughtIn(record, argumentsIn(record.attachment)).find(([name, texts]) => name && texts.some(isRepeated))?.[0] ??
    undefined
  );
}

/** Searches the lines of a log, in batches, for what `record` holds. */
export async function copiesOf(
  record: CustodyRecord,
  batches: AsyncIterable<readonly { readonly text: string }[]>,
): Promise<Copies> {
  const args = argumentsIn(record.attachment);
  const whole = args !== undefined && textsIn(args).length > 0 ? writeSorted(args) : undefined;
  const sought = soughtIn(record, args).map(([argument, texts]) => ({
    values: [...new Set(texts)].filter(({ length }) => length >= LENGTH.least),
    found: { argument, erasable: none(), signed: none() },
  }));
  const same = none();
  for await (const batch of record.attachment ? batches : []) {
    for (const line of batch.map(({ text }) => documentIn(text))) {
      const payload = field(field(line, "statement"), "payload");
      const attachment = field(line, "attachment");
      const seq = Number(field(payload, "seq"));
      const theirs = argumentsIn(attachment);
      if (!seq || seq === record.seq) continue;
      if (theirs !== undefined && writeSorted(theirs) === whole) {
        note(same, seq);
        continue;
      }
      const loose = textsIn(theirs ?? documentIn(field(attachment, "proof")));
      const signed = ["token", "statement", "policy"].flatMap((name) => textsIn(documentIn(field(payload, name))));
      for (const { values, found } of sought) {
        if (values.some((value) => holds(loose, value) || quotes(field(attachment, "message"), value)))
          note(found.erasable, seq);
        if (values.some((value) => holds(signed, value))) note(found.signed, seq);
      }
    }
  }
  const values = sought.map(({ found }) => found).filter(({ erasable, signed }) => erasable.count + signed.count > 0);
  return { same, values };
}
