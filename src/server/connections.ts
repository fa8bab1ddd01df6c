/** The open connections. At the limit, room is made at the cost of the address that holds the most. */

import type { Socket } from "node:net";
import { SERVER_LIMITS } from "./limits.js";
import type { Metrics } from "./metrics.js";

export interface Connection {
  readonly socket: Socket;
  readonly address: string;
  /** A request that is `deciding` may be on record already, so its connection is never dropped. */
  state: "idle" | "receiving" | "deciding";
}

/** With TLS a request has another socket object than its connection, and the same ends. */
const endsOf = ({ localAddress, remoteAddress, remotePort }: Socket): string =>
  `${localAddress} ${remoteAddress} ${remotePort}`;

export class Connections {
  private readonly open = new Map<string, Connection>();
  private readonly held = new Map<string, number>();

  constructor(private readonly metrics: Metrics) {}

  accept(socket: Socket): void {
    const connection: Connection = { socket, address: socket.remoteAddress ?? "", state: "idle" };
    const ends = endsOf(socket);
    this.open.set(ends, connection);
    this.count(connection, 1);
    socket.once("close", () => this.forget(ends, connection));
    if (this.open.size > SERVER_LIMITS.connections) this.dropOne();
  }

  of(socket: Socket): Connection | undefined {
    return this.open.get(endsOf(socket));
  }

  close(...states: Connection["state"][]): void {
    for (const { socket, state } of this.open.values()) if (states.includes(state)) socket.destroy();
  }

  private dropOne(): void {
    let chosen: { ends: string; connection: Connection; held: number } | undefined;
    for (const [ends, connection] of this.open) {
      const held = this.held.get(connection.address) ?? 0;
      if (connection.state !== "deciding" && held > (chosen?.held ?? 0)) chosen = { ends, connection, held };
    }
    if (!chosen) return;
    this.forget(chosen.ends, chosen.connection);
    chosen.connection.socket.destroy();
    this.metrics.add("trustchain_connections_dropped_total");
  }

  private forget(ends: string, connection: Connection): void {
    if (this.open.get(ends) !== connection) return;
    this.open.delete(ends);
    this.count(connection, -1);
  }

  private count({ address }: Connection, change: number): void {
    const held = (this.held.get(address) ?? 0) + change;
    if (held === 0) this.held.delete(address);
    else this.held.set(address, held);
    this.metrics.connections = this.open.size;
  }
}
