/** `matches`: the argument is a path that fits one of the listed globs, and none of those under `except`. */
import * as v from "valibot";
import type { Json } from "../../json/value.js";
import { readEach, type Scan } from "../arguments.js";
import { decoded, staysInside } from "../paths-and-hosts.js";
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
  const all = readEach(value, (item) => (isReadable(item) ? item : undefined));
  return all && [...new Set(all)];
};

/** Some systems ignore case, and some take a backslash for a slash. */
const loosely = (path: string): string => segmented(foldLoosely(path).replaceAll("\\", "/"));

/** Nobody knows where a relative glob starts, so one that takes paths away, or gives them back, counts at any depth. */
export const atAnyDepth = (pattern: string): string => (pattern.startsWith("/") ? pattern : `**/${pattern}`);

function fitsOneOf(globs: readonly string[], form: (path: string) => string): (path: string) => boolean {
  const tests = globs.map((pattern) => globTest(form(pattern)));
  return (path) => {
    const formed = tests.length > 0 ? form(path) : "";
    return tests.some((test) => test(formed));
  };
}

/** The test for globs that take paths away. A relative path may be anywhere, so it fits any absolute glob. */
function mayFit(globs: readonly string[]): (path: string) => boolean {
  const fits = fitsOneOf(globs.map(atAnyDepth), loosely);
  const isAnchored = globs.some((pattern) => pattern.startsWith("/"));
  return (path) => (isAnchored && !path.startsWith("/")) || fits(path);
}

const shape = v.strictObject({
  ...aimed,
  rule: v.literal("matches"),
  globs: v.array(glob),
  except: v.optional(v.array(glob)),
});

export const matchesRule = defineRule(shape, {
  allows({ name, globs, except = [] }, args) {
    const fits = fitsOneOf(globs, segmented);
    const isExcepted = mayFit(except);
    return (
      args.scan(name, paths)?.every((path) => fits(path) && !isExcepted(path) && !isExcepted(decoded(path))) ?? false
    );
  },
  denies({ globs, except = [] }) {
    const fits = mayFit(globs);
    const isExcepted = fitsOneOf(except.map(atAnyDepth), segmented);
    return (item) => !isReadable(item) || (fits(item) && !isExcepted(item));
  },
  // `token/compare/rules.ts` compares globs with one another, and with folders.
  widens: () => false,
  describe: ({ name, globs, except }) =>
    `${name} matches ${globs.join(", ")}${except ? ` except ${except.join(", ")}` : ""}`,
  cause: (_, value) =>
    typeof value === "string" && !isReadable(value)
      ? 'which is empty, starts with "~", or holds ".." or a control character'
      : undefined,
});
