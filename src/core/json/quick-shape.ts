/**
 * A shape as a plain test, for the usual case in which a value fits. Valibot builds a copy of all that it checks, which
 * costs more than the checking. A value that fails this test goes on to valibot, which decides and says why.
 */
import * as v from "valibot";
import { isObject } from "./value.js";

type Test = (value: unknown) => boolean;

/** The fields that valibot's schemas have between them. */
interface Parts extends v.GenericSchema {
  readonly check: Test;
  readonly literal: unknown;
  readonly item: Parts;
  readonly wrapped: Parts;
  readonly entries: Readonly<Record<string, Parts>>;
}

function objectTest(entries: Parts["entries"]): Test {
  const fields = new Map(
    Object.entries(entries).map(([key, shape]) => [key, { test: compile(shape), needed: shape.type !== "optional" }]),
  );
  const needed = [...fields.values()].filter((field) => field.needed).length;
  return (value) => {
    if (!isObject(value)) return false;
    let found = 0;
    for (const key in value) {
      const field = fields.get(key);
      if (!field?.test(value[key])) return false;
      if (field.needed) found++;
    }
    return found === needed;
  };
}

function compile(shape: Parts): Test {
  const inner = shape.wrapped ?? shape.item;
  const test = inner && compile(inner);
  switch ("pipe" in shape ? "pipe" : shape.type) {
    case "custom":
      return shape.check;
    case "string":
      return (value) => typeof value === "string";
    case "literal":
      return (value) => value === shape.literal;
    case "optional":
      return (value) => value === undefined || test(value);
    case "nullable":
      return (value) => value === null || test(value);
    case "array":
      return (value) => Array.isArray(value) && value.findIndex((item) => !test(item)) < 0;
    case "strict_object":
      return objectTest(shape.entries);
    default:
      return (value) => v.is(shape, value);
  }
}

const tests = new WeakMap<v.GenericSchema, Test>();

export function surelyFits(shape: v.GenericSchema, value: unknown): boolean {
  let test = tests.get(shape);
  if (!test) {
    test = compile(shape as Parts);
    tests.set(shape, test);
  }
  return test(value);
}
