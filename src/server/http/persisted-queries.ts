import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { GraphQLParams } from 'graphql-yoga';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { ConfigError } from '../../config/config.js';
import type { Settings } from '../../config/settings.js';
import { badInput, forbidden } from '../../errors.js';
import { refusal } from './reply.js';

/** The names under which clients send a trusted document's id: the GraphQL-over-HTTP draft's, and Relay's two. */
const ID_PARAMETERS = ['documentId', 'doc_id', 'id'];
const CACHE = { queries: 1000, bytes: 8 * 1024 * 1024 };
const BYTES_PER_CHARACTER = 2;

/** Finds the document that a request means: a trusted one by its id, an automatic persisted query by its hash, or its text. */
export class PersistedQueries {
  /** The request parameters that this class reads in addition to the standard ones. */
  readonly parameterNames: string[];
  private readonly byHash = new LRUCache<string, string>({
    max: CACHE.queries,
    maxSize: CACHE.bytes,
    sizeCalculation: (query) => BYTES_PER_CHARACTER * query.length,
  });

  constructor(private readonly trusted: TrustedDocuments | undefined) {
    this.parameterNames = trusted ? ID_PARAMETERS : [];
  }

  /** Returns the text of the document to run, or throws if the request is refused. `search` has a GET's parameters. */
  queryOf(params: GraphQLParams, search?: URLSearchParams): string | undefined {
    const { trusted } = this;
    const { query } = params;
    const sha256 = params.extensions?.persistedQuery?.sha256Hash;
    if (!trusted && sha256 === undefined) return query;

    const sent = this.parameterNames.map((name) => (params as Record<string, unknown>)[name] ?? search?.get(name));
    const id = [...sent, sha256].find((one) => typeof one === 'string');
    const known = id === undefined ? undefined : (trusted?.textOf(id) ?? (query ? undefined : this.byHash.get(id)));
    if (known !== undefined) return known;
    if (id !== undefined && !query) throw notFound();

    const isTrusted = trusted?.hasText(query);
    if (trusted?.only && !isTrusted)
      throw refusal(forbidden('Only the trusted documents of this gateway may be run.'), { status: 403 });
    if (typeof sha256 !== 'string' || typeof query !== 'string') return query;
    // A caller who could choose the hash could put a document of its own behind another caller's query.
    if (hash('sha256', query) === sha256) this.byHash.set(sha256, query);
    else if (!isTrusted) throw refusal(badInput('"sha256Hash" is not the SHA-256 of "query", in lower-case hex.'));
    return query;
  }
}

/** Clients know this message and code, and answer by sending the text. */
function notFound(): Error {
  const error = { message: 'PersistedQueryNotFound', extensions: { code: 'PERSISTED_QUERY_NOT_FOUND' } };
  return refusal(error, { status: 404, spec: true, headers: { 'cache-control': 'no-store' } });
}

const APOLLO_MANIFEST = z.object({
  format: z.literal('apollo-persisted-query-manifest'),
  version: z.literal(1),
  operations: z.array(z.object({ id: z.string(), body: z.string() })),
});

/** Parses either manifest format into pairs of an id and a document. */
const MANIFEST = z.union([
  APOLLO_MANIFEST.transform(({ operations }) => operations.map(({ id, body }) => [id, body] as const)),
  z.record(z.string(), z.string()).transform((byId) => Object.entries(byId)),
]);

const withoutPrefix = (id: string): string => id.replace(/^sha256:/, '');

/** The documents of a manifest. With `only`, no others may run. */
export class TrustedDocuments {
  private readonly texts: ReadonlySet<string | undefined>;

  private constructor(
    private readonly byId: ReadonlyMap<string, string>,
    readonly only: boolean,
  ) {
    this.texts = new Set(byId.values());
  }

  static async load({ manifest, only }: NonNullable<Settings['trustedDocuments']>): Promise<TrustedDocuments> {
    return new TrustedDocuments(await readManifest(manifest), only);
  }

  textOf(id: string): string | undefined {
    return this.byId.get(withoutPrefix(id));
  }

  hasText(query: string | undefined): boolean {
    return this.texts.has(query);
  }
}

async function readManifest(file: string): Promise<Map<string, string>> {
  const advice =
    'trustedDocuments.manifest must be a JSON object of ids and documents, as GraphQL Code Generator and Relay write, ' +
    "or version 1 of Apollo's persisted query manifest.";
  let manifest: unknown;
  try {
    manifest = JSON.parse(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new ConfigError(`${code ? `It cannot be read (${code})` : 'It is not JSON'}. ${advice}`, file);
  }
  const { data: entries } = MANIFEST.safeParse(manifest);
  if (!entries) throw new ConfigError(advice, file);
  return new Map(entries.map(([id, text]) => [withoutPrefix(id), text]));
}
