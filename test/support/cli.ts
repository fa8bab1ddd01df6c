/** Runs the built command, in a scratch folder with a home of its own. Both are removed when the test ends. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { runInProcess } from "./in-process.js";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(PROJECT, "bin/trustchain.js");

export interface Ran {
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  input?: string | Buffer;
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Gives the command a process of its own, for a test in which that is the point. */
  process?: boolean;
}

/** A command's words: a list, or a line in which 'single quotes' keep spaces. */
export type Words = string | readonly string[];

export const wordsOf = (words: Words) =>
  typeof words === "string" ? [...words.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word) : words;

export function finished(child: ChildProcessWithoutNullStreams) {
  const [stdout, stderr]: Buffer[][] = [[], []];
  child.stdout.on("data", (chunk) => stdout.push(chunk));
  child.stderr.on("data", (chunk) => stderr.push(chunk));
  return new Promise<Ran>((resolve, reject) => {
    child.on("error", reject).on("close", (status, signal) => {
      resolve({ status, signal, stdout: String(Buffer.concat(stdout)), stderr: String(Buffer.concat(stderr)) });
    });
  });
}

/** These commands start other programs, which inherit their streams. */
const STARTS_PROGRAMS = ["exec", "mcp", "mediate", "spawn", "doctor"];

/** Node reads its own variables only as it starts, and /dev/stdin and its like belong to a process. */
function needsProcess(words: readonly string[], options: RunOptions) {
  const command = words.find((word) => word !== "--json") ?? "";
  const setsUpNode = Object.keys(options.env ?? {}).some((name) => name.startsWith("NODE_"));
  const usesStreams = words.some((word) => word === "--" || word === "--cursor" || /\/dev\/(?:std|fd)/.test(word));
  return options.process || STARTS_PROGRAMS.includes(command) || setsUpNode || usesStreams;
}

/** How many calls of `run` have not yet ended. */
let running = 0;

export class Desk {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "trustchain-")));
  readonly home = join(this.folder, "home");
  /** `trustchain` is on its PATH. */
  readonly env: Record<string, string | undefined>;

  constructor() {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(?:TRUSTCHAIN_(?!BACKEND)|NODE_EXTRA_CA_CERTS|FORCE_COLOR|NO_COLOR)/.test(name),
    );
    this.write(".bin/trustchain", `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`, 0o755);
    const PATH = `${this.path(".bin")}:${process.env.PATH}`;
    this.env = { ...Object.fromEntries(inherited), PATH, TRUSTCHAIN_HOME: this.home };
  }

  path = (name: string) => join(this.folder, name);
  exists = (name: string) => existsSync(this.path(name));
  read = (name: string) => readFileSync(this.path(name), "utf8");

  write(name: string, content: string | Buffer, mode = 0o600) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content, { mode });
    return this.path(name);
  }

  spawn(program: string, args: readonly string[], { env, cwd = this.folder }: RunOptions = {}) {
    const child = spawn(program, args, { cwd, env: { ...this.env, ...env } });
    child.stdin.on("error", () => undefined);
    return child;
  }

  /** Starts `trustchain`, and leaves its stdin open. */
  start = (words: Words, options?: RunOptions) => this.spawn(process.execPath, [BIN, ...wordsOf(words)], options);

  /** Runs `trustchain` in this process where it can. Runs that overlap are real processes, so a race is a real one. */
  async run(words: Words, options: RunOptions = {}): Promise<Ran> {
    const { input = "", env, cwd = this.folder } = options;
    running++;
    try {
      // This lets the other runs of a Promise.all be counted first.
      await Promise.resolve();
      if (running === 1 && !needsProcess(wordsOf(words), options))
        return await runInProcess(wordsOf(words), input, { ...this.env, ...env }, cwd);
      const child = this.start(words, options);
      child.stdin.end(input);
      return await finished(child);
    } finally {
      running--;
    }
  }

  /** Runs a bash script. */
  sh(script: string, options: RunOptions = {}) {
    const child = this.spawn("bash", ["-c", script], options);
    child.stdin.end(options.input);
    return finished(child);
  }

  /** Runs each command in turn, fails the test unless it exits 0, and gives the last one's stdout. */
  async ok(...commands: Words[]) {
    let stdout = "";
    for (const words of commands) {
      const ran = await this.run(words);
      if (ran.status !== 0) throw new Error(`trustchain ${words} exited ${ran.status}:\n${ran.stderr}${ran.stdout}`);
      stdout = ran.stdout;
    }
    return stdout;
  }

  /** Runs a command with `--json`. Gives the object that it printed, with its exit status as `exit`. */
  async json(words: Words, options?: RunOptions) {
    const { status, stdout } = await this.run(["--json", ...wordsOf(words)], options);
    return { ...JSON.parse(stdout), exit: status };
  }

  async keys(...names: string[]) {
    const dids: Record<string, string> = {};
    for (const name of names) dids[name] = (await this.ok(["keygen", name])).trim();
    return dids;
  }

  remove() {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export function newDesk() {
  const desk = new Desk();
  onTestFinished(() => desk.remove());
  return desk;
}

/** Like `Promise.all(items.map(each))`, but one at a time, so that commands can run in this process. */
export async function inTurn<I, T>(items: readonly I[], each: (item: I) => Promise<T>) {
  const results: T[] = [];
  for (const item of items) results.push(await each(item));
  return results;
}
