/** A throwaway PostgreSQL server on loopback. It needs the server's programs, and no service or account. */
import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { Client } from "pg";
import { afterAll, beforeAll, vi } from "vitest";
import { needs, which } from "./programs.js";

export const PASSWORD = "correct-horse-battery";

/** Debian keeps the server's programs off the PATH. */
function programFolder() {
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const initdb = [which("initdb"), ...versions.map((version) => join(debian, version, "bin/initdb"))].find(
    (path) => path && existsSync(path),
  );
  return initdb && dirname(realpathSync(initdb));
}

const PROGRAMS = programFolder();

/** For `describe.runIf(hasPostgres())`. */
export const hasPostgres = () => PROGRAMS !== undefined || needs("initdb");

/** The server refuses to run as root. */
function account() {
  const idOf = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
}

export async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

export async function sql(url: string, text: string) {
  const client = new Client(url).on("error", () => undefined);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

export class Postgres {
  port = 0;
  folder = "";
  private server: ChildProcess | undefined;
  private databases = 0;

  url = (database = "postgres") => `postgres://admin:${PASSWORD}@127.0.0.1:${this.port}/${database}`;

  /** Writes a file that only the server can read. */
  write(name: string, content: string) {
    const [path, owner] = [join(this.folder, name), account()];
    writeFileSync(path, content, { mode: 0o600 });
    if (owner) chownSync(path, owner.uid, owner.gid);
    return path;
  }

  async create() {
    const owner = account();
    this.folder = mkdtempSync(join(tmpdir(), "trustchain-postgres-"));
    if (owner) chownSync(this.folder, owner.uid, owner.gid);
    const login = ["--username=admin", "--auth=scram-sha-256", `--pwfile=${this.write("password", PASSWORD)}`];
    const args = ["--pgdata=data", "--encoding=UTF8", "--locale=C", "--no-sync", ...login];
    await promisify(execFile)(`${PROGRAMS}/initdb`, args, { cwd: this.folder, ...owner });
    this.port = await freePort();
    await this.start();
  }

  /** Does nothing if it is running. */
  async start(...settings: string[]) {
    const all = [`port=${this.port}`, "listen_addresses=127.0.0.1", "unix_socket_directories=", ...settings];
    const args = ["-D", "data", ...all.flatMap((setting) => ["-c", setting])];
    let log = "";
    const ready = async () => {
      // After a kill it refuses to start until the last of its old processes has gone.
      if (!this.server) {
        const server = spawn(`${PROGRAMS}/postgres`, args, { cwd: this.folder, ...account() });
        server.stderr.on("data", (chunk) => (log = String(chunk)));
        this.server = server.on("exit", () => (this.server = undefined));
      }
      await sql(this.url(), "SELECT").catch((error) => Promise.reject(new Error(`${error.message}\n${log}`)));
    };
    await vi.waitFor(ready, { timeout: 90_000, interval: 50 });
  }

  /** SIGKILL to the server and to each process that it has started: nothing is flushed, and no client is told. */
  async kill() {
    if (!this.server) return;
    const exited = once(this.server, "exit");
    const children = await sql(this.url(), "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()");
    this.server.kill("SIGKILL");
    for (const { pid } of children) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It had ended already.
      }
    }
    await exited;
  }

  async stop() {
    if (!this.server) return;
    const exited = once(this.server, "exit");
    this.server.kill("SIGQUIT");
    await exited;
  }

  async restart(...settings: string[]) {
    await this.stop();
    await this.start(...settings);
  }

  /** The URL of a new, empty database. */
  async database(options = "") {
    const name = `ledger_${++this.databases}`;
    await sql(this.url(), `CREATE DATABASE ${name} ${options}`);
    return this.url(name);
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** A server for the tests of the enclosing `describe`. */
export function usePostgres() {
  const postgres = new Postgres();
  beforeAll(() => postgres.create());
  afterAll(() => postgres.remove());
  return postgres;
}
