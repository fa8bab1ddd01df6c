/**
 * This folder has the flags that several commands share, and reads them into what the library takes.
 *
 * The kinds of value that flags take. Each is parsed or refused; nothing is signed as it was typed.
 */
import { resolve } from "node:path";
import {
  compare,
  HEX_32_PATTERN,
  type JsonNumber,
  parseDuration,
  parseTypedTime,
  quote,
  Refusal,
  readNumber,
} from "../../core/index.js";
import type { KeyReference } from "../../keys/index.js";
import { userPath } from "../../system/index.js";
import type { Value } from "../framework/flag.js";

export function parsed<T>(name: string, wanted: string, read: (text: string) => T | undefined): Value<T> {
  return {
    name,
    parse(text) {
      const value = read(text.trim());
      if (value === undefined) throw new Refusal("usage", `expected ${wanted}, not ${quote(text)}`);
      return value;
    },
  };
}

/** An empty value is most often a shell variable that was never set. */
export function text(name: string): Value<string> {
  return {
    name,
    parse(given) {
      if (given.trim() === "") throw new Refusal("usage", "it is empty");
      return given;
    },
  };
}

export function choice<const T extends string>(name: string, words: readonly T[]): Value<T> {
  const wanted = `one of ${words.join(", ")}`;
  return { ...parsed(name, wanted, (given) => words.find((word) => word === given)), completes: words };
}

/** Values with commas between them. */
export function listOf<T>(value: Value<T>): Value<T[]> {
  return {
    ...value,
    name: `${value.name},...`,
    parse: (given, folder) => given.split(",").map((item) => value.parse(item.trim(), folder)),
  };
}

export const FILE: Value<string> = {
  name: "file",
  completes: "file",
  parse(given, folder) {
    const path = userPath(text("").parse(given));
    return folder ? resolve(folder, path) : path;
  },
};

export const KEY: Value<KeyReference> = {
  name: "key",
  completes: "key",
  parse: (given, folder) => ({ text: userPath(text("").parse(given).trim()), folder }),
};

export const DURATION: Value<number> = parsed(
  "duration",
  "a duration such as 30m, 1.5h or 2d (100 years at most)",
  parseDuration,
);

const A_TIME = "a time with its zone, such as 2030-01-31T09:00:00Z or 2030-01-31T10:00+01:00";

export const TIME: Value<number> = parsed("time", A_TIME, parseTypedTime);

export const PAST: Value<number> = parsed("time", `${A_TIME}, or how long ago, such as 2h`, (given) => {
  const ago = parseDuration(given.replace(/ ago$/, ""));
  return ago === undefined ? parseTypedTime(given) : Date.now() - ago;
});

export const COUNT: Value<number> = parsed("n", "a whole number", (given) =>
  /^\d{1,15}$/.test(given) ? Number(given) : undefined,
);

export const AMOUNT: Value<JsonNumber> = parsed("amount", "a number such as 100 or 0.25", (given) =>
  given.startsWith("-") ? undefined : readNumber(given),
);

export const CONFIDENCE: Value<JsonNumber> = parsed("confidence", "a number from 0 to 1, such as 0.8", (given) => {
  const number = given.startsWith("-") ? undefined : readNumber(given);
  return Number(number) <= 1 && compare(number as JsonNumber, Number(number)) === 0 ? Number(number) : undefined;
});

export const ID: Value<string> = parsed("id", "64 hex digits", (given) =>
  HEX_32_PATTERN.test(given.toLowerCase()) ? given.toLowerCase() : undefined,
);
