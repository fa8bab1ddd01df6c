import type { Caveat } from "../caveats/index.js";
import { type Envelope, type Opened, peerHash } from "../crypto/envelope.js";
import type { Did } from "../crypto/identity.js";
import type { Link } from "./chain.js";
import type { LinkPayload, Token } from "./wire.js";

/** A link, read from its signed payload. Its peer hash is seldom needed, so it is worked out on demand. */
export class OpenedLink implements Link {
  readonly id: string;
  readonly number: number;
  readonly hop: number;
  readonly issuer: Did;
  readonly delegate: Did;
  readonly issuedAt: number;
  readonly caveats: readonly Caveat[];
  readonly #envelope: Envelope;
  #peerHash: string | undefined;

  constructor(
    { id, envelope }: Opened<LinkPayload>,
    readonly token: Token,
    parent: Link | undefined,
  ) {
    const { issuer_did, delegate_did, caveats } = envelope.payload;
    this.id = id;
    this.number = (parent?.number ?? 0) + 1;
    this.hop = (parent?.hop ?? 0) + (issuer_did === delegate_did ? 0 : 1);
    this.issuer = issuer_did;
    this.delegate = delegate_did;
    this.issuedAt = Date.parse(envelope.timestamp);
    this.caveats = caveats;
    this.#envelope = envelope;
  }

  get peerHash(): string {
    this.#peerHash ??= peerHash(this.#envelope);
    return this.#peerHash;
  }
}
