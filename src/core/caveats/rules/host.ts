/** `host`: the argument is a web URL on one of the listed hosts. */
import * as v from "valibot";
import { text } from "../../json/shape.js";
import { hostKey, hostPrefix } from "../paths-and-hosts.js";
import { aimed, defineRule } from "./definition.js";
import { startingWith } from "./prefix.js";

const host = text(/^(?:\*\.)?[a-z0-9_][a-z0-9_.-]{0,252}$/, "a lowercase ASCII host name, which may start with *.");

export const hostRule = defineRule(
  v.strictObject({ ...aimed, rule: v.literal("host"), hosts: v.array(host) }),
  startingWith({
    keyOf: hostKey,
    prefixesOf: ({ hosts }) => hosts.map(hostPrefix),
    describe: ({ name, hosts }) => `${name} on host ${hosts.join(", ")}`,
  }),
);
