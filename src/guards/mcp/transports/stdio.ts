/** Serves one client on a pair of streams. Nothing but messages is written. */
import type { Readable, Writable } from "node:stream";
import { tooLarge } from "../../../core/json/parse.js";
import { readLines, writeLine } from "../../../system/lines.js";
import { Backlog } from "../protocol/backlog.js";
import type { Sink } from "../protocol/channel.js";
import { Relay, type Service } from "../protocol/relay.js";
import { MESSAGE_BYTES, readFromClient, Unreadable } from "../protocol/rpc.js";
import { writeMessage } from "../protocol/spelling.js";

/** Resolves when the server has ended: with the reason, if it did so while its client was still there. */
export async function serveStdio(
  service: Service,
  input: Readable,
  output: Writable,
  stop: Promise<unknown>,
): Promise<string | undefined> {
  const unread = new Backlog();
  const emit: Sink = (message) => {
    const line = writeMessage(message);
    unread.hold(line.length, writeLine(output, line));
    return unread.room();
  };
  let inputEnded = false;
  let lost: (reason?: string) => void = () => undefined;
  const broken = new Promise<string | undefined>((resolve) => {
    lost = resolve;
  });
  const relay = new Relay(service, { emit, lost: (reason) => lost(inputEnded ? undefined : reason) });
  const read = async (): Promise<void> => {
    for await (const line of readLines(input, MESSAGE_BYTES.client)) {
      const message = line ? readFromClient(line) : new Unreadable(tooLarge(MESSAGE_BYTES.client).message);
      if (message instanceof Unreadable) await emit(message.answer());
      else relay.accept(message, { bytes: line?.length ?? 0 });
      await relay.unsent.room();
      await unread.room();
    }
    inputEnded = true;
    await relay.end();
  };
  const leave = (): void => lost();
  output.on("error", leave);
  void read().then(leave, leave);
  void stop.then(leave);
  const reason = await broken;
  input.destroy();
  unread.lift();
  await relay.close();
  return reason;
}
