import type { ExecutionResult, GraphQLError } from 'graphql';
import type { Backend } from '../../data/backend.js';
import type { MaybePromise } from '../../data/maybe-promise.js';
import type { CallRecord } from '../../data/spending/cost.js';
import { badInput, GatewayError } from '../../errors.js';
import { BYTES_PER_SELECTION, type Operation, type Prepared } from '../plan/operation.js';
import type { Variables } from '../plan/plan.js';
import type { AnswerSize } from './answer-size.js';
import { afterWrite, CodedError, presentErrors, presentVariableErrors, RowError } from './errors.js';
import type { Session } from './execution.js';
import { EXECUTION, Execution, type GatewayContext, type RequestSession, SESSION } from './execution.js';
import { Hints } from './hints.js';

const BYTES_PER_VARIABLE_VALUE = 64;
// A value is coerced, and can be an id that starts a read.
const STEPS_PER_VARIABLE_VALUE = 5;
// An operation that spends more than this share of a budget is logged, at most once in this interval.
const COSTLY = { share: 0.25, intervalMs: 60_000 };
const MAX_LOGGED_NAME_LENGTH = 100;

/** An operation that a caller has asked for. */
export interface OperationRequest {
  readonly operation: Operation;
  readonly variables: Variables;
  readonly context: GatewayContext;
  readonly session: RequestSession;
}

/** Runs a query or a mutation within the limits. A result with no `data` refuses the request as a whole. */
export function run(request: OperationRequest): MaybePromise<ExecutionResult> {
  const prepared = prepare(request);
  return 'executable' in prepared ? execute(request, prepared, request.session.size) : prepared;
}

/** Gives the operation ready to execute, or the result that refuses it. */
export function prepare({ operation, variables, session }: OperationRequest): Prepared | ExecutionResult {
  try {
    const prepared = operation.prepare(variables, session.size.planned);
    if (session.mayWrite || operation.kind !== 'mutation') return prepared;
    throw badInput('Send a mutation as a POST, with the content type application/json.');
  } catch (error) {
    if (error instanceof GatewayError) return { errors: [new CodedError(error)] };
    throw error;
  }
}

/** One execution. For a subscription, `rootValue` is one event. */
export async function execute(
  { operation, variables, context }: Omit<OperationRequest, 'session'>,
  { executable, variableValues, checkedValues }: Prepared,
  size: AnswerSize,
  rootValue?: unknown,
): Promise<ExecutionResult> {
  const { viewer, seesSchema } = context[SESSION] as Session;
  const { work } = size;
  const { plan } = executable;
  const isMutation = operation.kind === 'mutation';
  const hints = seesSchema ? new Hints() : undefined;
  const execution = new Execution(viewer, size, executable, hints);
  context[EXECUTION] = execution;
  work.hold(BYTES_PER_SELECTION * plan.selections + BYTES_PER_VARIABLE_VALUE * variableValues);
  const turn = work.pause(executable.stepsToStart + STEPS_PER_VARIABLE_VALUE * variableValues);
  if (turn) await turn;
  const starts = !work.refusal;
  const args = { rootValue, contextValue: context, variableValues: variables, hideSuggestions: !seesSchema };
  const result = starts ? await executable.execute(args, checkedValues) : { data: null };
  if (execution.earlyReads) await execution.earlyReads;

  const { data, errors } = result;
  if (data === undefined) return { errors: presentVariableErrors(errors ?? [], plan, variables, seesSchema) };
  logIfCostly(operation, work.records.splice(0), viewer.backend);
  const { capacityUnits, writeCapacityUnits, calls } = viewer.takeCost();
  const extensions = { cost: isMutation ? { capacityUnits, writeCapacityUnits, calls } : { capacityUnits, calls } };
  // After a write, the caller must still learn its outcome. The fields that exceeded a limit have their own errors.
  const hasWritten = starts && isMutation && (work.hasWritten || execution.writtenFields !== undefined);
  if (work.refusal && !hasWritten) return { errors: [new CodedError(work.refusal)], extensions };
  result.extensions = extensions;
  if (hints?.all.length) result.extensions.hints = hints.all;
  if (errors) {
    reportFailures(viewer.backend, errors);
    const restate = ({ path = [], originalError, message }: GraphQLError): GraphQLError | undefined => {
      const isOfRow = originalError instanceof RowError && path.length === 2;
      if (isOfRow || !execution.writtenFields?.has(path[0])) return undefined;
      return afterWrite(originalError ?? new Error(message), viewer.backend.observer);
    };
    result.errors = presentErrors(errors, plan.document, isMutation, restate);
    if (result.errors.length < errors.length) result.extensions.omittedErrors = errors.length - result.errors.length;
  }
  return result;
}

/**
 * Tells the observer about the failed Tablestore calls that caused these errors. The caller never sees those causes.
 */
export function reportFailures({ observer }: Backend, errors: readonly GraphQLError[]): void {
  const causes = new Set(errors.map(({ originalError }) => originalError instanceof CodedError && originalError.cause));
  observer.onFailures?.([...causes].filter((cause) => cause instanceof Error));
}

function logIfCostly(operation: Operation, records: readonly CallRecord[], { limits, observer }: Backend): void {
  let capacityUnits = 0;
  for (const record of records) capacityUnits += record.capacityUnits;
  if (capacityUnits <= COSTLY.share * limits.capacityUnits || Date.now() - operation.loggedAt < COSTLY.intervalMs)
    return;
  operation.loggedAt = Date.now();
  const byTable = new Map<string, number>();
  for (const record of records) byTable.set(record.table, (byTable.get(record.table) ?? 0) + record.capacityUnits);
  observer.onCostlyOperation?.({
    operationName: operation.plan.operation.name?.value.slice(0, MAX_LOGGED_NAME_LENGTH),
    fields: [...new Set(operation.plan.fields.map(({ nodes }) => nodes[0].name.value))],
    capacityUnits,
    unitsByTable: Object.fromEntries(byTable),
  });
}
