// Configs that look safe, and the ways in which a caller could get more from them than their share.
import { describe, expect, it } from 'vitest';
import { columns, serveForTest, times } from '../graph/support.js';
import { nextChange, overSse, ready } from '../live/support.js';
import { until } from '../server/harness.js';
import { codesOf } from '../server/shop.js';
import { AUTH, startWriting } from '../writes/harness.js';
import { outcomeOf, table } from './support.js';

const STREAM = { stream: { expirationHours: 1 } };
const decodedText = (answer) =>
  JSON.stringify(answer)
    .match(/[\w-]{8,}/g)
    .flatMap((token) => ['base64url', 'hex'].map((encoding) => Buffer.from(token, encoding).toString('latin1')))
    .join();

describe('a relation from a hidden column', () => {
  const TABLES = [
    table('tickets', { id: 'STRING' }, [
      ['empty', { room: 'secret-room' }],
      ['busy', { room: 'open-room' }],
    ]),
    table(
      'notes',
      { room: 'STRING', n: 'INTEGER' },
      [1n, 2n].map((n) => ['open-room', n]),
      STREAM,
    ),
  ];
  const relations = { notes: { table: 'notes', on: { room: 'room' } } };
  const config = {
    tables: { tickets: { columns: { room: { type: 'string', hidden: true } }, relations }, notes: { live: true } },
  };
  const notesOf = (id, args, fields) => `{ ticketsByKey(rowId: "${id}") { notes(${args}) { ${fields} } } }`;

  it('has its value in no token', async () => {
    const { query } = await startWriting(TABLES, config);
    const answer = await query(notesOf('empty', 'first: 5', 'list places since pageInfo { endCursor }'));
    expect(answer.data.ticketsByKey.notes).toMatchObject({ list: null, places: null });
    expect(decodedText(answer)).not.toContain('secret-room');
  });

  it('answers every guess at its value in the same way, and still pages', async () => {
    const { query, client } = await startWriting(TABLES, config);
    const cursorIn = async (room) => {
      await client.putRow('notes', { key: { room, n: 9n } });
      const { data } = await query(`{ notes(key: { room: { eq: "${room}" } }, first: 1) { edges { cursor } } }`);
      await client.deleteRow('notes', { key: { room, n: 9n } });
      return data.notes.edges[0].cursor;
    };
    const guesses = [];
    for (const room of ['a', 'secret-room', 'z']) {
      guesses.push(`key: { room: { eq: "${room}" } }`, `range: { from: { room: "${room}" } }`);
      guesses.push(`filter: { room: { gte: "${room}" } }`, `after: "${await cursorIn(room)}"`);
    }
    const answers = await Promise.all(
      guesses.map((args) => query(notesOf('empty', args, 'nodes { n } cost { calls }'))),
    );
    expect(new Set(answers.map((answer) => JSON.stringify(answer))).size).toBe(1);

    const second = await query(notesOf('busy', `after: "${await cursorIn('open-room')}"`, 'nodes { n }'));
    expect(second.data.ticketsByKey.notes.nodes).toEqual([{ n: '2' }]);
  });
});

describe("a row whose key lacks its template's fixed text", () => {
  const SORT_KEYS = ['MEMBER#ann', 'PROJECT#a', 'PROJECT#b', 'PROJECTS', 'SECRET#1', 'SECRET#2', 'SECRET#3'];
  const rows = ['acme', 'beta'].flatMap((tenant) => SORT_KEYS.map((sk) => [tenant, sk, { title: sk }]));
  const TABLES = [
    table('things', { tenant: 'STRING', sk: 'STRING' }, rows, {
      ...STREAM,
      columns: columns({ title: 'STRING' }),
      indexes: [{ name: 'by_title', key: ['title'] }],
    }),
  ];
  const things = {
    live: true,
    columns: { sk: { derive: 'PROJECT#{project}' }, project: { type: 'string', stored: false }, title: 'string' },
  };
  const keyword = (fieldName) => ({ fieldName, fieldType: 'KEYWORD', index: true, store: true, sortAndAgg: true });
  const PROJECTS = ['PROJECT#a', 'PROJECT#b'];

  it.each([undefined, 7])('is in no range, index or count, with awkward mode %s', async (awkward) => {
    const { query } = await startWriting(TABLES, { tables: { things } }, { awkward });
    const titles = async (field) => outcomeOf(await query(`{ ${field} { nodes { title } } }`));
    expect(await titles('things(key: { tenant: { eq: "acme" } })')).toEqual(PROJECTS);
    expect(await titles('things')).toEqual([...PROJECTS, ...PROJECTS]);
    expect(await titles('things(last: 3)')).toEqual(['PROJECT#b', ...PROJECTS]);
    expect(await titles('things(range: { from: { tenant: "beta", sk: "Q" } })')).toEqual([]);
    expect(await titles('things(filter: { title: { startsWith: "SECRET" } })')).toEqual([]);
    await until(async () => expect(await titles('byTitle')).toEqual(PROJECTS.flatMap((title) => [title, title])));
    const { data } = await query('{ things { totalCount groups(by: title) { key } } }');
    expect(data.things).toEqual({ totalCount: 4, groups: PROJECTS.map((key) => ({ key })) });
  });

  it('is not found by its id, and is in no cursor of a read that ran out of budget', async () => {
    const open = await startWriting(TABLES, {});
    const { data } = await open.query('{ things { nodes { id } } }');
    const { query } = await startWriting(TABLES, { tables: { things }, limits: { capacityUnits: 1 } });
    const found = await query('query ($id: ID!) { node(id: $id) { id } }', { id: data.things.nodes[0].id });
    expect(found.data).toEqual({ node: null });

    const seen = [];
    for (let after = null, hasNextPage = true; hasNextPage; ) {
      const document =
        'query ($after: String) { things(first: 1, after: $after) { nodes { title } pageInfo { endCursor hasNextPage } } }';
      const answer = await query(document, { after });
      expect(decodedText(answer)).not.toMatch(/SECRET|MEMBER|PROJECTS/);
      seen.push(...outcomeOf(answer));
      ({ endCursor: after, hasNextPage } = answer.data.things.pageInfo);
    }
    expect(seen).toEqual([...PROJECTS, ...PROJECTS]);
  });

  it.each([undefined, 7])(
    'is in no cursor where its kind is named late in the key, with awkward mode %s',
    async (awkward) => {
      const others = times(40, (at) => [`a#SECRET#${at}`]);
      const tables = [table('late', { sk: 'STRING' }, [['a#PROJECT#1'], ...others, ['b#PROJECT#2']])];
      const part = { type: 'string', stored: false };
      const late = { columns: { sk: { derive: '{team}#PROJECT#{project}' }, team: part, project: part } };
      for (const [capacityUnits, last] of [
        [2, 'BUDGET_EXHAUSTED'],
        [1000, 'b'],
      ]) {
        const { query } = await startWriting(tables, { tables: { late }, limits: { capacityUnits } }, { awkward });
        const seen = [];
        for (let after = null, pages = 0; pages < 20 && !seen.includes(last); pages++) {
          const answer = await query(
            'query ($after: String) { late(first: 1, after: $after) { nodes { team } pageInfo { endCursor } } }',
            { after },
          );
          expect(decodedText(answer)).not.toContain('SECRET');
          seen.push(...[outcomeOf(answer)].flat());
          after = answer.data.late?.pageInfo.endCursor ?? after;
        }
        expect(seen).toContain(last);
      }
    },
  );

  it('is in no event', async () => {
    const { url, client } = await startWriting(TABLES, { tables: { things } });
    const results = await ready(overSse(url, 'subscription { thingsChanges { kind since node { title } } }'));
    await client.deleteRow('things', { key: { tenant: 'acme', sk: 'SECRET#1' } });
    await client.putRow('things', { key: { tenant: 'acme', sk: 'PROJECT#c' }, columns: { title: 'new' } });
    expect(await nextChange(results)).toMatchObject({ kind: 'UPSERT', node: { title: 'new' } });
  });

  it('is in no search, and an index that cannot leave it out is not served', async () => {
    const instance = await startWriting(TABLES, {});
    const serve = async (name, fields) => {
      await instance.client.createSearchIndex('things', { name, fieldSchemas: fields.map(keyword) });
      return serveForTest(instance, { config: { tables: { things: { ...things, search: [name] } } } });
    };
    const { query } = await serve('found', ['tenant', 'sk', 'title']);
    expect((await query('{ found { totalCount nodes { title } } }')).data.found).toEqual({
      totalCount: 4,
      nodes: [...PROJECTS, ...PROJECTS].map((title) => ({ title })),
    });
    await expect(serve('blind', ['title'])).rejects.toThrow('Add "sk" to the index as a KEYWORD field');
  });
});

describe('a write', () => {
  const TABLES = [table('lines', { at: 'INTEGER' }, [[1_800_000_000_000_000n]])];
  const lines = {
    access: 'public',
    columns: { at: { as: 'DateTime' }, quantity: { as: 'Int' }, kind: 'string', data: { as: 'JSON' } },
  };
  const open = (check) => {
    const common = { access: 'public', input: ['quantity', 'kind', 'data'], check };
    const mutations = { add: { create: 'lines', ...common }, edit: { update: 'lines', ...common } };
    return startWriting(TABLES, {
      auth: AUTH,
      tables: { lines: { ...lines, write: { delete: 'public' } } },
      mutations,
    });
  };
  const [POSITIVE, SAMPLE] = [{ quantity: { gte: 1 } }, { kind: { eq: 'sample' } }];

  it.each([
    ['or', { or: [POSITIVE, SAMPLE] }],
    ['not around two columns', { not: { quantity: { lt: 1 }, kind: { neq: 'sample' } } }],
    ['a branch with not', { or: [POSITIVE, { not: { kind: { neq: 'sample' } } }] }],
    ['a branch with two columns', { or: [POSITIVE, { ...SAMPLE, quantity: { lt: 1 } }] }],
  ])('passes a check of %s only through the columns that it gives', async (_, check) => {
    const { query } = await open(check);
    const inputs = [
      'quantity: -5',
      'quantity: -5, kind: null',
      'quantity: -5, kind: "sample"',
      'quantity: 1',
      'data: 1',
    ];
    const outcomes = [];
    for (const [day, input] of inputs.entries()) {
      const at = `at: "2026-01-0${day + 1}T00:00:00Z"`;
      const added = await query(`mutation { add(input: { ${at}, ${input} }) { id } }`);
      const edited = await query(`mutation { edit(key: { ${at} }, input: { ${input} }) { id } }`);
      outcomes.push([added, edited].flatMap(codesOf).join());
    }
    const refused = 'BAD_USER_INPUT,BAD_USER_INPUT';
    expect(outcomes).toEqual([refused, refused, '', '', '']);
  });

  it('cannot delete the column that made its row pass a check', async () => {
    const { query } = await open({ or: [POSITIVE, SAMPLE] });
    const at = 'at: "2026-01-01T00:00:00Z"';
    await query(`mutation { add(input: { ${at}, quantity: -5, kind: "sample" }) { id } }`);
    const edited = await query(`mutation { edit(key: { ${at} }, input: { kind: null }) { id } }`);
    expect(codesOf(edited)).toEqual(['BAD_USER_INPUT']);
  });

  it('stores nothing that a read could not show, but can delete such a row', async () => {
    const { query, rowsOf } = await open();
    const add = (input) => query('mutation ($input: AddInput!) { add(input: $input) { id } }', { input });
    const { errors } = await add({ at: 1_700_000_000_000_000 });
    expect(errors[0]).toMatchObject({
      message: expect.stringContaining('in milliseconds'),
      extensions: { code: 'BAD_USER_INPUT' },
    });
    expect((await query('mutation { deleteLines(key: { at: 1800000000000000 }) { id } }')).errors).toBeUndefined();
    expect(await rowsOf('lines')).toEqual([]);
  });
});

describe('a via through an index', () => {
  const seats = times(300, (at) => [`s${at}`, { hall: 'big', holder: `u${at}` }]);
  const TABLES = [
    table('seats', { seat: 'STRING' }, [...seats, ['x', { hall: 'small', holder: 'ann' }]], {
      columns: columns({ hall: 'STRING' }),
      indexes: [{ name: 'by_hall', key: ['hall'] }],
    }),
    table('staff', { hall: 'STRING', user: 'STRING' }, [['big', 'bob']]),
    table('posts', { hall: 'STRING', n: 'INTEGER' }, [['big', 1n]], STREAM),
  ];
  const relations = {
    seat: { table: 'seats', index: 'by_hall', on: { hall: 'hall' }, hidden: true },
    job: { table: 'staff', on: { hall: 'hall', user: '$claims.sub' }, hidden: true },
  };
  const tables = {
    seats: { columns: { hall: 'string', holder: 'string' }, access: { claim: 'sub', column: 'holder' } },
    staff: { columns: {}, access: 'signedIn' },
    posts: { columns: {}, live: true, relations, access: [{ via: 'seat' }, { via: 'job' }] },
  };

  it('tests a bounded number of rows, and does not keep out those whom another rule lets in', async () => {
    const { as } = await startWriting(TABLES, { auth: AUTH, tables });
    for (const field of ['posts(key: { hall: { eq: "big" } }) { totalCount }', 'postsByKey(hall: "big", n: 1) { n }']) {
      const [bob, eve] = await Promise.all(['bob', 'eve'].map((sub) => as({ sub })(`{ ${field} }`)));
      expect([bob.errors, Object.values(outcomeOf(bob)).map(Number)]).toEqual([undefined, [1]]);
      expect([outcomeOf(eve), eve.extensions.cost.capacityUnits < 120]).toEqual(['LIMIT_EXCEEDED', true]);
    }
  });
});
