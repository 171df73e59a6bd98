import { type ASTNode, type DocumentNode, GraphQLError, type SourceLocation } from 'graphql';
import type { Observer } from '../../data/backend.js';
import { badInput, type ErrorCode, GatewayError } from '../../errors.js';
import { explainVariables } from '../plan/bad-values.js';
import { LocatedError } from '../plan/size.js';

// One failed batch can fail thousands of fields, and each error repeats its whole path.
const MAX_ERRORS = 100;
const MAX_ERROR_PATH_CHARACTERS = 1_000_000;

/** A GatewayError as a GraphQLError, which servers pass on to the caller. Its `cause` goes only to the log. */
export class CodedError extends GraphQLError {
  constructor(
    error: GatewayError,
    nodes: readonly ASTNode[] | ASTNode | undefined = error instanceof LocatedError ? error.node : undefined,
  ) {
    super(error.message, { nodes, extensions: error.extensions });
    this.cause = error.cause;
  }

  get code(): ErrorCode {
    return this.extensions.code as ErrorCode;
  }
}

/** The failure of one row of a `many`. It is about that row alone, whatever became of the others. */
export class RowError extends CodedError {}

/**
 * Restates the error of a mutation that has written something, so that no client takes it for a reason to try again.
 * The application's own GraphQLError keeps its message and its code.
 */
export function afterWrite(error: unknown, observer: Observer): GraphQLError {
  if (error instanceof GraphQLError && error.extensions.written === true) return error;
  if (error instanceof GraphQLError && !(error instanceof CodedError))
    return new GraphQLError(error.message, { extensions: { ...error.extensions, written: true } });
  const first = error instanceof CodedError ? error : undefined;
  if (!first) observer.onException?.(error, 'An unexpected error was masked');
  const detail =
    first?.message.replace(/ (Try again[^.]*|Nothing was written|Ask for less[^.]*)\./g, '') ?? 'Unexpected error.';
  const { code: cause = 'INTERNAL_SERVER_ERROR', ...details } = first?.extensions ?? {};
  const message = `The mutation has written something, so do not send it again. It then failed: ${detail}`;
  return new CodedError(
    new GatewayError('FAILED_AFTER_WRITE', message, { ...details, written: true, cause }, first?.cause),
  );
}

export function toCodedError<Thrown>(error: Thrown): Thrown | CodedError {
  return error instanceof GatewayError ? new CodedError(error) : error;
}

/** The errors with which graphql-js refused the variables, as the caller gets them. */
export function presentVariableErrors(...details: Parameters<typeof explainVariables>): CodedError[] {
  return explainVariables(...details).map(({ message, nodes }) => new CodedError(badInput(message), nodes));
}

/** Selects and formats the errors of one execution for the caller. Their number and size are capped. */
export function presentErrors(
  errors: readonly GraphQLError[],
  document: DocumentNode,
  isMutation: boolean,
  restate: (error: GraphQLError) => GraphQLError | undefined,
): GraphQLError[] {
  const presented: GraphQLError[] = [];
  const codes = new Set<unknown>();
  let pathCharacters = 0;
  const offsetOf = offsetFinder(document);

  for (const error of errors) {
    const restated = restate(error);
    const { path } = error;
    const { message } = restated ?? error;
    const originalError = restated ?? error.originalError;
    const { extensions } = restated ?? (originalError instanceof CodedError ? originalError : error);
    // Above the cap, the first error of each code is still sent. Otherwise a failed read would look like a missing row.
    const code = originalError instanceof CodedError ? extensions.code : undefined;
    const isPastCap = presented.length >= MAX_ERRORS || pathCharacters > MAX_ERROR_PATH_CHARACTERS;
    // The error of a write is always sent, because nothing else tells the caller the write's outcome.
    const isOfWrite = isMutation && (path?.length === 1 || (path?.length === 2 && typeof path[1] === 'number'));
    if (codes.has(code) && isPastCap && !isOfWrite) continue;
    codes.add(code);
    pathCharacters += path?.join('').length ?? 0;
    // Yoga rebuilds errors from their positions, which compiled queries do not record.
    const positions = error.positions ?? error.locations?.map(offsetOf);
    presented.push(
      new GraphQLError(message, { path, source: document.loc?.source, positions, originalError, extensions }),
    );
  }
  return presented;
}

function offsetFinder(document: DocumentNode): (location: SourceLocation) => number {
  let lineStarts: number[] | undefined;
  return ({ line, column }) => {
    lineStarts ??= Array.from(
      document.loc?.source.body.matchAll(/\r\n|[\n\r]/g) ?? [],
      (match) => match.index + match[0].length,
    );
    return (lineStarts[line - 2] ?? 0) + column - 1;
  };
}
