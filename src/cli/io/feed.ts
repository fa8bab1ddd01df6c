/** Stdout as the place of a listing's rows. */
import { EventFile } from "../../system/index.js";
import type { Output } from "./output.js";
import { outputFailure } from "./stdout.js";

export interface Feed {
  write(text: string): Promise<void>;
  /** Rejects unless every row whose `write` resolved has left the process and, in a file, is on disk. */
  delivered(): Promise<void>;
}

async function writing(work: () => void): Promise<void> {
  try {
    work();
  } catch (error) {
    throw outputFailure(error);
  }
}

export function feedOf(out: Output, { follow, cursor }: { follow?: boolean; cursor?: string }): Feed {
  const { stdout } = out;
  if (stdout.isFile && (follow || cursor)) {
    const file = new EventFile(stdout.stream.fd);
    return { write: (text) => writing(() => file.append(text)), delivered: () => writing(() => file.sync()) };
  }
  const delivered = async (): Promise<void> => stdout.settle();
  if (cursor) return { write: (text) => stdout.send(text), delivered };
  return { write: (text) => (follow ? out.stream(text) : out.offer(text)), delivered };
}
