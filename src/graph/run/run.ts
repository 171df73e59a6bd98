import type { ExecutionResult } from 'graphql';
import type { MaybePromise } from '../../data/maybe-promise.js';
import type { Viewer } from '../../data/viewer.js';
import { badInput, GatewayError } from '../../errors.js';
import { BYTES_PER_SELECTION, type Operation, type Prepared } from '../plan/operation.js';
import type { Variables } from '../plan/plan.js';
import type { PlannedSize } from '../plan/size.js';
import { Usage } from './answer-size.js';
import { CodedError, presentErrors, presentVariableErrors } from './errors.js';
import { EXECUTION, Execution, type GatewayContext } from './execution.js';
import { Hints } from './hints.js';

const BYTES_PER_VARIABLE_VALUE = 64;

/** What the operations of a batch share. */
export interface SharedLimits {
  readonly planned: PlannedSize;
  readonly usage: Usage;
}

export interface RunRequest {
  readonly variables: Variables | null | undefined;
  readonly viewer: Viewer;
  readonly context: GatewayContext;
  /** False keeps names of the schema out of error messages. */
  readonly seesSchema: boolean;
  /** False for a request that a page of another origin could have sent. */
  readonly mayWrite: boolean;
  readonly batch?: SharedLimits;
  /** Gets the causes of the errors, which the caller never sees. */
  readonly onFailures: (causes: Error[]) => void;
}

/** Runs an operation for one caller within the limits. A result with no `data` refuses the request as a whole. */
export function run(operation: Operation, request: RunRequest): MaybePromise<ExecutionResult> {
  const prepared = prepare(operation, request);
  return 'executable' in prepared ? execute(prepared, request) : prepared;
}

/** The operation ready to execute, or the result that refuses it. */
export function prepare(operation: Operation, { variables, mayWrite, batch }: RunRequest): Prepared | ExecutionResult {
  try {
    const prepared = operation.prepare(variables ?? {}, batch?.planned);
    if (mayWrite || operation.kind !== 'mutation') return prepared;
    throw badInput('Send a mutation as a POST, with the content type application/json.');
  } catch (error) {
    if (error instanceof GatewayError) return { errors: [new CodedError(error)] };
    throw error;
  }
}

/** One execution, with a budget of its own unless it is in a batch. For a subscription, `rootValue` is one event. */
export async function execute(
  { executable, variableValues }: Prepared,
  request: RunRequest,
  rootValue?: unknown,
): Promise<ExecutionResult> {
  const { viewer, context, variables, batch } = request;
  const kind = executable.plan.operation.operation;
  const isMutation = kind === 'mutation';
  const usage = batch?.usage ?? new Usage(viewer.startWork({ sharesReads: kind === 'subscription' }));
  const { work } = usage;
  const hints = request.seesSchema ? new Hints() : undefined;
  const execution = new Execution(viewer, work, executable, usage, hints);
  context[EXECUTION] = execution;
  const args = {
    rootValue,
    contextValue: context,
    variableValues: variables ?? {},
    hideSuggestions: !request.seesSchema,
  };
  work.budget.hold(BYTES_PER_SELECTION * executable.plan.selections + BYTES_PER_VARIABLE_VALUE * variableValues);
  const starts = !work.budget.refusal;
  let result: ExecutionResult;
  try {
    result = starts ? await executable.execute(args, variableValues) : { data: null };
  } finally {
    if (!batch) viewer.endWork(work);
  }

  const { data, errors } = result;
  if (data === undefined)
    return { errors: presentVariableErrors(errors ?? [], executable.plan, args.variableValues, request.seesSchema) };
  const { capacityUnits, writeCapacityUnits, calls } = usage.takeCost();
  const hasWritten = starts && isMutation && work.budget.hasWritten;
  const extensions = { cost: isMutation ? { capacityUnits, writeCapacityUnits, calls } : { capacityUnits, calls } };
  // After a write, the caller must still learn what became of it. The fields that passed the limit have their own errors.
  if (work.budget.refusal && !hasWritten) return { errors: [new CodedError(work.budget.refusal)], extensions };
  result.extensions = extensions;
  if (hints?.all.length) result.extensions.hints = hints.all;
  if (errors) {
    const causes = new Set(
      errors.map(({ originalError }) => originalError instanceof CodedError && originalError.cause),
    );
    request.onFailures([...causes].filter((cause) => cause instanceof Error));
    result.errors = presentErrors(errors, executable.plan.document, isMutation);
    if (result.errors.length < errors.length) result.extensions.omittedErrors = errors.length - result.errors.length;
  }
  return result;
}
