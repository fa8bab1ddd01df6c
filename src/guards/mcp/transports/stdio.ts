/** Serves one client on a pair of streams. Nothing but messages is written. */
import type { Readable, Writable } from "node:stream";
import { tooLarge } from "../../../core/json/parse.js";
import { readLines, writeLine } from "../../../system/lines.js";
import { Relay, type Service } from "../protocol/relay.js";
import { MESSAGE_BYTES, type Message, readMessage, Unreadable } from "../protocol/rpc.js";

/** Resolves when the server has ended: with the reason, if it did so while its client was still there. */
export async function serveStdio(
  service: Service,
  input: Readable,
  output: Writable,
  stop: Promise<unknown>,
): Promise<string | undefined> {
  const emit = (message: Message): Promise<void> => writeLine(output, message);
  let [lost, inputEnded]: [(reason?: string) => void, boolean] = [() => undefined, false];
  const broken = new Promise<string | undefined>((resolve) => {
    lost = resolve;
  });
  const relay = new Relay(service, { emit, lost: (reason) => lost(inputEnded ? undefined : reason) });
  const read = async (): Promise<void> => {
    for await (const line of readLines(input, MESSAGE_BYTES.client)) {
      const message = line ? readMessage(line, "client") : new Unreadable(tooLarge(MESSAGE_BYTES.client).message);
      if (message instanceof Unreadable) await emit(message.answer());
      else relay.accept(message);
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
  await relay.close();
  return reason;
}
