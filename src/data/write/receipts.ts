// A receipt is a row that records one try of a mutation under an idempotency key. It is written before the mutation's
// first write, and only if there is none, so that across all replicas only one try goes on to write.
import { hash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRow } from '../../client/reads.js';
import { doublingMs } from '../../client/transport/retry.js';
import type { RowWrite } from '../../client/writes.js';
import { RECEIPT_KEY } from '../../config/declared-tables.js';
import { badInput, type ErrorCode, GatewayError } from '../../errors.js';
import { CAPACITY_UNIT_BYTES } from '../../protocol/limits.js';
import { type Send, Work } from '../spending/work.js';
import { CONDITION_FAILED, isOutcomeUnknown, type Outcome, sendEach } from './send.js';

const KEY_LENGTH = { leastWithoutSub: 16, most: 256 };
const POLL_MS = { first: 20, most: 500 };
const MAX_SENDS = 3;
const SETTLING_MS = { first: 500, most: 30_000 };
const MAX_SETTLING_TRIES = 8;
// A try has one timeout until its first write, one for its writes, and one to send a write again or finish its receipt.
const TIMEOUTS_PER_TRY = 3;

export interface ReceiptRequest {
  /** The name of the table of receipts. */
  readonly table: string;
  readonly mutation: string;
  readonly sub: unknown;
  readonly key: string;
  /** Equal for two requests only if their arguments are. */
  readonly fingerprint: string;
  /** The names of the claims and roles that decide the writes. */
  readonly claims: readonly string[];
  /** The caller's value for such a name, as text. */
  readonly textOfClaim: (name: string) => string;
}

interface Stored {
  readonly fingerprint: string;
  readonly claims: string;
  readonly deadline: bigint;
  readonly result?: string;
}

export class Receipt {
  private readonly key: Record<string, string>;
  private readonly fingerprint: string;
  private readonly attempt: string = randomUUID();

  constructor(
    private readonly work: Work,
    private readonly request: ReceiptRequest,
  ) {
    const { mutation, sub, key, fingerprint } = request;
    const least = sub == null ? KEY_LENGTH.leastWithoutSub : 1;
    if (key.length < least || key.length > KEY_LENGTH.most) {
      const why = sub == null ? ', because callers with no "sub" share their keys' : '';
      throw badInput(`"idempotencyKey" must have ${least} to ${KEY_LENGTH.most} characters${why}. Send a random UUID.`);
    }
    this.key = { [RECEIPT_KEY]: hash('sha256', JSON.stringify([sub ?? null, mutation, key])) };
    this.fingerprint = hash('sha256', fingerprint);
  }

  /** Gives the result of an earlier try. If there is none, this try may write, and must then call `settle`. */
  async claim(): Promise<string | undefined> {
    const { work } = this;
    for (let polls = 0, stored: Stored | undefined; ; polls++) {
      if (!work.canRead(true)) throw stored ? stillUnknown() : notTried('BUDGET_EXHAUSTED');
      if (!stored && (await this.create())) return undefined;
      stored = await this.read();
      if (stored) this.checkIsRepeatOf(stored);
      if (stored?.result !== undefined) return stored.result;
      if (stored && work.serviceTime > stored.deadline) throw stillUnknown();
      if (stored) await sleep(doublingMs(polls + 1, POLL_MS));
    }
  }

  /**
   * Keeps the result for repeats. With no result, nothing was written, and the key is free again. If Tablestore fails,
   * this is tried again in the background for a while. Until then repeats get OUTCOME_UNKNOWN, which is safe.
   */
  async settle(result: string | undefined, tries = 1): Promise<void> {
    const { key, attempt } = this;
    const condition = { exists: true, filter: { column: 'attempt', op: '=', value: attempt } } as const;
    // The finished receipt names no try, so a delayed copy of the first write cannot replace it.
    const columns = { ...this.describeRequest(), attempt: '', result };
    const write: RowWrite = result === undefined ? { type: 'delete', key, condition } : { key, columns, condition };
    if (!((await this.send(write)) instanceof GatewayError) || tries === MAX_SETTLING_TRIES) return;
    sleep(doublingMs(tries, SETTLING_MS), undefined, { ref: false })
      .then(() => this.settle(result, tries + 1))
      .catch(() => undefined);
  }

  private describeRequest(): Pick<Stored, 'fingerprint' | 'claims'> {
    return { fingerprint: this.fingerprint, claims: this.hashClaims(this.request.claims) };
  }

  private hashClaims(names: readonly string[]): string {
    return JSON.stringify([names, hash('sha256', JSON.stringify(names.map(this.request.textOfClaim)))]);
  }

  /** The config may have changed between two tries, so this compares the claims that the earlier try named. */
  private checkIsRepeatOf({ fingerprint, claims }: Stored): void {
    if (fingerprint !== this.fingerprint)
      throw badInput('This "idempotencyKey" was used with other arguments. Send a new key for each new write.');
    if (claims !== this.hashClaims(JSON.parse(claims)[0]))
      throw badInput('This "idempotencyKey" was used with other claims in the token, and that try may have written.');
  }

  /** False if another try has a receipt. */
  private async create(): Promise<boolean> {
    const { key, attempt, work } = this;
    const deadline = BigInt(work.serviceTime + TIMEOUTS_PER_TRY * work.limits.timeoutMs);
    // This try's own receipt passes the condition too, so the write can be sent again if its answer is lost.
    const filter = { column: 'attempt', op: '=', value: attempt, passIfMissing: true } as const;
    const columns = { ...this.describeRequest(), attempt, deadline };
    const outcome = await this.send({ key, columns, condition: { filter } });
    if (!(outcome instanceof GatewayError)) return outcome !== CONDITION_FAILED;
    if (isOutcomeUnknown(outcome)) await this.settle(undefined);
    const { code } = outcome.extensions;
    if (code === 'UPSTREAM_ERROR') throw outcome;
    throw notTried(code === 'OUTCOME_UNKNOWN' ? 'UPSTREAM_UNAVAILABLE' : code, outcome.cause);
  }

  /** A receipt that is left unfinished blocks its key, so its writes are not cut short along with the request. */
  private async send(write: RowWrite): Promise<Outcome> {
    const work = new Work(this.work.resources, this.work.owner);
    work.protect();
    try {
      for (let sends = 1, unknown: Outcome | undefined; ; sends++) {
        const [outcome] = (await sendEach(work, { name: this.request.table }, [write])) as [Outcome];
        if (!(outcome instanceof GatewayError)) return outcome;
        // If a later send is refused, the first may still have been applied.
        if (!isOutcomeUnknown(outcome)) return unknown ?? outcome;
        unknown = outcome;
        if (sends === MAX_SENDS || !work.canRead(true)) return unknown;
      }
    } finally {
      work.end();
    }
  }

  private async read(): Promise<Stored | undefined> {
    const { table } = this.request;
    const kind = { table, operation: 'GetRow', expectedUnits: () => MAX_RESULT_BYTES / CAPACITY_UNIT_BYTES };
    const send: Send<Stored | null> = async (transport, options) =>
      ((await getRow(transport, table, this.key, options))?.columns as Stored | undefined) ?? null;
    // The earlier try may have written, so no failure here may say that it is safe to start afresh.
    const stored = await this.work.read(kind, 1, { usesReserve: true }, send, (row) => row).catch(() => undefined);
    if (stored === undefined) throw stillUnknown();
    return stored ?? undefined;
  }
}

export const MAX_RESULT_BYTES = 64 * 1024;

/** An earlier try may have succeeded, so the caller must not conclude that a new key is safe. */
function notTried(code: ErrorCode, cause?: unknown): GatewayError {
  const message = 'This try did not run, because the receipt of its "idempotencyKey" could not be written in time.';
  return new GatewayError(code, `${message} Send the same key again shortly.`, undefined, cause);
}

function stillUnknown(): GatewayError {
  const message =
    'An earlier try with this "idempotencyKey" has not reported its outcome, so it may or may not have written.';
  return new GatewayError('OUTCOME_UNKNOWN', `${message} It is safe to send the same key again.`);
}
