/** What changes for a command that is inside `trustchain run`, where there is no key, home or ledger. */
import { usage } from "../../core/index.js";

/** The folder of the run that this process is inside, if any. */
export const runFolder = (): string | undefined => process.env.TRUSTCHAIN_RUN || undefined;

/** For a command that needs the holder's key itself. */
export function refuseInRun(command: string, instead: string): void {
  if (runFolder())
    throw usage(`${command} cannot work inside trustchain run, which keeps the key and the ledger outside`, instead);
}
