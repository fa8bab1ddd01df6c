/** Refusals that are no verdict: a caller's mistake, or a fault. */
import { messageOf, Refusal } from "./refusal.js";

export function usage(message: string, hint?: string): Refusal {
  return new Refusal("usage", message, { hint });
}

/** Turns any error into a refusal, so that a failure is never mistaken for a success. */
export function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  return new Refusal(error instanceof Error && "syscall" in error ? "unreadable" : "internal", messageOf(error));
}
