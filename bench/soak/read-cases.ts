import { isDeepStrictEqual } from 'node:util';
import type { TablestoreClient } from '../../src/client/index.js';
import { DEFAULT_LIMITS } from '../../src/config/settings.js';
import { repeat, times } from '../../test/server/shop.js';
import { type Caller, unitsShown } from './caller.js';
import type { CaseContext, SpendingCase } from './spending.js';

/** The default of `capacityUnitsPerMinute` under any `auth`. */
const UNITS_PER_MINUTE = 60_000;

export const ARTICLES = { columns: { body: 'string' }, access: 'public' };
/** The filter makes a count read every body, which costs about 1,000 units. */
export const EVERY_ARTICLE = '{ filter: { body: { startsWith: "x" } } }';

/** A table of 4 MB. */
export async function seedArticles(client: TablestoreClient): Promise<void> {
  await client.createTable({ name: 'articles', key: [{ name: 'n', type: 'INTEGER' }] });
  const rows = times(40, (n) => ({ key: { n: BigInt(n) }, columns: { body: 'x'.repeat(100_000) } }));
  await client.batchWriteRow('articles', rows);
}

/**
 * Repeats a costly query until the caller gets HTTP 429, and checks that all the units read since the case began then
 * amount to one allowance. `startedAt` is when the caller first spent anything, by `performance.now()`.
 */
export async function spendAllowance(context: CaseContext, caller: Caller, startedAt: number): Promise<string> {
  const { check, unitsRead } = context;
  const query = `{ ${repeat(8, (at) => `a${at}: articles(first: ${40 + at}) { nodes { body } }`)} }`;
  // The allowance refills all the time, and the last request may overspend.
  const mostAllowed = (): number =>
    UNITS_PER_MINUTE * (1 + (performance.now() - startedAt) / 60_000) + 2 * DEFAULT_LIMITS.capacityUnits;
  let status = 200;
  while (status === 200 && unitsRead() <= mostAllowed()) ({ status } = await caller.post({ query }));
  const spent = unitsRead();
  check(status === 429, `the caller got HTTP ${status}, and not 429, after ${spent} units`);
  check(spent >= UNITS_PER_MINUTE - 1, `the caller was refused after only ${spent} units`);
  const other = await context.caller('bob').ask('{ articlesByKey(n: 0) { n } }');
  check(other.data?.articlesByKey?.n === '0', 'another caller was not served');
  return `HTTP ${status} after ${spent} units`;
}

const anonymous: SpendingCase = {
  title: 'An anonymous caller reads a public table of 4 MB again and again',
  config: { tables: { articles: ARTICLES } },
  seed: seedArticles,
  run: (context) => spendAllowance(context, context.caller(), performance.now()),
};

const SIZES = { small: 'x', large: 'x'.repeat(100_000) };
type Size = keyof typeof SIZES;

/** Reads by the user ann. The size is that of something which ann may not read. */
const READS_BESIDE_SECRETS: Record<string, (size: Size) => string> = {
  "another user's row": (size) => `{ notesByKey(noteId: "bob-${size}") { text } }`,
  'a column for staff, by key': (size) => `{ filesByKey(userId: "ann", fileId: "staff-${size}") { text remark } }`,
  'a column for staff, in a page': (size) =>
    `{ files(key: { fileId: { eq: "staff-${size}" } }) { nodes { text remark } } }`,
  "a column for the row's reviewer": (size) =>
    `{ filesByKey(userId: "ann", fileId: "review-${size}") { text review } }`,
  'a hidden column, under `cells`': (size) =>
    `{ filesByKey(userId: "ann", fileId: "hidden-${size}") { cells { value } } }`,
};

const shownCost: SpendingCase = {
  title: 'The cost of reads that meet rows and columns which the caller may not see',
  config: {
    tables: {
      notes: { columns: { owner: 'string', text: 'string' }, access: { claim: 'sub', column: 'owner' } },
      files: {
        wide: true,
        access: { claim: 'sub' },
        columns: {
          text: 'string',
          reviewer: 'string',
          remark: { type: 'string', access: { role: 'staff' } },
          review: { type: 'string', access: { claim: 'sub', column: 'reviewer' } },
          secret: { type: 'string', hidden: true },
        },
      },
    },
  },
  async seed(client) {
    const keyOf = (...names: string[]) => names.map((name) => ({ name, type: 'STRING' as const }));
    await client.createTable({ name: 'notes', key: keyOf('note_id') });
    await client.createTable({ name: 'files', key: keyOf('user_id', 'file_id') });
    for (const [size, value] of Object.entries(SIZES)) {
      for (const owner of ['ann', 'bob'])
        await client.putRow('notes', { key: { note_id: `${owner}-${size}` }, columns: { owner, text: value } });
      for (const [kind, column] of Object.entries({ staff: 'remark', review: 'review', hidden: 'secret' })) {
        const columns = { text: 'mine', reviewer: 'bob', [column]: value };
        await client.putRow('files', { key: { user_id: 'ann', file_id: `${kind}-${size}` }, columns });
      }
    }
  },
  async run({ caller, check }) {
    const ann = caller('ann');
    const units: string[] = [];
    for (const [secret, queryOf] of Object.entries(READS_BESIDE_SECRETS)) {
      const [small, large] = [await ann.ask(queryOf('small')), await ann.ask(queryOf('large'))];
      check(!small.errors && unitsShown(small) > 0, `the read of ${secret} gave ${JSON.stringify(small)}`);
      check(isDeepStrictEqual(small.extensions, large.extensions), `the cost shows the size of ${secret}`);
      units.push(`${unitsShown(small)} and ${unitsShown(large)}`);
    }
    const own = await ann.ask('{ notesByKey(noteId: "ann-large") { text } }');
    check(unitsShown(own) === 25, `the caller's own row of 100 KB showed ${unitsShown(own)} units, and not 25`);
    return `Units for the small and the large secret: ${units.join(', ')}`;
  },
};

export const READ_CASES: Record<string, SpendingCase> = { anonymous, shownCost };
