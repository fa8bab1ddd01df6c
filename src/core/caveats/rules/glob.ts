/** Globs on paths. Matching reads the path once, whatever the glob, so it takes linear time. */
import { memoize } from "../../base/memoize.js";

/** Stands first in an absolute path. Only `**` can match it, so `*` followed by a slash does not match the root. */
const ROOT = "\0";

/** Puts a slash before each segment of a path or a glob, and drops empty segments and `.`. */
export function segmented(path: string): string {
  return `${path.startsWith("/") ? `/${ROOT}` : ""}/${path}/`.replace(/\/\.?(?=\/)/g, "").slice(0, -1);
}

/** `*` and `**` repeat. `segments` is the slash before a `**` that is a whole segment, and the two may be skipped. */
type Step = string | "*" | "**" | "segments";

function stepsOf(glob: string): Step[] {
  return [...glob.matchAll(/\/(?=\*\*+(?:\/|$))()|\*+|./gs)].map(([text, segments]) =>
    segments !== undefined ? "segments" : text.slice(0, 2),
  );
}

/** Makes the test for a glob. The glob and each path must be `segmented`. */
export const globTest: (glob: string) => (path: string) => boolean = memoize((glob) => {
  const steps = stepsOf(glob);
  // A slash before `**` may be skipped, so only the text between slashes is sure to be in a path that fits.
  const pieces = glob.split(/[*/]+/);
  return (path) => {
    if (!pieces.every((piece) => path.includes(piece))) return false;
    // For each step, the last position in the path at which it was reached.
    const reachedAt = new Int32Array(steps.length + 1).fill(-1);
    let live: number[] = [];
    const reach = (from: number, position: number): void => {
      for (let at = from; reachedAt[at] !== position; at += steps[at] === "segments" ? 2 : 1) {
        reachedAt[at] = position;
        live.push(at);
        if (steps[at] !== "segments" && steps[at] !== "*" && steps[at] !== "**") return;
      }
    };
    reach(0, 0);
    for (let position = 1; position <= path.length && live.length > 0; position++) {
      const character = path[position - 1];
      const before = live;
      live = [];
      for (const at of before) {
        const step = steps[at];
        if (step === "**" || (step === "*" && character !== "/" && character !== ROOT)) reach(at, position);
        else if (step !== "*" && (step === "segments" ? "/" : step) === character) reach(at + 1, position);
      }
    }
    return reachedAt[steps.length] === path.length;
  };
});
