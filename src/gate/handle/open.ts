/** Opening a gate. This is the one place that asks whether it is local or served. */

import { openLedger } from "../../ledger/stores/index.js";
import { GateConnection } from "../remote/connection.js";
import type { GateHandle, GateLocation, GatePolicy, GateUses, GuardHandle, LocalGate } from "./handle.js";
import { type LocalParts, localGuardHandle, localHandle } from "./local.js";
import { servedGuardHandle, servedHandle } from "./served.js";

const connectionTo = (location: Exclude<GateLocation, LocalGate>): GateConnection =>
  location instanceof GateConnection ? location : new GateConnection(location);

async function openLocal<H>(location: LocalGate, uses: GateUses, handleOn: (parts: LocalParts) => H): Promise<H> {
  const ledger = await openLedger(location.ledger, location.lockWait);
  try {
    const recorder = uses.decides || uses.records ? await location.recorder() : undefined;
    return handleOn({ ...uses, ledger, recorder, kernelCopy: location.kernelCopy });
  } catch (error) {
    await ledger.close();
    throw error;
  }
}

export async function openGate(location: GateLocation, uses: GateUses = {}): Promise<GateHandle> {
  if ("ledger" in location) return openLocal(location, uses, localHandle);
  const connection = connectionTo(location);
  if (uses.records) await connection.ask("/v1/info");
  return servedHandle(connection, uses.decides);
}

/** Only the guard's part of `openGate`, so that a program which runs for every call carries no code for people. */
export async function openGateForGuard(location: GateLocation, decides: GatePolicy): Promise<GuardHandle> {
  if ("ledger" in location) return openLocal(location, { decides }, localGuardHandle);
  return servedGuardHandle(connectionTo(location), decides);
}

/** Runs `work` with what is being opened, and closes that afterwards. */
export async function closing<H extends { close(): Promise<void> }, T>(
  opening: Promise<H>,
  work: (opened: H) => Promise<T>,
): Promise<T> {
  const opened = await opening;
  try {
    return await work(opened);
  } finally {
    await opened.close();
  }
}
