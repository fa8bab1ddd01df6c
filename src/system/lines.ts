/** The stdio framing: one message a line. */
import type { Writable } from "node:stream";

/** Each line that is not blank. A line past the limit gives one `null`, at once, and the rest of it is skipped. */
export async function* readLines(input: AsyncIterable<Buffer>, limit: number): AsyncGenerator<Buffer | null> {
  let [pieces, size]: [Buffer[], number] = [[], 0];
  function* finished(): Generator<Buffer> {
    const line = Buffer.concat(pieces);
    pieces = [];
    size = 0;
    if (line.some((byte) => byte > 0x20)) yield line;
  }
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(0x0a, start);
      const piece = chunk.subarray(start, end === -1 ? undefined : end);
      const fitted = size <= limit;
      size += piece.length;
      if (size <= limit) pieces.push(piece);
      else if (fitted) {
        pieces = [];
        yield null;
      }
      if (end !== -1) yield* finished();
      start += piece.length + 1;
    }
  }
  yield* finished();
}

/** Resolves once the reader has taken it, or is gone. */
export function writeLine(output: Writable, line: string): Promise<void> {
  return new Promise((resolve) => void output.write(`${line}\n`, () => resolve()));
}
