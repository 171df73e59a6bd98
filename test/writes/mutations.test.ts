import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { columns, errorsOf } from '../graph/support.js';
import { codesOf } from '../server/shop.js';
import { startWriting } from './harness.js';

const int = { type: 'integer', as: 'Int' };
const NOTES = [{ name: 'notes', key: columns({ note_id: 'STRING' }), localTransactions: true }];
const COLUMNS = {
  text: 'string',
  hits: int,
  data: { type: 'string', as: 'JSON' },
  raw: 'binary',
  at: { type: 'integer', as: 'DateTime' },
  big: 'integer',
};
const startNotes = (mutations = {}, options = {}) =>
  startWriting(NOTES, { tables: { notes: { columns: COLUMNS, write: 'public' } }, mutations }, options);
const addNotes = { create: 'notes', access: 'public', input: ['text', 'hits'], many: true };
const CREATE = 'createNotes(input: { noteId: "a", text: "one", hits: 1 })';

/** Runs `check` with an empty table, as its documents are interpreted and then compiled. */
async function twice({ client }, check) {
  for (const _ of ['interpreted', 'compiled']) {
    await check();
    for await (const { key } of client.iterateRange('notes')) await client.deleteRow('notes', { key });
  }
}

describe('a payload', () => {
  it('makes no further call if the write settles all that is selected', async () => {
    const { query, takeCalls } = await startNotes();
    const created = await query(`mutation { ${CREATE} { id node { id text big } edge { cursor node { hits } } } }`);
    expect(takeCalls()).toEqual(['PutRow']);
    expect(created.extensions.cost).toEqual({ capacityUnits: 1, writeCapacityUnits: 1, calls: 1 });
    const [edge] = (await query('{ notes { edges { cursor node { id } } } }')).data.notes.edges;
    expect(created.data.createNotes).toEqual({
      id: edge.node.id,
      node: { id: edge.node.id, text: 'one', big: null },
      edge: { cursor: edge.cursor, node: { hits: 1 } },
    });

    const update = (fields) =>
      query(`mutation { updateNotes(key: { noteId: "a" }, increment: { hits: 2 }) { edge { node { ${fields} } } } }`);
    takeCalls();
    expect((await update('noteId hits')).data.updateNotes.edge.node).toEqual({ noteId: 'a', hits: 3 });
    expect(takeCalls()).toEqual(['UpdateRow']);
    expect((await update('hits text')).data.updateNotes.edge.node).toEqual({ hits: 5, text: 'one' });
    expect(takeCalls()).toEqual(['UpdateRow', 'BatchGetRow']);
  });

  it('has only the id after a delete', async () => {
    const { query } = await startNotes();
    const { data } = await query(
      `mutation { ${CREATE} { id } deleteNotes(key: { noteId: "a" }) { id node { text } edge { cursor } } }`,
    );
    expect(data.deleteNotes).toEqual({ id: data.createNotes.id, node: null, edge: null });
  });
});

describe('arguments', () => {
  it('take values as reads give them, in literals and in variables', async () => {
    const world = await startNotes();
    const values = { noteId: 'b', text: '🍵', data: { list: [1, null] }, raw: 'AAEC', big: '9223372036854775807' };
    const node = '{ node { noteId text data raw big } }';
    const document = `mutation ($input: CreateNotesInput!) {
      a: createNotes(input: { noteId: "a", text: "🍵", data: { list: [1, null] }, raw: "AAEC", big: 9223372036854775807 }) ${node}
      b: createNotes(input: $input) ${node}
    }`;
    await twice(world, async () => {
      const { data } = await world.query(document, { input: values });
      expect(data).toEqual({ a: { node: { ...values, noteId: 'a' } }, b: { node: values } });
      const stored = { text: '🍵', data: '{"list":[1,null]}', raw: Buffer.from([0, 1, 2]), big: 2n ** 63n - 1n };
      expect(await world.rowsOf('notes')).toEqual(['a', 'b'].map((note_id) => ({ note_id, ...stored })));
    });
  });

  it.each([
    ['($text: String)', '{ text: $text, hits: 2 }', {}, 'one'],
    ['($text: String)', '{ text: $text, hits: 2 }', { text: null }, undefined],
    ['($input: UpdateNotesInput)', '$input', { input: { hits: 2 } }, 'one'],
    ['($input: UpdateNotesInput)', '$input', { input: { hits: 2, text: null } }, undefined],
    ['', '{ text: null, hits: 2 }', {}, undefined],
  ])('delete a column by null and leave it by absence: %s %s %j', async (head, input, variables, text) => {
    const world = await startNotes();
    await twice(world, async () => {
      await world.query(
        `mutation ${head} { ${CREATE} { id } updateNotes(key: { noteId: "a" }, input: ${input}) { id } }`,
        variables,
      );
      expect(await world.rowsOf('notes')).toEqual([{ note_id: 'a', hits: 2n, text }]);
    });
  });

  const update = (args) => `updateNotes(key: { noteId: "a" }, ${args})`;
  const rows = (name, ...inputs) => `${name}(rows: [${inputs.map((input) => `{ input: { ${input} } }`)}])`;
  it.each([
    [update('input: {}'), /changes nothing/],
    [update('input: { data: { id: 9007199254740993 } }'), /beyond 2\^53.* as a string/],
    [update('input: { at: "1970-01-20T00:00:00Z" }'), /"at" is outside the range that its column can hold/],
    [update('input: { hits: 1 }, increment: { hits: 1 }'), /both "input" and "increment"/],
    [update('input: { hits: 1 }, if: { text: { contains: "a" } }'), /does not support "contains"/],
    [update('input: { hits: 1 }, if: { text: { eq: "a", ignoreCase: true } }'), /does not support "ignoreCase"/],
    [update('input: { hits: 1 }, if: { text: { eq: null } }'), /text/],
    [
      update(`input: { hits: 1 }, if: { big: { in: [${Array.from({ length: 16 }, (_, at) => at + 1)}] } }`),
      /32 nodes.* 33/,
    ],
    [`createNotes(input: { noteId: "${'k'.repeat(1025)}" })`, /"noteId" is over .* 1024 bytes/],
    [rows('addNotes', 'noteId: "b"', 'noteId: "c", hits: 0'), /rows\[1\]: "hits" is not allowed/],
    [rows('addNotes', 'noteId: "b"', 'noteId: "b"'), /one key twice/],
    [rows('addAll', 'noteId: "b"', 'noteId: "c"'), /the same "noteId"/],
  ])('at fault in any field stop all the writes (%#)', async (field, message) => {
    const world = await startNotes({
      addNotes: { ...addNotes, check: { hits: { gte: 1 } } },
      addAll: { ...addNotes, atomic: true },
    });
    for (const _ of ['interpreted', 'compiled']) {
      const answer = await world.query(`mutation { good: ${CREATE} { id } bad: ${field} { id } }`);
      expect(errorsOf(answer)).toEqual([
        ['good', 'BAD_USER_INPUT'],
        ['bad', 'BAD_USER_INPUT'],
      ]);
      expect(answer.errors[0].message).toMatch(/^Nothing was written, because of "bad"/);
      expect(answer.errors[1].message).toMatch(message);
      expect(world.takeCalls()).toEqual([]);
    }
  });

  it('cannot have a variable inside a JSON literal, which a compiled query would write as null', async () => {
    const { query, takeCalls } = await startNotes();
    const answer = await query(`mutation ($one: JSON) { ${update('input: { data: { list: [$one] } }')} { id } }`, {
      one: 1,
    });
    expect(answer.errors[0].message).toMatch(/whole value as one variable/);
    expect(takeCalls()).toEqual([]);
  });

  it('of a skipped field stop nothing', async () => {
    const { query } = await startNotes();
    const answer = await query(`mutation { ${CREATE} { id } ${update('input: {}')} @skip(if: true) { id } }`);
    expect(answer.errors).toBeUndefined();
  });

  it('are refused if the service cannot add them', async () => {
    const { query, client, rowsOf } = await startNotes();
    await client.putRow('notes', { key: { note_id: 'a' }, columns: { hits: 'many', big: 2n ** 63n - 1n } });
    // An Int is kept within its 32 bits by a condition, which a cell of text fails.
    for (const [field, code] of Object.entries({ hits: 'CONDITION_FAILED', big: 'BAD_USER_INPUT' })) {
      expect(codesOf(await query(`mutation { ${update(`increment: { ${field}: 1 }`)} { id } }`))).toEqual([code]);
    }
    expect(await rowsOf('notes')).toEqual([{ note_id: 'a', hits: 'many', big: 2n ** 63n - 1n }]);
  });
});

it('runs fields strictly in order, each with its own view of the row', async () => {
  const world = await startNotes();
  const add = 'updateNotes(key: { noteId: "a" }, increment: { hits: 1 }) { ...Read }';
  const document = `mutation { ${CREATE} { ...Read } b: ${add} c: ${add} deleteNotes(key: { noteId: "a" }) { ...Read } d: ${add} }
    fragment Read on NotesPayload { node { text hits } }`;
  await twice(world, async () => {
    world.takeCalls();
    const answer = await world.query(document);
    expect(Object.values(answer.data).map((payload) => payload?.node?.hits)).toEqual([1, 2, 3, undefined, undefined]);
    expect(errorsOf(answer)).toEqual([['d', 'NOT_FOUND']]);
    expect(world.takeCalls().join(' ')).toBe(
      'PutRow UpdateRow BatchGetRow UpdateRow BatchGetRow DeleteRow UpdateRow BatchGetRow',
    );
  });
});

describe('a named mutation', () => {
  it('sets constants, $uuid and $now by the type of the column', async () => {
    const times = {
      ms: 'integer',
      secs: { type: 'integer', as: 'DateTime', unit: 's' },
      real: 'double',
      iso: 'string',
    };
    const set = {
      note_id: '$uuid',
      ms: '$now',
      secs: '$now',
      real: '$now',
      iso: '$now',
      text: '$$now',
      hits: 3,
      data: { a: 1 },
    };
    const { query, rowsOf } = await startWriting(NOTES, {
      tables: { notes: { columns: { ...COLUMNS, ...times } } },
      mutations: { stamp: { create: 'notes', access: 'public', set } },
    });
    const before = Date.now();
    await query('mutation { stamp { id } }');
    const [row] = await rowsOf('notes');
    expect(row.real).toBeGreaterThanOrEqual(before);
    expect(row).toEqual({
      note_id: expect.stringMatching(/^\w{8}-\w{4}-7\w{3}-/),
      ms: BigInt(row.real),
      secs: BigInt(row.real) / 1000n,
      real: row.real,
      iso: new Date(row.real).toISOString(),
      text: '$now',
      hits: 3n,
      data: '{"a":1}',
    });
  });

  it('takes only its input, and refuses null for what is required', async () => {
    const { query, takeCalls } = await startNotes({
      edit: { update: 'notes', access: 'public', input: ['text', 'hits'], required: ['text'] },
    });
    for (const args of [
      'input: { text: null }',
      'input: { hits: 1 }',
      'input: { text: "a", big: 1 }',
      'input: { text: "a" }, if: {}',
    ]) {
      expect(codesOf(await query(`mutation { edit(key: { noteId: "a" }, ${args}) { id } }`))).toEqual([
        'GRAPHQL_VALIDATION_FAILED',
      ]);
    }
    expect(takeCalls()).toEqual([]);
  });

  it('gives each of many rows its own result or error, in one call', async () => {
    const world = await startNotes({ addNotes });
    const document = `mutation ($rows: [AddNotesRow!]!) { ${CREATE} { id } addNotes(rows: $rows) { node { noteId } } none: addNotes(rows: []) { id } }`;
    await twice(world, async () => {
      world.takeCalls();
      const answer = await world.query(document, { rows: ['z', 'a', 'b'].map((noteId) => ({ input: { noteId } })) });
      expect(answer.data).toMatchObject({
        addNotes: [{ node: { noteId: 'z' } }, null, { node: { noteId: 'b' } }],
        none: [],
      });
      expect(errorsOf(answer)).toEqual([['addNotes.1', 'ALREADY_EXISTS']]);
      expect(world.takeCalls()).toEqual(['PutRow', 'BatchWriteRow']);
    });
  });

  it('says so if it is atomic and the table has no transactions', async () => {
    const { query } = await startWriting([{ ...NOTES[0], localTransactions: false }], {
      tables: { notes: { columns: COLUMNS } },
      mutations: { addNotes: { ...addNotes, atomic: true } },
    });
    const { errors } = await query('mutation { addNotes(rows: { input: { noteId: "a" } }) { id } }');
    expect(errors[0].message).toMatch(/needs local transactions.*support ticket/);
  });
});

describe('keys', () => {
  const md5 = (text) => createHash('md5').update(text).digest('hex').slice(0, 1);

  it('are chosen by the service under auto-increment, in one call', async () => {
    const key = [...columns({ topic: 'STRING' }), { name: 'seq', type: 'INTEGER', autoIncrement: true }];
    const { query, takeCalls, rowsOf } = await startWriting([{ name: 'events', key }], {
      tables: { events: { columns: { text: 'string' }, write: 'public' } },
      mutations: { append: { create: 'events', access: 'public', input: ['text'], many: true } },
    });
    const row = '{ input: { topic: "t" } }';
    const { data } = await query(
      `mutation { createEvents(input: { topic: "t" }) { node { seq } } append(rows: [${row}, ${row}]) { node { seq } } }`,
    );
    expect(takeCalls()).toEqual(['PutRow', 'BatchWriteRow']);
    const [first, second, third] = [data.createEvents, ...data.append].map(({ node }) => node.seq);
    const edit = (seq) => `updateEvents(key: { topic: "t", seq: ${seq} }, input: { text: "new" }) { id }`;
    const answer = await query(
      `mutation { a: ${edit(first)} b: ${edit(1)} deleteEvents(key: { topic: "t", seq: ${second} }) { id } }`,
    );
    expect(errorsOf(answer)).toEqual([['b', 'NOT_FOUND']]);
    expect(await rowsOf('events')).toEqual([
      { topic: 't', seq: BigInt(first), text: 'new' },
      { topic: 't', seq: BigInt(third) },
    ]);
  });

  it('are derived for the table and its indexes', async () => {
    const definition = { key: columns({ pk: 'STRING', rev: 'INTEGER' }), columns: columns({ place: 'STRING' }) };
    const unstored = { type: 'string', stored: false };
    const { query, rowsOf } = await startWriting(
      [{ name: 'readings', ...definition, indexes: [{ name: 'by_place', key: ['place'] }] }],
      {
        tables: {
          readings: {
            columns: {
              pk: { derive: '{md5(tenant, 1)}#{tenant}' },
              tenant: unstored,
              rev: { as: 'DateTime', unit: 's', reversed: true, field: 'at' },
              place: { derive: '{tenant}/{city}/{street}' },
              city: 'string',
              street: 'string',
            },
            write: 'public',
          },
        },
      },
    );
    const key = 'tenant: "acme", at: "1970-01-01T00:00:05.900Z"';
    const update = (input) =>
      query(`mutation { updateReadings(key: { ${key} }, input: { ${input} }, if: { tenant: { eq: "acme" } }) { id } }`);
    const stored = { pk: `${md5('acme')}#acme`, rev: 2n ** 63n - 6n };

    const { data } = await query(
      `mutation { createReadings(input: { ${key}, city: "a", street: "b" }) { node { tenant at } } }`,
    );
    expect(data.createReadings.node).toEqual({ tenant: 'acme', at: '1970-01-01T00:00:05.000Z' });
    expect(await rowsOf('readings')).toEqual([{ ...stored, place: 'acme/a/b', city: 'a', street: 'b' }]);
    expect((await update('city: "c"')).errors[0].message).toMatch(/Give "street" too/);
    expect(codesOf(await update('city: "c/d", street: "e"'))).toEqual(['BAD_USER_INPUT']);
    await update('city: "c", street: "d"');
    expect(await rowsOf('readings')).toEqual([{ ...stored, place: 'acme/c/d', city: 'c', street: 'd' }]);
    await update('city: "c", street: null');
    expect(await rowsOf('readings')).toEqual([{ ...stored, city: 'c' }]);
  });

  it('give their sources to conditions and index keys, also where callers name the stored column', async () => {
    const definition = {
      key: columns({ pk: 'STRING' }),
      columns: columns({ place: 'STRING' }),
      indexes: [{ name: 'by_place', key: ['place'] }],
    };
    const pk = `${md5('salt')}#acme`;
    const { query, rowsOf } = await startWriting(
      [{ name: 'sites', ...definition, rows: [{ key: { pk }, columns: { place: 'acme/a', city: 'a' } }] }],
      {
        tables: {
          sites: {
            columns: {
              pk: { derive: '{md5(salt, 1)}#{tenant}', access: 'public' },
              salt: { type: 'string', hidden: true },
              tenant: { type: 'string', stored: false },
              place: { derive: '{tenant}/{city}' },
              city: 'string',
            },
          },
        },
        mutations: {
          move: { update: 'sites', access: 'public', input: ['city'] },
          dropOthers: { delete: 'sites', access: 'public', if: { not: { tenant: { eq: 'acme' } } } },
        },
      },
    );
    const answer = await query(
      `mutation { move(key: { pk: "${pk}" }, input: { city: "b" }) { id } dropOthers(key: { pk: "${pk}" }) { id } }`,
    );
    expect(errorsOf(answer)).toEqual([['dropOthers', 'CONDITION_FAILED']]);
    expect(await rowsOf('sites')).toEqual([{ pk, place: 'acme/b', city: 'b' }]);
  });

  it('that share a hash never name the same row', async () => {
    const other = Array.from({ length: 99 }, (_, at) => `u${at}`).find((user) => md5(user) === md5('ann'));
    const { query, rowsOf } = await startWriting([{ name: 'users', key: columns({ pk: 'STRING' }) }], {
      tables: {
        users: { columns: { pk: { derive: '{md5(user, 1)}' }, user: 'string', text: 'string' }, write: 'public' },
      },
      mutations: { put: { update: 'users', access: 'public', upsert: true, input: ['text'] } },
    });
    const args = (user) => `key: { user: "${user}" }, input: { text: "${user}" }`;
    const answer = await query(
      `mutation { put(${args('ann')}) { id } a: put(${args(other)}) { id } b: updateUsers(${args(other)}) { id } c: deleteUsers(key: { user: "${other}" }) { id } }`,
    );
    expect(errorsOf(answer)).toEqual(['a', 'b', 'c'].map((field) => [field, 'NOT_FOUND']));
    expect(await rowsOf('users')).toEqual([{ pk: md5('ann'), user: 'ann', text: 'ann' }]);
  });
});
