/** `under`: the argument is an absolute path inside one of the listed folders. */
import * as v from "valibot";
import type { Json } from "../../json/value.js";
import { pathKey } from "../paths-and-hosts.js";
import { aimed, defineRule } from "./definition.js";
import { startingWith } from "./prefix.js";

const folder = v.custom<string>(
  (value) => pathKey(value as Json) !== undefined,
  'must be an absolute path with no ".."',
);

export const underRule = defineRule(
  v.strictObject({ ...aimed, rule: v.literal("under"), folders: v.array(folder) }),
  startingWith({
    keyOf: pathKey,
    prefixesOf: ({ folders }) => folders.map((path) => pathKey(path) as string),
    describe: ({ name, folders }) => `${name} under ${folders.join(", ")}`,
  }),
);
