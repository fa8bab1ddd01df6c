/** What a listener does about answers that its clients have not read. */
import type { ServerResponse } from "node:http";
import type { Backlog } from "../protocol/backlog.js";
import { MESSAGE_BYTES } from "../protocol/rpc.js";

/** Is told of each write. If it returns a promise, the next message should wait for it. */
export type Outbox = (bytes: number, written: Promise<void>, response: ServerResponse) => Promise<void> | void;

/** For a client that has a server to itself: the server waits until the client reads. */
export const waitingOutbox =
  (unread: Backlog): Outbox =>
  (bytes, written) => {
    unread.hold(bytes, written);
    return unread.room();
  };

/** For clients that share a server, where none may hold up the rest: the longest unread responses are dropped. */
export function droppingOutbox(limit: number = MESSAGE_BYTES.server): Outbox {
  const unread = new Set<{ readonly bytes: number; readonly response: ServerResponse }>();
  let total = 0;
  return (bytes, written, response) => {
    for (const oldest of unread) {
      if (total <= limit) break;
      unread.delete(oldest);
      total -= oldest.bytes;
      oldest.response.destroy();
    }
    const write = { bytes, response };
    unread.add(write);
    total += bytes;
    void written.then(() => {
      if (unread.delete(write)) total -= bytes;
    });
  };
}
