/** `matches`: the argument is a path that fits one of the listed globs. */
import * as v from "valibot";
import type { Json } from "../../json/value.js";
import { readEach, type Scan } from "../arguments.js";
import { staysInside } from "../paths-and-hosts.js";
import { aimed, defineRule } from "./definition.js";
import { foldLoosely } from "./fold.js";
import { globTest, segmented } from "./glob.js";

const GLOB_LENGTH = 512;

const glob = v.custom<string>(
  (value) => typeof value === "string" && value !== "" && value.length <= GLOB_LENGTH && staysInside(value),
  `must be 1 to ${GLOB_LENGTH} characters, with no ".."`,
);

/** A tool may expand a leading `~`, and then the path is not the one that was matched. */
const isReadable = (value: Json): value is string => staysInside(value) && value !== "" && !value.startsWith("~");

const paths: Scan<string[] | undefined> = (value) => {
  const keys = readEach(value, (item) => (isReadable(item) ? segmented(item) : undefined));
  return keys && [...new Set(keys)];
};

/** Some systems ignore case, and some take a backslash for a slash. */
const loosely = (path: string): string => segmented(foldLoosely(path).replaceAll("\\", "/"));

export const matchesRule = defineRule(v.strictObject({ ...aimed, rule: v.literal("matches"), globs: v.array(glob) }), {
  allows({ name, globs }, args) {
    const tests = globs.map((pattern) => globTest(segmented(pattern)));
    return args.scan(name, paths)?.every((path) => tests.some((test) => test(path))) ?? false;
  },
  denies({ globs }) {
    // Nobody knows where a relative glob or a relative path starts, so the one matches at any depth, and the other
    // may be anywhere.
    const tests = globs.map((pattern) => globTest(loosely(pattern.startsWith("/") ? pattern : `**/${pattern}`)));
    const isAnchored = globs.some((pattern) => pattern.startsWith("/"));
    return (item) => {
      if (!isReadable(item) || (isAnchored && !item.startsWith("/"))) return true;
      const path = loosely(item);
      return tests.some((test) => test(path));
    };
  },
  // A glob that starts with `**` is meant to be read within the parent's, so only the others are compared.
  widens: ({ globs }, parent) =>
    parent.alike !== undefined &&
    globs.some((pattern) => pattern.startsWith("/") && !parent.admits(pattern.replaceAll("*", "x"))),
  describe: ({ name, globs }) => `${name} matches ${globs.join(", ")}`,
  cause: (_, value) =>
    typeof value === "string" && !isReadable(value)
      ? 'which is empty, starts with "~", or holds ".." or a control character'
      : undefined,
});
