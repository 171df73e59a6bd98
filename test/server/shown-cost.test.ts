import { beforeAll, describe, expect, it } from 'vitest';
import { columns, describeRead, fill } from '../graph/support.js';
import { shareShop } from './harness.js';
import { bearer, JWT } from './shop.js';

const shop = shareShop();
// Reading the large value costs 25 units.
const SIZES = { small: 'x', large: 'x'.repeat(100_000) };
const TABLES = {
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
};

beforeAll(async () => {
  const [notes, files] = [[], []];
  for (const [size, value] of Object.entries(SIZES)) {
    for (const owner of ['ann', 'bob'])
      notes.push({ key: { note_id: `${owner}-${size}` }, columns: { owner, text: value } });
    for (const column of ['remark', 'review', 'secret']) {
      const key = { user_id: 'ann', file_id: `${column}-${size}` };
      files.push({ key, columns: { text: 'mine', reviewer: 'bob', [column]: value } });
    }
  }
  await fill(shop.client, [
    { name: 'notes', key: columns({ note_id: 'STRING' }), rows: notes },
    { name: 'files', key: columns({ user_id: 'STRING', file_id: 'STRING' }), rows: files },
  ]);
});

async function openForAnn({ roles = [], limits = {} } = {}) {
  const gateway = await shop.open({ auth: { jwt: JWT }, tables: TABLES, limits });
  const headers = await bearer({ sub: 'ann', roles });
  return {
    ask: (fields) => gateway.query(`{ ${fields} }`, undefined, headers),
    statusOf: async (fields) => (await gateway.post({ query: `{ ${fields} }` }, headers)).status,
  };
}

const note = (id) => `notesByKey(noteId: "${id}") { text }`;
const fileByKey = (id, fields) => `filesByKey(userId: "ann", fileId: "${id}") { ${fields} }`;
const fileInPage = (id, fields) =>
  `files(key: { fileId: { eq: "${id}" } }) { nodes { ${fields} } cost { capacityUnits calls } }`;
const FILE_READS = [
  ['by key', fileByKey],
  ['in a page', fileInPage],
];

it("shows the true cost of the caller's own row, and one unit for the row of another user", async () => {
  const { ask } = await openForAnn();
  expect((await ask(note('ann-large'))).extensions.cost).toEqual({ capacityUnits: 25, calls: 1 });
  for (const id of ['bob-small', 'bob-large', 'missing']) {
    expect(await ask(note(id))).toEqual({
      data: { notesByKey: null },
      extensions: { cost: { capacityUnits: 1, calls: 1 } },
    });
  }
});

it('takes the true units of a refused row from the allowance', async () => {
  const { statusOf } = await openForAnn({ limits: { capacityUnitsPerMinute: 10 } });
  const statuses = [];
  for (const id of ['bob-small', 'bob-large', 'bob-small']) statuses.push(await statusOf(note(id)));
  expect(statuses).toEqual([200, 200, 429]);
});

describe.each(FILE_READS)('a row that is read %s', (_, read) => {
  it.each([
    ['a column for staff', 'remark', 'text remark'],
    ["a column for the row's reviewer", 'review', 'text review'],
    ['a column for staff, under `cells`', 'remark', 'cells { value }'],
    ['a hidden column, under `cells`', 'secret', 'cells { value }'],
  ])('has the same answer and cost whatever the size of %s', async (_, column, fields) => {
    const { ask } = await openForAnn();
    const small = await ask(read(`${column}-small`, fields));
    expect(JSON.stringify(small.data)).toContain('mine');
    expect(small.extensions.cost).toEqual({ capacityUnits: 1, calls: 1 });
    expect(await ask(read(`${column}-large`, fields))).toEqual(small);
  });

  it('is fetched without a column that the claims alone refuse', async () => {
    await (await openForAnn()).ask(read('remark-large', 'text remark'));
    const reads = shop.takeReads().map(describeRead);
    expect(reads).toEqual([expect.stringContaining('text')]);
    expect(reads[0]).not.toContain('remark');
  });

  it('shows the true cost of that column to a caller who may read it', async () => {
    const { ask } = await openForAnn({ roles: ['staff'] });
    expect((await ask(read('remark-large', 'text remark'))).extensions.cost).toEqual({ capacityUnits: 25, calls: 1 });
  });
});
