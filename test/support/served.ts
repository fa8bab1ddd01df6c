/** A served gate on loopback, as a real process with a home of its own. It is stopped when the test ends. */
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { type Desk, finished, type Ran, type RunOptions, type Words, wordsOf } from "./cli.js";

export interface ServedGate {
  readonly url: string;
  /** The recorder's public key, in hex. */
  readonly key: string;
  /** `--gate URL --gate-key KEY`, and the same as settings. */
  readonly flags: string;
  readonly env: { TRUSTCHAIN_GATE: string; TRUSTCHAIN_GATE_KEY: string };
  /** What the server has written to stderr so far. */
  stderr(): string;
  /** Sends a signal, and waits for the server to end. */
  stop(signal?: NodeJS.Signals): Promise<Ran>;
  /** Starts it again on the same port, once it has ended. */
  restart(): Promise<ServedGate>;
}

export interface ServeOptions extends RunOptions {
  /** The gate's home, inside the desk. The default is `gate`. */
  home?: string;
  port?: number | string;
}

/**
 * Runs `serve` with these flags, after `audit init` if its home is new. The home knows no key by name, so give a root
 * as a DID or a file: `await startGate(desk, "--root home/keys/root.pub")`.
 */
export async function startGate(desk: Desk, flags: Words, options: ServeOptions = {}): Promise<ServedGate> {
  const { home = "gate", port = 0 } = options;
  const own = { TRUSTCHAIN_HOME: desk.path(home), TRUSTCHAIN_GATE: undefined, TRUSTCHAIN_GATE_KEY: undefined };
  const run = { ...options, env: { ...own, ...options.env } };
  if (!desk.exists(home)) {
    const made = await desk.run("audit init", run);
    if (made.status !== 0) throw new Error(`audit init exited ${made.status}:\n${made.stderr}`);
  }
  const child = desk.start(["serve", "--json", "--listen", String(port), ...wordsOf(flags)], run);
  const ended = finished(child);
  let stderr = "";
  child.stderr.on("data", (chunk) => (stderr += chunk));
  const stop = (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(async () => void (await stop("SIGKILL")));
  const line = await Promise.race([once(child.stdout, "data").then(String), ended.then(() => "{}")]);
  const { url, gate_key: key } = JSON.parse(line);
  if (!url) throw new Error(`serve did not start:\n${line}${stderr}`);
  return {
    url,
    key,
    flags: `--gate ${url} --gate-key ${key}`,
    env: { TRUSTCHAIN_GATE: url, TRUSTCHAIN_GATE_KEY: key },
    stderr: () => stderr,
    stop,
    restart: () => ended.then(() => startGate(desk, flags, { ...options, port: new URL(url).port })),
  };
}
