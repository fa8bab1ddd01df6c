import { RULES_VERSION } from "../base/rules-version.js";
import { field, isList, type Json, type JsonNumber } from "../json/value.js";

/** Digests an argument's value into whatever a kind of rule needs. */
export type Scan<T> = (value: Json, rules: number) => T;

/** What an attached belief says. `fault` is why it counts no longer. */
export interface Vouching {
  readonly source: string;
  readonly claim: string;
  readonly confidence: JsonNumber;
  readonly fault?: string;
}

/** Where paths lead, as a guard saw it. One that is not listed leads to itself, and one with no places could lead anywhere. */
export type Disk = {
  /** The absolute paths in the arguments. */
  readonly paths?: Readonly<Record<string, readonly string[]>>;
  /** The folders that the token's rules name. */
  readonly folders?: Readonly<Record<string, readonly string[]>>;
};

/** A call's arguments. Each scan of each argument runs once, however many caveats ask for it. */
export class Arguments {
  private readonly scanned = new Map<Scan<unknown>, Map<Json, unknown>>();

  /** `rules` is the version of the rules by which they are read. With `any` for `beliefs`, every value is vouched for. */
  constructor(
    readonly all: Json,
    readonly rules: number = RULES_VERSION,
    readonly beliefs: readonly Vouching[] | "any" = [],
    readonly disk?: Disk,
  ) {}

  get(name: string): Json | undefined {
    return field(this.all, name);
  }

  /** The scan of one argument, or undefined if the call does not have it. */
  scan<T>(name: string, scan: Scan<T>): T | undefined {
    const value = this.get(name);
    return value === undefined ? undefined : this.once(scan, name, value);
  }

  scanAll<T>(scan: Scan<T>): T {
    return this.once(scan, null, this.all);
  }

  private once<T>(scan: Scan<T>, key: string | null, value: Json): T {
    const results = this.scanned.get(scan) ?? new Map<Json, unknown>();
    this.scanned.set(scan, results);
    if (!results.has(key)) results.set(key, scan(value, this.rules));
    return results.get(key) as T;
  }
}

/**
 * Reads a value, or each element of an array. Undefined if any cannot be read, or if there are none: many tools take
 * an empty list to mean "everything".
 */
export function readEach<T>(value: Json, read: (item: Json) => T | undefined): T[] | undefined {
  const results: T[] = [];
  for (const item of isList(value) ? value : [value]) {
    const result = read(item);
    if (result === undefined) return undefined;
    results.push(result);
  }
  return results.length > 0 ? results : undefined;
}
