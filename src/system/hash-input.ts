/** What a call relied on: a file, by the SHA-256 of its bytes as they are, or that hash itself. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { fileFailure, takeStdin } from "./files.js";

export async function hashOfInput(given: string): Promise<string> {
  const [, stated] = /^(?:sha256:)?([0-9a-f]{64})$/i.exec(given.trim()) ?? [];
  if (stated) return stated.toLowerCase();
  const hash = createHash("sha256");
  try {
    for await (const chunk of given === "-" ? takeStdin() : createReadStream(given)) hash.update(chunk);
  } catch (error) {
    throw fileFailure("read", given, error);
  }
  return hash.digest("hex");
}
