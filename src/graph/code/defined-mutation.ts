import {
  type GraphQLArgument,
  GraphQLError,
  type GraphQLInputField,
  type GraphQLResolveInfo,
  getNamedType,
  isInputObjectType,
} from 'graphql';
import type { Catalog, Column, Rule } from '../../catalog/model.js';
import { claimNamedBy } from '../../config/rule-schema.js';
import { grantsOf, refusal } from '../../data/access/grants.js';
import { nothingWritten } from '../../data/spending/work.js';
import { Viewer } from '../../data/viewer.js';
import { MAX_RESULT_BYTES } from '../../data/write/receipts.js';
import { Steps } from '../../data/write/steps.js';
import { type ErrorCode, GatewayError } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import { afterWrite, CodedError, toCodedError } from '../run/errors.js';
import type { Execution, GatewayContext } from '../run/execution.js';
import { claimsNamedByRules, fromJson, receiptOf, toJson } from '../run/idempotency.js';
import { checkOtherWrites, Payload } from '../run/mutation.js';
import type { RowNodes } from '../run/row-node.js';
import type { Values } from './values.js';
import type { Writes } from './writes.js';

export interface Definition {
  readonly name: string;
  readonly rules: readonly Rule[];
  /** The claims that its steps may use. */
  readonly claims: readonly string[];
  /** Set if the result is a table's payload. `writes` is that table in `admin`. */
  readonly payload: { readonly nodes: RowNodes; readonly writes: Writes } | undefined;
  run(execution: Execution, args: Values, context: GatewayContext, steps: Steps<Viewer>): Promise<unknown>;
}

/** What a receipt keeps. Under `payload`, the value is the position of the row. */
type Result = { value: unknown } | { message: string; extensions: GraphQLError['extensions'] };

// The message of a step's error can name a table or a column that callers do not know, so they get one of these.
const STEP_FAILURES: Partial<Record<ErrorCode, string>> = {
  ALREADY_EXISTS: 'something that it creates exists already',
  NOT_FOUND: 'something that it needs does not exist',
  CONDITION_FAILED: 'a condition does not hold',
  FORBIDDEN: 'it needs something that you may not use',
  UNAUTHENTICATED: 'it needs a token',
  BAD_USER_INPUT: 'a value is not valid',
  BAD_CURSOR: 'a cursor is not valid',
  COLUMN_TYPE_MISMATCH: 'a stored value does not fit its column',
  OUTCOME_UNKNOWN: 'Tablestore did not confirm a write, which may or may not have been applied',
  UPSTREAM_THROTTLED: 'Tablestore is throttling calls. Try again shortly',
  UPSTREAM_UNAVAILABLE: 'Tablestore is not available. Try again shortly',
  UPSTREAM_ERROR: "Tablestore refused a call. The gateway's log has the details",
  LIMIT_EXCEEDED: 'it passed a limit',
  BUDGET_EXHAUSTED: "the request's budget (limits.capacityUnits, limits.timeoutMs) ran out",
};

// The caller cannot be the cause of these, or would not learn the cause from the message. So the developer is told.
const LOGGED_CODES: readonly unknown[] = ['BAD_USER_INPUT', 'COLUMN_TYPE_MISMATCH', 'UPSTREAM_ERROR', 'LIMIT_EXCEEDED'];

/** Runs a mutation that the application has written with `defineMutation`. */
export class DefinedMutation {
  constructor(private readonly definition: Definition) {}

  async resolve(
    execution: Execution,
    args: Values,
    context: GatewayContext,
    info: GraphQLResolveInfo,
  ): Promise<unknown> {
    const { name, rules, payload, run } = this.definition;
    const { viewer, work, size } = execution;
    const { backend, caller } = viewer;
    if (grantsOf(rules, caller.claims, backend.rolesClaim).length === 0)
      throw refusal(`"${name}"`, rules, caller.claims);
    checkOtherWrites(execution, info);
    size.addWrites(1);

    const receipt = receiptOf(execution, { name, args, rules, claims: this.definition.claims });
    if (!receipt && !work.canRead(true)) throw nothingWritten();
    const earlier = await receipt?.claim();
    if (earlier !== undefined) return this.repeat(execution, fromJson(earlier), info);

    const steps = new Steps(new Viewer(backend, {}, viewer.account), work, caller.claims);
    const { idempotencyKey: _, ...own } = args;
    let value: unknown;
    try {
      const returned = await steps.finish(
        run(execution, backend.catalog.receipts === undefined ? args : own, context, steps),
      );
      value = payload && returned != null ? payload.writes.positionOf(returned as Values) : returned;
    } catch (thrown) {
      const error = this.failureOf(execution, thrown, args, steps, info);
      const isOpen = steps.hasWritten || steps.mayHaveWritten || execution.hasWritten(info);
      const { message, extensions } = error as GraphQLError;
      await receipt?.settle(isOpen ? keep({ message, extensions }) : undefined);
      throw error;
    } finally {
      // The steps may have changed a row that the caller's rules read.
      viewer.forgetVia();
    }
    if (steps.hasWritten || steps.mayHaveWritten) execution.noteWrite(info);
    await receipt?.settle(keep({ value }));
    return this.answer(value, steps);
  }

  private repeat(execution: Execution, result: Result, info: GraphQLResolveInfo): unknown {
    if ('message' in result) throw new GraphQLError(result.message, { extensions: result.extensions });
    execution.noteWrite(info);
    return this.answer(result.value);
  }

  private answer(value: unknown, steps?: Steps<Viewer>): unknown {
    const { payload } = this.definition;
    if (!payload || value == null) return value;
    const position = value as Position;
    const written = steps?.lastWriteOf(payload.writes.target.table, position);
    return new Payload(payload.nodes, written ?? { position, rowFor: () => undefined }, written?.isDeleted ?? false);
  }

  private failureOf(
    execution: Execution,
    thrown: unknown,
    args: Values,
    steps: Steps<Viewer>,
    info: GraphQLResolveInfo,
  ): unknown {
    const coded = toCodedError(thrown);
    const error = coded instanceof CodedError ? this.withoutDetails(execution, coded, args, info) : coded;
    const isUnknown = error instanceof CodedError && error.code === 'OUTCOME_UNKNOWN';
    const hasWritten = steps.hasWritten || execution.hasWritten(info) || (steps.mayHaveWritten && !isUnknown);
    return hasWritten ? afterWrite(error, execution.viewer.backend.observer) : error;
  }

  private withoutDetails(
    { viewer: { backend } }: Execution,
    error: CodedError,
    args: Values,
    info: GraphQLResolveInfo,
  ): CodedError {
    const { code, field, limit, max, requestId } = error.extensions;
    // A value that breaks the rules of a column is the caller's to correct, if the caller gave a value of that name.
    if (typeof field === 'string' && hasInput(info.parentType.getFields()[info.fieldName]?.args ?? [], args, field))
      return error;
    const { name } = this.definition;
    if (LOGGED_CODES.includes(code)) backend.observer.onException?.(error, `A step of the mutation "${name}" failed`);
    const message = `"${name}" failed, because ${STEP_FAILURES[error.code]}.`;
    return new CodedError(new GatewayError(error.code, message, { limit, max, requestId }, error.cause));
  }
}

/** Follows the declared types, because a caller can put any name into a JSON value. */
function hasInput(inputs: readonly (GraphQLArgument | GraphQLInputField)[], given: unknown, name: string): boolean {
  if (Array.isArray(given)) return given.some((item) => hasInput(inputs, item, name));
  return inputs.some((input) => {
    const value = (given as Values | null)?.[input.name];
    const type = getNamedType(input.type);
    if (value === undefined) return false;
    return input.name === name || (isInputObjectType(type) && hasInput(Object.values(type.getFields()), value, name));
  });
}

/** The claims that the config's rules and defaults name. Among them are those that tell one tenant from another. */
export function claimsNamedIn({ tables }: Catalog): string[] {
  const inDefault = (column: Column): string | [] => claimNamedBy(`${column.default?.given}`) ?? [];
  return [
    ...new Set(tables.flatMap(({ rules, columns }) => [...claimsNamedByRules(rules), ...columns.flatMap(inDefault)])),
  ];
}

/** The text of a receipt. A result that cannot be kept becomes an error for repeats, which must still not write again. */
function keep(result: Result): string {
  try {
    const text = toJson(result);
    if (Buffer.byteLength(text) <= MAX_RESULT_BYTES) return text;
  } catch {
    // A result that refers to itself has no JSON.
  }
  const message = `The first try with this "idempotencyKey" has run, but its result could not be kept as ${MAX_RESULT_BYTES} bytes of JSON.`;
  return toJson({ message, extensions: { code: 'FAILED_AFTER_WRITE', written: true, cause: 'LIMIT_EXCEEDED' } });
}
