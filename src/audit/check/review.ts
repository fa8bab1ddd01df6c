/** What the records of one log mean: it folds them, decides each allowed call again, and notes findings. */

import { Refusal } from "../../core/base/refusal.js";
import { formatDuration } from "../../core/base/time.js";
import type { Did } from "../../core/crypto/identity.js";
import { parseJson } from "../../core/json/parse.js";
import { FREEZE } from "../../core/kernel/policy.js";
import { maskedForShow } from "../../core/secrets/mask.js";
import { ERASURE, PRUNE } from "../../core/statements/retention.js";
import { REVOCATION, type Revocation } from "../../core/statements/revocation.js";
import type { Chain } from "../../core/token/chain.js";
import { findWidening } from "../../core/token/compare/narrowing.js";
import { fold } from "../../ledger/facts/fold.js";
import { FACT } from "../../ledger/facts/keys.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import { LASTING } from "../../ledger/pruned.js";
import { spentProof, WENT_AHEAD } from "../../ledger/records/kinds.js";
import { checkStatementsKnown, type OpenedLine, openLine, type Reviewed } from "../../ledger/records/open.js";
import { agentOf, type CustodyRecord, isKind, lineOf } from "../../ledger/records/record.js";
import { mayRemove } from "../../ledger/roots.js";
import { Erasures } from "./erasures.js";
import { type Finding, type FindingType, findingFor } from "./findings.js";
import { redecide } from "./redecide.js";
import { relianceOf } from "./reliance.js";
import type { TempStore } from "./temp-store.js";
import type { Recorders } from "./trust.js";

export interface ReviewContext {
  readonly scratch: TempStore;
  readonly recorders: Recorders;
  found(finding: Finding): void;
  revoked(revocation: Revocation, time: number): void;
}

export class Review {
  readonly erasures: Erasures;
  /** For the id of each prune that a record held: whether a root signed it. */
  readonly prunes = new Map<string, boolean>();
  /** The time of each recorder's last record. */
  readonly clocks = new Map<string, number>();
  /** The time by which terms were judged at the last record. */
  time = 0;
  private sheet: FactSheet;

  constructor(
    private readonly log: number,
    private readonly context: ReviewContext,
  ) {
    this.sheet = new FactSheet(context.scratch.factsOf(log));
    this.erasures = new Erasures(log, context.scratch);
  }

  /** Reads in one query the one fact that differs from each call to the next. */
  prepare(records: readonly CustodyRecord[]): Promise<void> {
    return this.sheet.load(
      records.flatMap(({ payload }) =>
        payload.kind === "action" && payload.agent && payload.nonce ? FACT.nonce(payload.agent, payload.nonce) : [],
      ),
    );
  }

  /** Takes the next record. Throws a refusal if what it carries does not verify. */
  async take({ record, invocation, token }: OpenedLine): Promise<Reviewed> {
    let chain: Chain | undefined;
    const time = this.context.recorders.noteTime(record);
    if (isKind(record, "grant")) chain = this.takeGrant(record, token as Chain | Refusal);
    else if (isKind(record, "action")) chain = await this.takeAction(record, invocation);
    await fold(record, this.sheet);
    this.time = time;
    if (LASTING.includes(record.payload.kind)) this.keep(record, chain, time);
    if (isKind(record, "prune")) {
      const { id, signer } = PRUNE.open(parseJson(record.payload.statement));
      if (!this.prunes.get(id)) this.prunes.set(id, await this.mayRemove(signer));
    }
    if (isKind(record, "erasure")) await this.takeErasure(record);
    this.erasures.note(record);
    this.checkClock(record);
    return { log: this.log, record, chain, invocation: invocation instanceof Refusal ? undefined : invocation };
  }

  /** Moves the facts gathered so far out of memory. */
  flush(): void {
    const { scratch } = this.context;
    scratch.saveFacts(this.log, this.sheet.changes);
    this.sheet = new FactSheet(scratch.factsOf(this.log), this.sheet);
  }

  /** Takes in a lasting record from a snapshot, which has its facts already. */
  recall(line: string, time: number): void {
    const { record, token } = openLine(line);
    if (token instanceof Refusal) throw token;
    this.keep(record, token, time);
  }

  /** Ends the taking in of a snapshot. */
  async resume(ledger: string, time: number): Promise<void> {
    const { recorders } = this.context;
    this.time = time;
    recorders.resumeTime(ledger, time);
    recorders.noteGateRoots((await this.sheet.read(FACT.roots)) ?? [], await this.sheet.read(FACT.terms));
  }

  private keep(record: CustodyRecord, token: Chain | undefined, time: number): void {
    const { scratch, recorders } = this.context;
    const { payload, seq } = record;
    if (token) scratch.addToken(token, this.log, seq);
    if (payload.kind === "revocation") this.context.revoked(REVOCATION.open(parseJson(payload.statement)), time);
    if (payload.kind === "kernel") recorders.noteFreeze(FREEZE.open(parseJson(payload.statement)), time);
    scratch.run("INSERT OR IGNORE INTO lasting VALUES (?, ?, ?, ?)", this.log, seq, time, lineOf(record, true));
  }

  private mayRemove(key: Did): Promise<boolean> {
    return mayRemove(key, this.context.recorders.rootSet, this.sheet, this.time);
  }

  private takeGrant(record: CustodyRecord<"grant">, chain: Chain | Refusal): Chain {
    const { payload } = record;
    if (chain instanceof Refusal) throw chain;
    const { leaf, links } = chain;
    if (leaf.id !== payload.id || leaf.delegate !== payload.agent || leaf.issuer !== payload.delegator) {
      throw new Refusal("field_mismatch", "it does not hold the token that it names");
    }
    for (const link of links.filter(({ id }) => !this.context.scratch.knowsLink(id))) {
      const widening = findWidening(links.slice(0, link.number - 1), link.caveats, link.hop);
      if (widening) this.found("scope-creep", record, `link ${link.number}: ${widening.message}`, link.issuer);
    }
    return chain;
  }

  private async takeAction(
    record: CustodyRecord<"action">,
    invocation: OpenedLine["invocation"],
  ): Promise<Chain | undefined> {
    const { scratch, recorders } = this.context;
    const { payload, attachment } = record;
    const args = invocation && !(invocation instanceof Refusal) ? invocation.args : null;
    const message = (): string | null => maskedForShow(args, attachment?.message ?? null).message;
    recorders.noteGateRoots(payload.roots, payload.terms);
    const granted = payload.token !== null && (await this.sheet.read(FACT.grant(payload.token))) !== undefined;
    const chain = granted ? scratch.chain(payload.token as string) : undefined;
    if (!WENT_AHEAD.includes(payload.verdict)) {
      checkStatementsKnown(record);
      const type = findingFor(payload);
      if (type) this.found(type, record, message() ?? payload.verdict);
      return chain;
    }
    if (payload.verdict === "unauthenticated")
      this.found("unauthenticated", record, "a guard let it through with no proof");
    if (payload.verdict === "observed")
      this.found("observed", record, `its token would have refused it: ${message() ?? payload.unmet}`);
    if (payload.level)
      this.found("flagged", record, `it went ahead after a mediator assessed it at level ${payload.level}`);
    if (spentProof(payload.verdict)) await this.keepAllowed(record);
    const fault = await redecide({ record, chain, invocation }, recorders, this.sheet);
    if (fault !== undefined)
      this.found("wrongly-allowed", record, fault, invocation instanceof Refusal ? null : undefined);
    return chain;
  }

  /** Keeps what a later revocation, or another log, may show to be wrong with a call. */
  private async keepAllowed(record: CustodyRecord<"action">): Promise<void> {
    const { scratch } = this.context;
    const { id, seq, time, recorder, payload } = record;
    const instruction = payload.continues ? null : payload.instruction;
    const call = [this.log, seq, id.slice(0, 32), time, payload.token, instruction, recorder];
    scratch.run("INSERT INTO allowed VALUES (?, ?, ?, ?, ?, ?, ?)", ...call);
    for (const { key, role, source = null } of await relianceOf(record, this.sheet))
      scratch.run(
        "INSERT INTO relied VALUES (?, ?, ?, ?, ?, ?, ?)",
        this.log,
        seq,
        time,
        payload.token,
        key,
        role,
        source,
      );
  }

  /** Anyone else's word leaves the record as redacted as it was. */
  private async takeErasure({ seq, payload }: CustodyRecord<"erasure">): Promise<void> {
    const erasure = ERASURE.open(parseJson(payload.statement));
    if (await this.mayRemove(erasure.signer)) this.context.found(this.erasures.accept(erasure, seq));
  }

  /** Each recorder is compared with itself: the gates of a fleet never agree to the millisecond. */
  private checkClock(record: CustodyRecord): void {
    const before = this.clocks.get(record.recorder) ?? record.time;
    if (record.time < before)
      this.found(
        "clock-backwards",
        record,
        `dated ${formatDuration(before - record.time)} before its recorder's previous record`,
        null,
      );
    this.clocks.set(record.recorder, record.time);
  }

  private found(type: FindingType, record: CustodyRecord, message: string, agent = agentOf(record)): void {
    this.context.found({ type, log: this.log, record: record.seq, agent, message });
  }
}
