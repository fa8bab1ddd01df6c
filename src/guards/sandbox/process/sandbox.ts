/**
 * This folder starts the sandbox and its program, and cleans up after them.
 *
 * One program in its sandbox: starting it, passing signals on, adding mounts, and ending all that it started.
 */

import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { constants } from "node:os";
import { createInterface } from "node:readline";
import type { Duplex, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { quote, Refusal } from "../../../core/base/refusal.js";
import { Child } from "../../../system/process/child.js";
import type { Ended } from "../../../system/process/foreground.js";
import type { Seal } from "../boundary/boundary.js";
import { entryAt } from "../boundary/paths.js";
import { descendantsOf, freeze, outerPid, send, statOf } from "./family.js";
import type { Launch } from "./launcher.js";
import { notStarted, type Programs } from "./programs.js";
import type { Terminal } from "./terminal.js";

/** Bash reads the home's `.bashrc` if its input is a socket, unless it takes itself for a nested shell. */
const OUTER_ENV = { PATH: "/usr/bin:/bin", HOME: "/nonexistent", SHLVL: "2" };

/** Takes the path of `mount`, and then pairs of an access and a path. A path that has gone again needs no mount. */
const SEAL = `mount=$1; shift
while [ $# -gt 0 ]; do
  if [ "$1" = read ]; then "$mount" -n -c -o rbind,ro,nosuid,nodev -- "$2" "$2"
  elif [ -d "$2" ]; then "$mount" -n -c -t tmpfs -o ro,nosuid,nodev -- none "$2"
  else "$mount" -n -c -o bind,ro,nosuid,nodev -- /dev/null "$2"
  fi || [ ! -e "$2" ] || exit
  shift 2
done`;

/** Root can write these with no capability, and so have the kernel run a program outside. */
const KERNEL_SWITCHES = (
  process.getuid?.() === 0 ? ["sys", "sysrq-trigger", "irq", "bus", "fs", "acpi", "scsi"] : []
).map((name) => `/proc/${name}`);

export interface SandboxOptions {
  readonly programs: Programs;
  /** Bubblewrap's options, and the command that follows them. */
  readonly options: readonly string[];
  readonly command: readonly string[];
  readonly launch: Launch;
  readonly terminal: Terminal | undefined;
  readonly stdout: number;
}

/**
 * Only the root of a user namespace can add a mount later. So an ordinary user's sandbox lies in an outer namespace, in
 * which that user is root and which the program cannot enter.
 */
function bubblewrap({ bwrap }: Programs): string[] {
  const uid = process.getuid?.() ?? 0;
  if (uid === 0) return [bwrap];
  const outer = [
    "--unshare-user",
    "--uid",
    "0",
    "--gid",
    "0",
    "--cap-add",
    "ALL",
    "--dev-bind",
    "/",
    "/",
    "--die-with-parent",
  ];
  return [bwrap, ...outer, "--", bwrap, "--uid", String(uid), "--gid", String(process.getgid?.())];
}

export class Sandbox {
  readonly ended: Promise<Ended>;
  private readonly child: Child;
  private readonly control: Duplex;
  private readonly lines: AsyncIterator<string>;
  private readonly said: Promise<string>;
  /** The program's id outside, and the namespaces in which to mount. */
  private program = 0;
  private namespaces: number[] = [];
  private readonly passed = new Set<NodeJS.Signals>();

  constructor(private readonly given: SandboxOptions) {
    const { programs, options, command, terminal, launch, stdout } = given;
    const standard = [0, stdout, 2].map((descriptor, at) => (launch.terminal?.streams[at] ? "ignore" : descriptor));
    // The options hold paths of any number, and come through a descriptor.
    const words = [
      "/bin/sh",
      "-c",
      'exec "$@" 9>&2 2>&7 7>&-',
      "sandbox",
      ...bubblewrap(programs),
      "--args",
      "8",
      "--",
      ...command,
    ];
    const stdio = [...standard, ...Array<"pipe">(6).fill("pipe")];
    this.child = new Child(words, { stdio, env: OUTER_ENV, cwd: "/", detached: true });
    const pipes = this.child.process.stdio.slice(3) as Duplex[];
    for (const pipe of pipes) pipe.on("error", () => undefined);
    const [control, , , screen, errors, args] = pipes as [Duplex, Duplex, Duplex, Duplex, Duplex, Duplex];
    args.end(options.map((word) => `${word}\0`).join(""));
    this.control = control;
    this.lines = createInterface({ input: control })[Symbol.asyncIterator]();
    // The program can write here too, so only the start is kept.
    let said = "";
    errors.on("data", (chunk: Buffer) => {
      said = (said + chunk).slice(0, 1000);
    });
    this.said = once(errors, "close")
      .catch(() => undefined)
      .then(() => said);
    const shown = terminal ? once(screen, "close").catch(() => undefined) : undefined;
    this.ended = this.child.ended.then(async ({ code, signal }) => {
      for (const descriptor of this.namespaces.splice(0)) closeSync(descriptor);
      await shown;
      return this.endingOf(signal ? 128 + constants.signals[signal] : (code as number));
    });
    void this.ended
      .catch(() => undefined)
      .then(() => this.said)
      .then(() => pipes.map((pipe) => pipe.destroy()));
  }

  /** Resolves once the mounts are made and the program is about to start. It rejects if either cannot be. */
  async ready(): Promise<void> {
    const { command, cwd } = this.given.launch;
    const { value = "" } = await this.lines.next().catch(() => ({ value: "" }));
    const top = this.child.process.pid as number;
    const program = /^ready \d+$/.test(value) ? outerPid(top, Number(value.slice(6))) : undefined;
    if (program) {
      this.program = program;
      const owner = process.getuid?.() === 0 ? program : (descendantsOf(top)[0] as number);
      this.namespaces = [`/proc/${owner}/ns/user`, `/proc/${program}/ns/mnt`].map((path) => openSync(path, "r"));
      await this.seal(KERNEL_SWITCHES.filter(entryAt).map((path) => ({ path, access: "read" })));
      return;
    }
    this.kill();
    (this.child.process.stdio.at(6) as Readable).resume();
    if (value === "missing")
      throw new Refusal(
        "unreadable",
        `cannot start ${quote(command[0] ?? "")}: there is no such program in the sandbox`,
        {
          hint: "if it is installed, the token must allow reading its folder; trustchain run --dry-run shows what is there",
        },
      );
    throw value === "lost"
      ? new Refusal("unreadable", `cannot enter ${quote(cwd)} in the sandbox`)
      : notStarted(await this.said);
  }

  /** Lets the program start. `onStop` is told each time that its terminal stops it, and the program goes on after. */
  async go(onStop: () => Promise<void>): Promise<void> {
    const [sizes, keys, screen] = this.child.process.stdio.slice(4) as Duplex[] as [Duplex, Duplex, Duplex];
    await this.given.terminal?.attach(keys, screen, sizes);
    this.control.write("go\n");
    const follow = async (): Promise<void> => {
      while ((await this.lines.next()).value === "stopped") {
        await onStop();
        this.control.write("go\n");
      }
      this.control.destroy();
    };
    follow().catch(() => undefined);
  }

  /** A terminal's signals reach all of a job. Any other is for the program alone. */
  signal(signal: NodeJS.Signals): void {
    this.passed.add(signal);
    const others = signal === "SIGINT" || signal === "SIGQUIT" ? descendantsOf(this.program) : [];
    for (const pid of [this.program, ...others]) send(pid, signal);
  }

  /** Stops every process inside, and gives the way to let them go on. */
  freeze(): () => void {
    // The program that holds the inner terminal would stop itself for good if it saw its shell stop.
    const shell = this.given.terminal && Number(statOf(this.program)[1]);
    const frozen = freeze(this.child.process.pid as number, shell);
    return () => {
      for (const pid of frozen.toReversed()) send(pid, "SIGCONT");
    };
  }

  kill(): void {
    this.child.signal("SIGKILL");
  }

  /** Mounts over more paths. The program cannot undo that, since it may make no mount of its own. */
  async seal(seals: readonly Seal[]): Promise<void> {
    if (seals.length === 0 || this.namespaces.length === 0) return;
    const { nsenter, mount } = this.given.programs;
    const [user, mounts] = this.namespaces.map((descriptor) => `/proc/${process.pid}/fd/${descriptor}`);
    const enter = [
      nsenter,
      `--user=${user}`,
      `--mount=${mounts}`,
      "--preserve-credentials",
      "/bin/sh",
      "-c",
      SEAL,
      "seal",
      mount,
    ];
    const child = new Child([...enter, ...seals.flatMap(({ access, path }) => [access, path])], {
      stdio: ["ignore", "ignore", "pipe"],
      env: OUTER_ENV,
      detached: true,
    });
    const [{ code }, said] = await Promise.all([child.ended, text(child.process.stderr as Readable)]);
    if (code !== 0 && this.namespaces.length > 0)
      throw new Refusal(
        "sandbox_unavailable",
        `${quote(seals[0]?.path ?? "")} is denied, and could not be hidden again: ${said.trim()}`,
      );
  }

  /** A shell inside has turned a signal into a status. It is taken for one if it came from here or from the terminal. */
  private endingOf(status: number): Ended {
    const known: NodeJS.Signals[] = [...this.passed, ...(this.given.terminal ? (["SIGINT"] as const) : [])];
    return { status, signal: known.find((name) => 128 + constants.signals[name] === status) ?? null };
  }
}
