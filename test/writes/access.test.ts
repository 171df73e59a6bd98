import { describe, expect, it } from 'vitest';
import { columns, errorsOf, times } from '../graph/support.js';
import { serviceError } from '../server/fault-proxy.js';
import { codesOf } from '../server/shop.js';
import { AUTH, forAllKinds, startWriting } from './harness.js';

const owner = { claim: 'sub', column: 'owner' };
const TABLES = [
  {
    name: 'docs',
    key: columns({ doc: 'STRING' }),
    localTransactions: true,
    rows: ['ann', 'bob'].map((user) => ({
      key: { doc: user },
      columns: { owner: user, text: 'old', pin: '1', margin: 'private' },
    })),
  },
  { name: 'pages', key: columns({ doc: 'STRING', page: 'INTEGER' }) },
];
const CONFIG = {
  auth: AUTH,
  tables: {
    docs: {
      columns: {
        owner: 'string',
        text: 'string',
        stamp: { type: 'string', readOnly: true },
        pin: { type: 'string', access: { role: 'admin' } },
        margin: { type: 'string', hidden: true },
      },
      access: [owner, { role: 'admin' }],
      write: forAllKinds([owner, { role: 'clerk' }]),
    },
    pages: {
      columns: {},
      relations: { parent: { table: 'docs', on: { doc: 'doc' } } },
      access: { via: 'parent' },
      write: { via: 'parent', where: owner },
    },
  },
};
const start = (mutations = {}, options = {}) => startWriting(TABLES, { ...CONFIG, mutations }, options);
const edit = (doc, rest = '') =>
  `mutation { updateDocs(key: { doc: "${doc}" }, input: { text: "new" } ${rest}) { node { text } } }`;
const ANN = { sub: 'ann' };

describe('write', () => {
  it('leaves out closed columns, and never updates one that a rule names', async () => {
    const { schema } = (await start()).gateway;
    const fieldsOf = (name) => Object.keys(schema.getType(name).getFields());
    expect(fieldsOf('CreateDocsInput')).toEqual(['doc', 'owner', 'text']);
    expect(fieldsOf('UpdateDocsInput')).toEqual(['text']);
    expect(fieldsOf('Mutation')).toEqual(['createDocs', 'updateDocs', 'deleteDocs', 'createPages', 'deletePages']);
  });

  it("answers for another's row exactly as for none, whatever its if says", async () => {
    const ann = (await start()).as(ANN);
    for (const rest of ['', 'if: { text: { eq: "old" } }', 'if: { text: { eq: "odd" } }']) {
      const answer = await ann(edit('bob', rest));
      expect(codesOf(answer)).toEqual(['NOT_FOUND']);
      expect(answer).toEqual(await ann(edit('eve', rest)));
    }
  });

  it('tests a rule on an attribute in the same call as the write', async () => {
    const { as, takeCalls } = await start();
    expect((await as(ANN)('mutation { deleteDocs(key: { doc: "ann" }) { id } }')).errors).toBeUndefined();
    expect(takeCalls()).toEqual(['DeleteRow']);
  });

  it('refuses an if on a row or a column that the caller cannot read, whether or not it holds', async () => {
    const { as } = await start();
    const clerk = as({ sub: 'ann', roles: ['clerk'] });
    for (const value of ['old', '1']) {
      expect(codesOf(await clerk(edit('bob', `if: { text: { eq: "${value}" } }`)))).toEqual(['FORBIDDEN']);
      expect(codesOf(await clerk(edit('ann', `if: { not: { pin: { eq: "${value}" } } }`)))).toEqual(['FORBIDDEN']);
    }
    expect(await clerk(edit('bob'))).toMatchObject({ data: { updateDocs: { node: null } } });
    expect((await as({ roles: ['clerk', 'admin'] })(edit('bob', 'if: { pin: { eq: "1" } }'))).errors).toBeUndefined();
  });

  it('lets nobody find a value that they cannot read by making it overflow', async () => {
    const rows = [{ key: { doc: 'bob' }, columns: { owner: 'bob', salary: 5000n } }];
    const docs = { ...CONFIG.tables.docs, columns: { owner: 'string', salary: 'integer' } };
    const { as, rowsOf } = await startWriting([{ ...TABLES[0], rows }], { auth: AUTH, tables: { docs } });
    const add = (amount) => `mutation { updateDocs(key: { doc: "bob" }, increment: { salary: ${amount} }) { id } }`;
    const clerk = as({ sub: 'ann', roles: ['clerk'] });
    for (const guess of [4000n, 6000n]) {
      expect(codesOf(await clerk(add(2n ** 63n - guess)))).toEqual(['FORBIDDEN']);
      expect(codesOf(await as(ANN)(add(2n ** 63n - guess)))).toEqual(['NOT_FOUND']);
    }
    await clerk(add(1));
    await as({ sub: 'bob' })(add(2n ** 40n));
    expect(await rowsOf('docs')).toMatchObject([{ salary: 5001n + 2n ** 40n }]);
  });

  it('serves a claim with more values than a condition can hold', async () => {
    const many = (await start()).as({ sub: [...times(40, (at) => `u${at}`), 'ann'] });
    expect((await many(edit('ann', 'if: { text: { eq: "old" } }'))).data.updateDocs.node).toEqual({ text: 'new' });
    expect(codesOf(await many(edit('bob')))).toEqual(['NOT_FOUND']);
  });

  it('keeps a rule on a value that is stored only inside the key of an index', async () => {
    const rows = ['ann', 'anna'].map((user) => ({ key: { doc: user }, columns: { tag: `${user}#x` } }));
    const indexed = { columns: columns({ tag: 'STRING' }), indexes: [{ name: 'by_tag', key: ['tag'] }], rows };
    const unstored = { type: 'string', stored: false };
    const docs = {
      columns: { tag: { derive: '{owner}#{kind}' }, owner: unstored, kind: unstored, text: 'string' },
      access: owner,
      write: owner,
    };
    const ann = (await startWriting([{ ...TABLES[0], ...indexed }], { auth: AUTH, tables: { docs } })).as(ANN);
    expect((await ann(edit('ann'))).data.updateDocs).toEqual({ node: { text: 'new' } });
    expect(codesOf(await ann(edit('anna')))).toEqual(['NOT_FOUND']);
  });
});

it('checks via anew for each field, so that it sees the writes before it', async () => {
  const ann = (await start()).as(ANN);
  const page = (number) => `createPages(input: { doc: "d", page: ${number} }) { node { parent { text } } }`;
  const document = `mutation {
    early: ${page(1)} createDocs(input: { doc: "d", text: "t" }) { id } timely: ${page(2)}
    deletePages(key: { doc: "d", page: 2 }) { id } deleteDocs(key: { doc: "d" }) { id } late: ${page(3)}
  }`;
  for (const _ of ['interpreted', 'compiled']) {
    const answer = await ann(document);
    expect(errorsOf(answer)).toEqual([
      ['early', 'FORBIDDEN'],
      ['late', 'FORBIDDEN'],
    ]);
    expect(answer.data.timely).toEqual({ node: { parent: { text: 't' } } });
  }
});

describe('a key field that a claim can give', () => {
  const startMarks = (options) =>
    startWriting(
      [{ name: 'marks', key: columns({ user: 'STRING', mark: 'STRING' }) }],
      {
        auth: AUTH,
        tables: { marks: { columns: { text: 'string' }, access: { claim: 'sub' }, write: { claim: 'sub' } } },
        mutations: {
          put: { update: 'marks', access: { claim: 'sub' }, upsert: true, set: { text: '$claims.profile.name' } },
        },
      },
      options,
    );
  const TWO =
    'mutation { a: createMarks(input: { user: "ann", mark: "a" }) { id } b: createMarks(input: { mark: "b" }) { id } }';

  it('stops all the writes if it is left out and the claim has several values', async () => {
    const { as, takeCalls } = await startMarks();
    expect(errorsOf(await as({ sub: ['ann', 'bob'] })(TWO))).toEqual([
      ['a', 'BAD_USER_INPUT'],
      ['b', 'BAD_USER_INPUT'],
    ]);
    expect(takeCalls()).toEqual([]);
  });

  it('is filled in if authorize narrows those to one', async () => {
    const { as, rowsOf } = await startMarks({ authorize: { marks: () => ({ values: ['ann'] }) } });
    expect((await as({ sub: ['ann', 'bob'] })(TWO)).errors).toBeUndefined();
    expect(await rowsOf('marks')).toEqual(['a', 'b'].map((mark) => ({ user: 'ann', mark })));
  });

  it('and a missing $claims value refuse only their own field', async () => {
    const { as, rowsOf } = await startMarks();
    const document = 'mutation { createMarks(input: { mark: "a" }) { id } put(key: { mark: "b" }) { id } }';
    expect(errorsOf(await as(ANN)(document))).toEqual([['put', 'FORBIDDEN']]);
    expect(codesOf(await as(undefined)(document))).toEqual(['UNAUTHENTICATED']);
    await as({ ...ANN, profile: { name: 'Ann' } })(document);
    expect(await rowsOf('marks')).toEqual([
      { user: 'ann', mark: 'a' },
      { user: 'ann', mark: 'b', text: 'Ann' },
    ]);
  });
});

describe('authorize', () => {
  const put = { update: 'docs', access: 'signedIn', upsert: true, input: ['text'] };
  const ALL = `mutation { createDocs(input: { doc: "d" }) { id } updateDocs(key: { doc: "ann" }, input: { text: "t" }) { id }
    put(key: { doc: "e" }, input: { text: "t" }) { id } deleteDocs(key: { doc: "ann" }) { id } }`;

  it.each([
    ['read', []],
    ['create', ['createDocs', 'put']],
    ['update', ['updateDocs', 'put']],
    ['delete', ['deleteDocs']],
  ])('that refuses %s stops %j', async (refused, fields) => {
    const { as } = await start({ put }, { authorize: { docs: ({ action }) => action !== refused } });
    expect(errorsOf(await as(ANN)(ALL))).toEqual(fields.map((field) => [field, 'FORBIDDEN']));
  });

  it('narrows the rows that can be written, and no row can leave them', async () => {
    const { as } = await start({ put }, { authorize: { docs: () => ({ column: 'text', values: ['old'] }) } });
    const clerk = as({ roles: ['clerk'] });
    expect(codesOf(await clerk(edit('bob')))).toEqual(['FORBIDDEN']);
    expect(codesOf(await clerk('mutation { createDocs(input: { doc: "d", text: "new" }) { id } }'))).toEqual([
      'FORBIDDEN',
    ]);
    expect((await clerk('mutation { deleteDocs(key: { doc: "bob" }) { id } }')).errors).toBeUndefined();
  });
});

it('puts no hidden column, row data or transaction id into errors or logs', async () => {
  const mutations = {
    close: { update: 'docs', access: owner, set: { margin: 'closed' }, if: { margin: { eq: 'open' } } },
    add: { create: 'docs', access: owner, input: ['text'], set: { margin: 'private' }, many: true, atomic: true },
  };
  const { as, logs, faults, calls } = await start(mutations, { faulty: true });
  const add = (doc) => as(ANN)(`mutation { add(rows: { input: { doc: "${doc}", text: "private" } }) { id } }`);
  const answers = [await as(ANN)('mutation { close(key: { doc: "ann" }) { id } }'), await add('bob')];
  const ids = () => calls.flatMap(({ response }) => response?.transactionId ?? []);
  for (const [status, code] of [
    [400, 'OTSParameterInvalid'],
    [400, 'OTSSessionNotExist'],
    [500, 'OTSInternalServerError'],
  ]) {
    const echo = (call) => serviceError(status, code, `Refused: margin private ${ids().at(-1)}`)(call);
    for (const operation of ['BatchWriteRow', 'CommitTransaction']) {
      faults.inject(echo, { operations: [operation] });
      answers.push(await add('private'));
    }
  }
  expect(answers.flatMap(codesOf)).toHaveLength(8);
  expect(logs.filter(({ level }) => level === 'error')).toHaveLength(6);
  expect(ids()).toHaveLength(7);
  for (const secret of ['margin', 'private', ...ids()]) expect(JSON.stringify([answers, logs])).not.toContain(secret);
});
