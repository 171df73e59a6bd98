import * as graphql from 'graphql';
import {
  type DocumentNode,
  type GraphQLError,
  type GraphQLSchema,
  getOperationAST,
  Kind,
  Lexer,
  NoSchemaIntrospectionCustomRule,
  parse,
  print,
  Source,
  specifiedRules,
  TokenKind,
  validate,
} from 'graphql';
import { LRUCache } from 'lru-cache';
import type { Limits } from '../../config/settings.js';
import { Memo } from '../../data/memo.js';
import { type GatewayError, limitExceeded } from '../../errors.js';
import { explainLiterals } from './bad-values.js';
import { BYTES_PER_SELECTION, Operation } from './operation.js';
import { Plan, tooDeepDocument, tooLargeDocument } from './plan.js';

const CACHE = { documents: 1000, bytes: 32 * 1024 * 1024 };
// Rough heap sizes of a document's text and syntax tree, and of an error.
const BYTES = { perCharacter: 2, perToken: 500, perError: 4000 };
const MAX_VALIDATION_ERRORS = 20;
const STEPS_PER_CHARACTER = 10;
// A named import would fail to load on an old version of graphql, before start-up could report that it is too old.
const { MaxFragmentReuseRule } = graphql;
// MaxFragmentReuseRule is a limit, so it runs separately and its error is reported as LIMIT_EXCEEDED.
const RULES = specifiedRules.filter((rule) => rule !== MaxFragmentReuseRule);

interface Entry {
  readonly source: string;
  readonly document: DocumentNode;
  readonly plans: readonly Plan[];
  bytes: number;
  /** The validation errors, keyed by whether the caller may see the schema. */
  readonly errors: Memo<boolean>;
  readonly operations: Map<string | undefined, Operation>;
}

/** Parses, plans and validates each document once. The cache has limits on its entries and its bytes. */
export class Documents {
  private readonly bySource = new LRUCache<string, Entry>({ max: CACHE.documents, maxSize: CACHE.bytes });
  private readonly byDocument = new WeakMap<DocumentNode, Entry>();

  constructor(
    private readonly schema: GraphQLSchema,
    private readonly limits: Limits,
  ) {}

  /** The steps of work that parsing and validating a document take. There are none if the document is in the cache. */
  stepsToRead(source: string): number {
    return this.bySource.has(source) ? 0 : STEPS_PER_CHARACTER * source.length;
  }

  /** Throws a syntax error, or LIMIT_EXCEEDED before validation can spend time on a document that is too large. */
  parse(source: string): DocumentNode {
    return (this.bySource.get(source) ?? this.add(source)).document;
  }

  validate(document: DocumentNode, seesSchema: boolean): readonly (GraphQLError | GatewayError)[] {
    const entry = this.entryOf(document);
    return entry.errors.get(seesSchema, () => {
      const hasFragments = entry.plans.length < entry.document.definitions.length;
      if (hasFragments && validate(this.schema, entry.document, [MaxFragmentReuseRule]).length > 0)
        return [tooLargeDocument(this.limits)];
      const rules = seesSchema ? RULES : [...RULES, NoSchemaIntrospectionCustomRule];
      const errors = validate(this.schema, entry.document, rules, { hideSuggestions: !seesSchema });
      // An error without nodes means that comparing overlapping fields took more work than graphql-js allows.
      if (errors[0] && !errors[0].nodes) return [tooLargeDocument(this.limits)];
      if (errors.length === 0) return errors;
      const kept = explainLiterals(errors.slice(0, MAX_VALIDATION_ERRORS), this.schema, entry.document, seesSchema);
      this.grow(
        entry,
        kept.reduce((bytes, { message }) => bytes + BYTES.perError + message.length, 0),
      );
      return kept;
    });
  }

  /** Undefined if the document has no such operation. */
  operationOf(document: DocumentNode, name: string | null | undefined): Operation | undefined {
    const entry = this.entryOf(document);
    let operation = entry.operations.get(name ?? undefined);
    if (!operation) {
      const definition = getOperationAST(entry.document, name);
      const plan = entry.plans.find((candidate) => candidate.operation === definition);
      if (!plan) return undefined;
      operation = new Operation(plan, this.limits, (bytes) => this.grow(entry, bytes));
      entry.operations.set(name ?? undefined, operation);
    }
    return operation;
  }

  private add(source: string): Entry {
    const document = parseWithinLimits(source, this.limits);
    const plans: Plan[] = [];
    let selections = 0;
    for (const definition of document.definitions) {
      if (definition.kind !== Kind.OPERATION_DEFINITION) continue;
      const plan = new Plan(this.schema, document, definition, this.limits, selections);
      selections += plan.selections;
      plans.push(plan);
    }
    let tokens = 0;
    // Comments are kept in the token list too, though the parser's limit does not count them.
    for (let token = document.loc?.startToken ?? null; token; token = token.next) tokens++;
    const entry: Entry = { source, document, plans, bytes: 0, errors: new Memo(), operations: new Map() };
    this.grow(entry, BYTES.perCharacter * source.length + BYTES.perToken * tokens + BYTES_PER_SELECTION * selections);
    this.byDocument.set(document, entry);
    return entry;
  }

  // The cache reads an entry's size only on insertion, so the entry is inserted again.
  private grow(entry: Entry, bytes: number): void {
    entry.bytes += bytes;
    this.bySource.delete(entry.source);
    this.bySource.set(entry.source, entry, { size: entry.bytes });
  }

  // A plugin can substitute a document that it built itself. That document must meet the same limits.
  private entryOf(document: DocumentNode): Entry {
    let entry = this.byDocument.get(document);
    if (!entry) {
      entry = this.entryOf(this.parse(print(document)));
      this.byDocument.set(document, entry);
    }
    return entry;
  }
}

function parseWithinLimits(source: string, limits: Limits): DocumentNode {
  try {
    return parse(source, { maxTokens: limits.tokens });
  } catch (error) {
    if (error instanceof RangeError) throw tooDeepDocument(limits);
    // The parser reports its limit as a syntax error. Counting the tokens tells the two apart.
    const lexer = new Lexer(new Source(source));
    let tokens = 0;
    while (tokens <= limits.tokens && lexer.advance().kind !== TokenKind.EOF) tokens++;
    throw tokens > limits.tokens ? limitExceeded('The number of tokens in the query', 'tokens', limits.tokens) : error;
  }
}
