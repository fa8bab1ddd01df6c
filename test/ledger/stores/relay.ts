/** A relay on loopback, between a client and a test's own server, that counts round trips and can break them. */
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

export async function relayTo(url: string) {
  const [target, through] = [new URL(url), new URL(url)];
  const sockets: Socket[] = [];
  const relay = {
    url: "",
    /** What the client sent. */
    sent: "",
    /** How often the client spoke after it had heard from the server. */
    trips: 0,
    /** Once what was sent matches, the server's answers are dropped. */
    deafAfter: undefined as RegExp | undefined,
  };
  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: target.hostname, port: Number(target.port), noDelay: true });
    let answered = true;
    sockets.push(client, server);
    client.on("data", (chunk) => {
      if (answered) relay.trips++;
      answered = false;
      relay.sent += chunk.toString("latin1");
      server.write(chunk);
    });
    server.on("data", (chunk) => {
      answered = true;
      if (!relay.deafAfter?.test(relay.sent)) client.write(chunk);
    });
    client.on("error", () => undefined).on("close", () => server.end());
    server.on("error", () => undefined).on("close", () => client.end());
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    listener.close();
  });
  through.port = String((listener.address() as AddressInfo).port);
  relay.url = through.href;
  return relay;
}
