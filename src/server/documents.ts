import {
  type DocumentNode,
  GraphQLError,
  type GraphQLSchema,
  getOperationAST,
  NoSchemaIntrospectionCustomRule,
  type OperationDefinitionNode,
  print,
  specifiedRules,
  validate,
} from 'graphql';
import { type CompiledQuery, compileQuery, isCompiledQuery } from 'graphql-jit';
import { LRUCache } from 'lru-cache';
import type { Limits } from '../catalog/settings.js';
import { GatewayError } from '../paging/errors.js';
import { type DocumentShape, parseWithinLimits } from './document-shape.js';
import { QUERY_FAULT, refusal } from './errors.js';
import { QuerySize } from './query-size.js';

const CACHE = { documents: 1000, bytes: 32 * 1024 * 1024 };
// Rough heap sizes of a document's syntax tree and of its compiled code.
const BYTES = { perCharacter: 2, perToken: 500, perSelection: 3000 };
// Compiling a document this large would hold up other requests for longer than it saves.
const MAX_COMPILED_SELECTIONS = 1500;
const MAX_VALIDATION_ERRORS = 20;

/** One operation of a valid document, with all the work that does not depend on the request. */
export class PreparedOperation {
  readonly size: QuerySize;
  private compiled: CompiledQuery | undefined;
  private runs = 0;

  constructor(
    readonly schema: GraphQLSchema,
    readonly shape: DocumentShape,
    readonly definition: OperationDefinitionNode,
    limits: Limits,
  ) {
    this.size = new QuerySize(schema, shape.fragments, definition, limits);
  }

  /** Undefined the first time: compiling costs more than several runs, and many documents never come again. */
  compiledForNextRun(): CompiledQuery | undefined {
    const { document, expandedSize, hasProtoAlias } = this.shape;
    if (++this.runs === 2 && expandedSize <= MAX_COMPILED_SELECTIONS && !hasProtoAlias) {
      const result = compileQuery(this.schema, document, this.definition.name?.value);
      if (isCompiledQuery(result)) this.compiled = result;
    }
    return this.compiled;
  }
}

interface Entry {
  readonly shape: DocumentShape;
  isValid: boolean;
  readonly operations: Map<string | undefined, PreparedOperation>;
}

/** Parses, validates and prepares each document once. Bounded in entries and in bytes. */
export class Documents {
  private readonly bySource = new LRUCache<string, Entry>({ max: CACHE.documents, maxSize: CACHE.bytes });
  private readonly byDocument = new WeakMap<DocumentNode, Entry>();

  constructor(
    private readonly schema: GraphQLSchema,
    private readonly limits: Limits,
    private readonly allowsIntrospection: boolean,
  ) {}

  parse(source: string): DocumentNode {
    let entry = this.bySource.get(source);
    if (!entry) {
      try {
        entry = { shape: parseWithinLimits(source, this.limits), isValid: false, operations: new Map() };
      } catch (error) {
        throw error instanceof GatewayError ? refusal(error, QUERY_FAULT) : error;
      }
      this.bySource.set(source, entry, { size: estimateBytes(source, entry.shape) });
      this.byDocument.set(entry.shape.document, entry);
    }
    return entry.shape.document;
  }

  validate(document: DocumentNode): readonly GraphQLError[] {
    const entry = this.entryOf(document);
    if (entry.isValid) return [];
    const rules = this.allowsIntrospection ? specifiedRules : [...specifiedRules, NoSchemaIntrospectionCustomRule];
    const errors = validate(this.schema, document, rules, { maxErrors: MAX_VALIDATION_ERRORS });
    entry.isValid = errors.length === 0;
    return errors.map((error) => this.withoutHints(error));
  }

  /** An operation that has been validated and run before. */
  known(source: string, name: string | null | undefined): PreparedOperation | undefined {
    const entry = this.bySource.get(source);
    return entry?.isValid ? entry.operations.get(name ?? undefined) : undefined;
  }

  /** Undefined if the document has no such operation. */
  operationOf(document: DocumentNode, name: string | null | undefined): PreparedOperation | undefined {
    const { operations, shape } = this.entryOf(document);
    let operation = operations.get(name ?? undefined);
    if (!operation) {
      const definition = getOperationAST(document, name);
      if (!definition) return undefined;
      operation = new PreparedOperation(this.schema, shape, definition, this.limits);
      operations.set(name ?? undefined, operation);
    }
    return operation;
  }

  /** Suggestions would spell out a schema whose introspection is off. */
  withoutHints(error: GraphQLError): GraphQLError {
    if (this.allowsIntrospection) return error;
    const { nodes, extensions } = error;
    return new GraphQLError(error.message.replace(/ Did you mean [^?]*\?$/, ''), { nodes, extensions });
  }

  // A plugin can hand on a document of its own making, which has to meet the same limits.
  private entryOf(document: DocumentNode): Entry {
    let entry = this.byDocument.get(document);
    if (!entry) {
      entry = this.entryOf(this.parse(print(document)));
      this.byDocument.set(document, entry);
    }
    return entry;
  }
}

function estimateBytes(source: string, { document, expandedSize }: DocumentShape): number {
  let tokens = 0;
  // Comments are kept in the token list too, though the parser's limit does not count them.
  for (let token = document.loc?.startToken ?? null; token; token = token.next) tokens++;
  return BYTES.perCharacter * source.length + BYTES.perToken * tokens + BYTES.perSelection * expandedSize;
}
