/** The folders of one run. They go when it ends, even if it is killed. */

import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { fileFailure } from "../../../system/files.js";
import { Child } from "../../../system/process/child.js";

/** Waits for its input to end. Each line names a stand-in, which goes only if it is still empty. */
const SWEEPER = `paths=$(cat)
printf '%s\\n' "$paths" | while IFS= read -r path; do
  if [ -d "$path" ]; then rmdir -- "$path"; elif [ -f "$path" ] && [ ! -s "$path" ]; then rm -- "$path"; fi
done
chmod -R u+rwX -- "$1"; rm -rf -- "$1"`;

export class RunFolders {
  /** Out of the program's reach. */
  readonly own: string;
  /** The program can read it, as `$TRUSTCHAIN_RUN`. */
  readonly shown: string;
  /** The program can write it. */
  readonly kept: string;
  private readonly sweeper: Child;

  constructor() {
    let top: string;
    try {
      // Not in TMPDIR, which a token may share, and which may be too long for the name of a socket.
      top = mkdtempSync(join(realpathSync("/tmp"), "trustchain-run-"));
    } catch (error) {
      throw fileFailure("write", "/tmp", error);
    }
    const options = {
      stdio: ["pipe" as const, "ignore" as const, "ignore" as const],
      cwd: "/",
      env: { PATH: "/usr/bin:/bin" },
    };
    this.sweeper = new Child(["/bin/sh", "-c", SWEEPER, "sweeper", top], { ...options, detached: true });
    this.own = join(top, "own");
    this.shown = join(top, "run");
    this.kept = join(top, "kept");
    for (const folder of [this.own, this.shown, this.kept, join(this.shown, "bin")]) mkdirSync(folder);
  }

  /** Has these stand-ins removed too, in this order. */
  removeLater(paths: readonly string[]): void {
    this.sweeper.process.stdin?.write(paths.map((path) => `${path}\n`).join(""));
  }

  async remove(): Promise<void> {
    this.sweeper.process.stdin?.end();
    await this.sweeper.ended;
  }
}
