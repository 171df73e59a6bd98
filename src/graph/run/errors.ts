import { type ASTNode, type DocumentNode, GraphQLError, type SourceLocation } from 'graphql';
import { badInput, GatewayError } from '../../errors.js';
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
): GraphQLError[] {
  const presented: GraphQLError[] = [];
  const codes = new Set<unknown>();
  let pathCharacters = 0;
  const offsetOf = offsetFinder(document);

  for (const error of errors) {
    const { message, path, originalError } = error;
    const extensions = originalError instanceof CodedError ? originalError.extensions : error.extensions;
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
