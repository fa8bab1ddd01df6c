/** The programs that a run needs outside the sandbox, and whether this machine can start one. */

import { accessSync, constants } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { attempt, Refusal } from "../../../core/base/refusal.js";
import { shellWord } from "../../../core/base/shell-word.js";
import { readBytes } from "../../../system/files.js";
import { capture } from "../../../system/process/capture.js";
import { entryAt, wayTo } from "../boundary/paths.js";

/** Each program, with the Debian package that has it. */
const PACKAGES = {
  bwrap: "bubblewrap",
  socat: "socat",
  bash: "bash",
  setsid: "util-linux",
  setpriv: "util-linux",
  nsenter: "util-linux",
  mount: "mount",
  script: "bsdutils",
} as const;

export type Programs = Readonly<Record<keyof typeof PACKAGES, string>>;

const WITHOUT = "to guard an agent with no sandbox, give trustchain init the flag --no-sandbox";

const unavailable = (message: string, hint: string): Refusal => new Refusal("sandbox_unavailable", message, { hint });

/** `PATH` without the folders in which a program could have left one of its own to be run outside. */
export function pathWithout(isWritable: (folder: string) => boolean): string {
  const isSafe = (folder: string): boolean => {
    if (!isAbsolute(folder) || folder.endsWith("/node_modules/.bin")) return false;
    const { real, links } = wayTo(folder);
    return ![real, ...links.map(({ path }) => dirname(path))].some(isWritable);
  };
  return (process.env.PATH ?? "").split(":").filter(isSafe).join(":");
}

export function findProgram(name: string, path = process.env.PATH ?? ""): string | undefined {
  const isProgram = (file: string): boolean => {
    if (!entryAt(file)) return false;
    try {
      accessSync(file, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  };
  const found = path
    .split(":")
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
    .find(isProgram);
  return found && wayTo(found).real;
}

export function findPrograms(): Programs {
  if (process.platform !== "linux") throw unavailable("the sandbox works only on Linux", WITHOUT);
  const found = Object.keys(PACKAGES).map((name) => [name, findProgram(name)] as const);
  const missing = found.filter(([, path]) => !path).map(([name]) => name as keyof Programs);
  if (missing.length === 0) return Object.fromEntries(found) as Programs;
  const packages = new Set(missing.map((name) => PACKAGES[name]));
  throw unavailable(
    `the sandbox needs ${missing.join(", ")}, and cannot find ${missing.length > 1 ? "them" : "it"} on PATH`,
    `on Debian or Ubuntu, run: sudo apt-get install ${[...packages].join(" ")}`,
  );
}

/** Settings of the kernel that forbid what the sandbox needs, each with the value that does and the one that mends it. */
const SWITCHES = [
  ["kernel.apparmor_restrict_unprivileged_userns", "1", "0"],
  ["kernel.unprivileged_userns_clone", "0", "1"],
  ["user.max_user_namespaces", "0", "15000"],
] as const;

/** Explains a sandbox that did not start, given what it said. */
export function notStarted(said: string): Refusal {
  const current = (name: string): string | Refusal =>
    attempt(() =>
      readBytes(`/proc/sys/${name.replace(".", "/")}`)
        .toString()
        .trim(),
    );
  const [name, , mended] = SWITCHES.find(([one, forbidding]) => current(one) === forbidding) ?? [];
  const isForbidden = /namespace|uid.map|not permitted|permission denied/i.test(said);
  const mend = name
    ? `run: sudo sysctl -w ${name}=${mended}`
    : `a container must allow user namespaces, as with: docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined; or, ${WITHOUT}`;
  const hint = isForbidden || name ? mend : "see what it would mount, with: trustchain run --dry-run";
  return unavailable(`the sandbox could not start: ${said.trim().split("\n")[0] || "it gave no reason"}`, hint);
}

/** Why no sandbox can start on this machine, if that is so. */
export async function sandboxFault(): Promise<Refusal | undefined> {
  const programs = attempt(findPrograms);
  if (programs instanceof Refusal) return programs;
  const trial = `${shellWord(programs.bwrap)} --unshare-user --unshare-pid --unshare-net --ro-bind / / --proc /proc`;
  const options = { env: {}, input: "", timeout: 10_000, maxBytes: 4096 };
  const ran = await capture(`${trial} ${shellWord(programs.bash)} --version`, options);
  return "fault" in ran ? notStarted(ran.stderr) : undefined;
}
