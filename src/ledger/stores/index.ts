/** Opens a ledger by its location: a file or a `postgres://` URL. A store's driver is loaded only when it is used. */
import { resolve } from "node:path";
import { type Ledger, newLedgerId } from "../ledger.js";
import { databaseUrl } from "./location.js";

/**
 * Opens an existing ledger. It never creates one, because a mistyped location would then reset every nonce and budget.
 * A file's lock is waited for by blocking the thread, so a caller with a deadline gives a `lockWait` in milliseconds.
 */
export async function openLedger(location: string, lockWait?: number): Promise<Ledger> {
  const url = databaseUrl(location);
  return url
    ? (await import("./postgres/store.js")).openPostgresLedger(url)
    : (await import("./sqlite.js")).openSqliteLedger(resolve(location), lockWait);
}

/** Creates an empty ledger. Returns false, and changes nothing, if there is one already. */
export async function createLedger(location: string, id: string = newLedgerId()): Promise<boolean> {
  const url = databaseUrl(location);
  return url
    ? (await import("./postgres/store.js")).createPostgresLedger(url, id)
    : (await import("./sqlite.js")).createSqliteLedger(resolve(location), id);
}

/** Returns the location in a form that is safe to show in a message, with no password. */
export function placeOf(location: string): string {
  return databaseUrl(location)?.place ?? resolve(location);
}
