import { afterAll, beforeAll, expect, it } from 'vitest';
import { decodeToken, encodeToken, TOKEN_KINDS } from '../../src/data/tokens.js';
import { nextChange, overSse } from '../live/support.js';
import { startGateway, startInstance } from '../support/stack.js';
import { forAllKinds } from '../writes/harness.js';

const tables = {
  users: { columns: {}, access: 'signedIn', relations: { notes: { table: 'notes', on: { user: 'user' } } } },
  notes: {
    columns: {
      at: { as: 'DateTime', unit: 'us' },
      tag: 'binary',
      size: 'integer',
      secret: { type: 'string', access: { role: 'admin' } },
    },
    access: { claim: 'sub' },
    write: forAllKinds({ claim: 'sub' }),
    live: true,
  },
};

let instance: Awaited<ReturnType<typeof startInstance>>;
let gateway: Awaited<ReturnType<typeof startGateway>>;
beforeAll(async () => {
  instance = await startInstance();
  const user = { name: 'user', type: 'STRING' };
  await instance.client.createTable({ name: 'users', key: [user] });
  await instance.client.createTable({
    name: 'notes',
    key: [user, { name: 'at', type: 'INTEGER' }],
    stream: { expirationHours: 1 },
  });
  await instance.client.putRow('users', { key: { user: 'bob' }, columns: { made: true } });
  const authenticate = (request) => ({ sub: request.headers.get('x-user'), roles: [request.headers.get('x-role')] });
  gateway = await startGateway(instance, { config: { tables, auth: 'custom' }, authenticate });
});
afterAll(async () => {
  await gateway.close();
  await instance.close();
});

const ANN = { 'x-user': 'ann' };
const listOf = async (args, headers = ANN) =>
  (await gateway.query(`{ notes(${args}) { list } }`, {}, headers)).data.notes.list;
const bobsList = async () =>
  (await gateway.query('{ usersByKey(user: "bob") { notes { list } } }', {}, { 'x-user': 'bob' })).data.usersByKey.notes
    .list;

/** For each list: whether the new row is in it, or undefined if the gateway does not say. */
async function create(input, lists) {
  const document = `mutation ($lists: [String!]) { createNotes(input: { ${input} }) { places(lists: $lists) } }`;
  const { data, errors } = await gateway.query(document, { lists }, ANN);
  expect(errors).toBeUndefined();
  return lists
    .map((list) => data.createNotes.places.lists[list])
    .map((place) => (place === undefined ? place : place !== null));
}

it('keeps the exact operands of a list, and reads nothing for a create', async () => {
  const cases = {
    'key: { at: { gt: "1970-01-01T00:00:01.000004Z" } }': true,
    'key: { at: { gt: "1970-01-01T00:00:01.000005Z" } }': false,
    'range: { until: { at: "1970-01-01T00:00:02Z" } }': true,
    'range: { until: { at: "1970-01-01T00:00:01Z" } }': false,
    'filter: { size: { in: ["9007199254740993"] }, tag: { eq: "/wA=" } }': true,
    'filter: { or: [{ size: { eq: "9007199254740992" } }, { tag: { isNull: true } }] }': false,
  };
  const lists = await Promise.all(Object.keys(cases).map((args) => listOf(args)));
  instance.takeReads();
  expect(await create('at: "1970-01-01T00:00:01.000005Z", tag: "/wA=", size: "9007199254740993"', lists)).toEqual(
    Object.values(cases),
  );
  expect(instance.takeReads()).toEqual([]);
});

it("says nothing of a list that is damaged or not the caller's, and still reports the write", async () => {
  const own = await listOf('first: 1');
  const holding = (payload) => encodeToken({ kind: TOKEN_KINDS.list, tag: decodeToken(own).tag, payload });
  const others = [
    await bobsList(),
    await listOf('filter: { secret: { isNull: true } }', { ...ANN, 'x-role': 'admin' }),
    own.slice(1),
    holding('null'),
    holding('{"args":{"filter":{"size":{"eq":[]}}},"slots":[]}'),
    holding('{"args":{},"slots":[1],"values":"x"}'),
  ];
  expect(await create('at: "2026-01-01T00:00:00Z"', [own, ...others])).toEqual([true, ...others.map(() => undefined)]);
});

it('has no list for a view of the past', async () => {
  const open = await startGateway(instance, { config: { tables: { notes: { write: 'public' } } } });
  const { data } = await open.query('{ notes(timeRange: { end: "2026-01-01T00:00:00Z" }) { list places } }');
  await open.close();
  expect(data.notes).toEqual({ list: null, places: null });
});

it("subscribes to a relation's list only for a caller who may read it", async () => {
  const changes = (list, user, more = '') =>
    overSse(gateway.url, `subscription { notesChanges(list: "${list}" ${more}) { kind } }`, {}, { 'x-user': user });
  const codeOf = async (results) => (await results.next()).value.errors[0].extensions.code;
  const list = await bobsList();
  expect(await nextChange(changes(list, 'bob'))).toEqual({ kind: 'READY' });
  expect(await codeOf(changes(list, 'ann'))).toBe('FORBIDDEN');
  expect(await codeOf(changes(list.slice(1), 'bob'))).toBe('BAD_USER_INPUT');
  expect(await codeOf(changes(list, 'bob', 'filter: {}'))).toBe('BAD_USER_INPUT');
});
