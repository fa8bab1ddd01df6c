/** `context` and `custom`: one argument has one value. */
import * as v from "valibot";
import { quote } from "../base/refusal.js";
import { anyJson } from "../json/shape.js";
import type { Json } from "../json/value.js";
import { fingerprint, jsonEqual, show } from "../json/write.js";
import { type ArgRule, admits, pinnedBy } from "./arg.js";
import type { CaveatDefinition } from "./definition.js";

type Pinned<V> = { key: string; value: V };

function pinned<V extends Json>(value: v.GenericSchema<V>): CaveatDefinition<Pinned<V>> {
  return {
    shape: v.strictObject({ key: v.string(), value }) as v.GenericSchema<Pinned<V>>,
    needs: "args",
    check: ({ key, value: wanted }, { args }) =>
      args.scan(key, fingerprint) === fingerprint(wanted)
        ? undefined
        : { code: "argument_not_allowed", message: `argument ${quote(key)} must be ${show(wanted)}` },
    widens(own, above) {
      if (above.type === "arg") return !admits(above.value as ArgRule, own.key, own.value);
      const other = pinnedBy(above);
      return other?.key === own.key && !jsonEqual(other.value, own.value);
    },
    describe: ({ key, value: wanted }) => `${key} = ${show(wanted)}`,
    constrains: ({ key }) => [key],
  };
}

export const context: CaveatDefinition<Pinned<string>> = pinned(v.string());
export const custom: CaveatDefinition<Pinned<Json>> = pinned(anyJson);
