import type { FactSource, LedgerReader } from "../ledger.js";
import { openRecord } from "../records/record.js";

/** Names one fact, and the type of its value. */
export type FactKey<T> = string & { readonly value?: T };

const CARRIED = 16_384;

/** Stored facts, with the changes not yet written laid over them. A key is loaded before it is read. */
export class FactSheet {
  readonly changes = new Map<string, string | null>();
  private readonly known: Map<string, unknown>;

  /** It starts from what an `earlier` sheet knew, if the source holds that sheet's changes and nothing newer. */
  constructor(
    private readonly source: FactSource & Partial<Pick<LedgerReader, "records">>,
    earlier?: FactSheet,
  ) {
    this.known = earlier && earlier.known.size < CARRIED ? earlier.known : new Map();
  }

  async load(keys: readonly string[]): Promise<void> {
    const missing = keys.filter((key) => !this.known.has(key));
    if (missing.length === 0) return;
    const stored = await this.source.facts([...new Set(missing)]);
    for (const key of missing) {
      const text = stored.get(key);
      this.known.set(key, text === undefined ? undefined : JSON.parse(text));
    }
  }

  get<T>(key: FactKey<T>): T | undefined {
    if (!this.known.has(key)) throw new Error(`fact ${key} was read before it was loaded`);
    return this.known.get(key) as T | undefined;
  }

  /** Several lists as one. */
  joined<T>(keys: readonly FactKey<T[]>[]): T[] {
    const items: T[] = [];
    for (const key of keys) for (const item of this.get(key) ?? []) items.push(item);
    return items;
  }

  async read<T>(key: FactKey<T>): Promise<T | undefined> {
    if (!this.known.has(key)) await this.load([key]);
    return this.get(key);
  }

  /** The time of a record, for a fact that was stored without it. Undefined if the source holds only facts. */
  async timeOf(seq: number): Promise<number | undefined> {
    const key: FactKey<number> = `time:${seq}`;
    if (!this.known.has(key)) {
      const [record] = (await this.source.records?.(seq - 1, 1)) ?? [];
      this.known.set(key, record && openRecord(record.line).time);
    }
    return this.get(key);
  }

  set<T>(key: FactKey<T>, value: T | undefined): void {
    this.known.set(key, value);
    this.changes.set(key, value === undefined ? null : JSON.stringify(value));
  }

  /** Adds to a list, unless it is there already. */
  async include(key: FactKey<string[]>, item: string): Promise<void> {
    const items = (await this.read(key)) ?? [];
    if (!items.includes(item)) this.set(key, [...items, item]);
  }
}
