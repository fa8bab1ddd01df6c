/**
 * What a name such as `order.items.price` may stand for in a call. A tool may read it as a nested value, in each element
 * of a list on the way, as a key with that literal name, or as any mix of the two. It may also fold the names.
 */
import { isList, isObject, type Json, type JsonObject, type Scalar } from "../../json/value.js";
import type { Arguments, Scan } from "../arguments.js";
import { foldName } from "./fold.js";

export interface Readings {
  /** Every value that the name may stand for. */
  readonly values: readonly Json[];
  /** Whether one of them is under the name exactly as it is spelled. */
  readonly found: boolean;
  /** Whether an element of a list on the way lacks the rest of the name. */
  readonly lacking: boolean;
  /** The text, numbers and booleans that stand where the name needs an object. */
  readonly dead: readonly Scalar[];
}

/** An object's keys by their folded names. It is made once, however many rules look in the object. */
type KeyIndex = (object: JsonObject) => ReadonlyMap<string, readonly string[]>;

const newKeyIndex: Scan<KeyIndex> = () => {
  const indexes = new Map<JsonObject, Map<string, string[]>>();
  return (object) => {
    const known = indexes.get(object);
    if (known) return known;
    const index = new Map<string, string[]>();
    for (const key of Object.keys(object)) {
      const name = foldName(key);
      const keys = index.get(name) ?? [];
      keys.push(key);
      index.set(name, keys);
    }
    indexes.set(object, index);
    return index;
  };
};

function read(name: string, all: Json, keysOf: KeyIndex): Readings {
  const result = { values: [] as Json[], found: false, lacking: false, dead: [] as Scalar[] };

  /** Looks for `rest` in a value, and says whether it is there as spelled. */
  const visit = (value: Json, rest: string, isExact: boolean): boolean => {
    if (isList(value)) {
      // A segment that is a number may also be an index.
      const [, index, after] = /^(\d+)(?:\.(.*))?$/s.exec(rest) ?? [];
      const element = index === undefined ? undefined : value[Number(index)];
      if (element !== undefined && after === undefined) result.values.push(element);
      else if (element !== undefined) visit(element, after as string, false);
      const holding = value.filter((item) => visit(item, rest, isExact)).length;
      if (isExact && holding < value.length) result.lacking = true;
      return holding > 0;
    }
    if (!isObject(value)) {
      if (value !== null) result.dead.push(value);
      return false;
    }
    const index = keysOf(value);
    let isThere = false;
    for (let end = -1; end < rest.length; ) {
      end = rest.indexOf(".", end + 1);
      if (end === -1) end = rest.length;
      const head = rest.slice(0, end);
      for (const key of index.get(foldName(head)) ?? []) {
        const inner = value[key] ?? null;
        const exact = isExact && key === head;
        if (end === rest.length) result.values.push(inner);
        if (end === rest.length ? exact : visit(inner, rest.slice(end + 1), exact)) isThere = true;
      }
    }
    return isThere;
  };

  result.found = isObject(all) && visit(all, name, true);
  return result;
}

const newCache: Scan<Map<string, Readings>> = () => new Map();

export function readingsOf(args: Arguments, name: string): Readings {
  const cache = args.scanAll(newCache);
  if (!cache.has(name)) cache.set(name, read(name, args.all, args.scanAll(newKeyIndex)));
  return cache.get(name) as Readings;
}
