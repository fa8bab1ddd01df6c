/** The sandbox runtime: its proxy, and the command by which it starts a program. Nothing else loads that package. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { FilterRequestCallback, SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { messageOf, Refusal } from "../../../core/base/refusal.js";
import { shellWord } from "../../../core/base/shell-word.js";
import { exists } from "../../../system/files.js";
import { createFile } from "../../../system/save.js";
import type { Mounts } from "../boundary/mounts.js";
import { notStarted, type Programs } from "./programs.js";
import type { RunFolders } from "./run-folders.js";

type Package = typeof import("@anthropic-ai/sandbox-runtime");

/**
 * The key by which the proxy poses as each host. Only programs inside trust it. Making one takes as long as the rest of
 * a start, so one serves for a year.
 */
function authorityIn(store: string, { generateCa }: Package): string {
  const path = join(store, `authority-${new Date().getUTCFullYear()}.pem`);
  if (exists(path)) return path;
  const { keyPem, certPem } = generateCa({ cn: "trustchain run" });
  mkdirSync(store, { recursive: true, mode: 0o700 });
  createFile(path, keyPem + certPem, 0o600);
  return path;
}

/** The runtime's relay outside would die with a Ctrl-C that was meant for the program, and outlive a kill of the run. */
const socatWrapper = ({ socat, setsid, setpriv }: Programs): string => `#!/bin/sh
case $1 in UNIX-LISTEN:*) exec ${[setsid, setpriv].map(shellWord).join(" ")} --pdeathsig KILL ${shellWord(socat)} -b 65536 "$1,backlog=4096" "$2,nodelay" ;; esac
exec ${shellWord(socat)} -b 65536 "$1,nodelay" "$2"
`;

/** The runtime keeps its files in `TMPDIR`, and protects the current folder with stand-ins that git would stumble on. */
async function inOwnFolder<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const { TMPDIR } = process.env;
  process.env.TMPDIR = folder;
  try {
    return await work();
  } catch (error) {
    throw error instanceof Refusal ? error : notStarted(messageOf(error));
  } finally {
    if (TMPDIR === undefined) delete process.env.TMPDIR;
    else process.env.TMPDIR = TMPDIR;
  }
}

const literal = (paths: readonly string[]): SandboxRuntimeConfig["filesystem"]["denyRead"] =>
  paths.map((path) => ({ path, literal: true }));

export class Runtime {
  private constructor(
    private readonly manager: Package["SandboxManager"],
    private readonly folders: RunFolders,
    private readonly bash: string,
    /** All that the program need trust, since every connection ends at the proxy. */
    readonly certificate: string,
  ) {}

  /** Starts the proxy. `store` keeps its key between runs. */
  static async start(
    programs: Programs,
    folders: RunFolders,
    store: string,
    filterRequest: FilterRequestCallback,
  ): Promise<Runtime> {
    const srt: Package = await import("@anthropic-ai/sandbox-runtime");
    const caKeyPath = authorityIn(store, srt);
    const caCertPath = join(folders.shown, "ca.crt");
    writeFileSync(caCertPath, readFileSync(caKeyPath, "utf8").replace(/^.*?(?=-----BEGIN CERTIFICATE)/s, ""));
    const socatPath = join(folders.shown, "socat");
    writeFileSync(socatPath, socatWrapper(programs), { mode: 0o755 });
    const config: SandboxRuntimeConfig = {
      network: {
        allowedDomains: [],
        deniedDomains: [],
        tlsTerminate: { caCertPath, caKeyPath },
        filterRequest,
        refuseOpaqueTunnels: true,
        requireHostMatch: true,
        // The filter refuses these itself, on record.
        ambiguousRequestTarget: "asSpelled",
        // The run's own server is told so that a request came through the proxy. A credential needs TLS all the same.
        allowPlaintextHeaderSet: true,
      },
      filesystem: { denyRead: ["/"], allowWrite: [], denyWrite: [] },
      bwrapPath: programs.bwrap,
      socatPath,
      // The survey has found the files that it would search for.
      ripgrep: { command: "true" },
    };
    const listeners = (["SIGINT", "SIGTERM"] as const).map((signal) => [signal, process.listeners(signal)] as const);
    // Any host may be asked for, since the gate decides each request.
    await inOwnFolder(folders.own, () => srt.SandboxManager.initialize(config, async () => true));
    // The runtime would close its proxy on a signal that the program may live through.
    for (const [signal, before] of listeners)
      for (const listener of process.listeners(signal)) if (!before.includes(listener)) process.off(signal, listener);
    return new Runtime(srt.SandboxManager, folders, programs.bash, caCertPath);
  }

  /** The shell line that runs `script` within these mounts. */
  async wrap(script: string, mounts: Mounts): Promise<string> {
    const { manager, folders } = this;
    const vendor = join(dirname(createRequire(import.meta.url).resolve("@anthropic-ai/sandbox-runtime")), "../vendor");
    const filesystem = {
      denyRead: literal(["/", ...mounts.with("hidden")]),
      allowRead: literal([...mounts.with("read"), vendor, folders.shown, manager.getLinuxHttpSocketPath() ?? vendor]),
      allowWrite: literal([...mounts.with("write"), folders.kept]),
      denyWrite: literal(mounts.with("read").filter((path) => mounts.accessTo(dirname(path)) === "write")),
    };
    const cwd = process.cwd();
    process.chdir(folders.own);
    try {
      const line = `. ${shellWord(script)}`;
      return await inOwnFolder(folders.own, () =>
        manager.wrapWithSandbox(line, this.bash, { filesystem }, undefined, { commandId: "run" }),
      );
    } finally {
      process.chdir(cwd);
    }
  }

  async stop(): Promise<void> {
    await this.manager.reset();
  }
}
