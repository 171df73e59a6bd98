// Many subscriptions are open at once, and the gateway must stay fair to them and to other callers.
import { setTimeout as sleep } from 'node:timers/promises';
import type { TablestoreClient } from '../../src/client/index.js';
import { DEFAULT_LIMITS } from '../../src/config/settings.js';
import { FAULTS, pass } from '../../test/server/fault-proxy.js';
import { times } from '../../test/server/shop.js';
import { figure, percentile } from '../harness/report.js';
import { failureOf } from './caller.js';
import {
  changesOf,
  checkReadings,
  createMessages,
  forUsers,
  MESSAGES,
  ROOM_ID,
  ROOM_KEY,
  readRows,
  ready,
  writesTo,
} from './rooms.js';
import type { CaseContext, SpendingCase } from './spending.js';

const CROWD = 3000;
const NOTES = { columns: { text: 'string' }, access: 'signedIn' };
const QUERY_INTERVAL_MS = 100;

async function seedNotes(client: TablestoreClient, rows: number): Promise<void> {
  await client.createTable({ name: 'notes', key: ROOM_KEY });
  await client.batchWriteRow('notes', writesTo('tea', rows, { text: 'note' }));
}

/**
 * Has another caller ask for one note at a steady rate, checks that each query succeeds, and gives their waits. No query
 * waits for the one before it, or a slow stretch would count only once.
 */
async function askMeanwhile({ caller, check }: CaseContext, forMs: number): Promise<number[]> {
  const bob = caller('bob');
  const ask = async (at: number): Promise<number> => {
    await sleep(at * QUERY_INTERVAL_MS);
    const sentAt = performance.now();
    const answer = await bob.ask('{ notesByKey(roomId: "tea", n: 0) { text } }');
    check(answer.data?.notesByKey?.text === 'note', `another caller's query got ${failureOf(answer)}`);
    return performance.now() - sentAt;
  };
  return Promise.all(times(forMs / QUERY_INTERVAL_MS, ask));
}

const describeWaits = (waits: number[]): string =>
  `Another caller waited ${figure(percentile(waits, 0.95))} ms at p95, and ${figure(Math.max(...waits))} ms at most`;

const openCrowd = ({ caller }: CaseContext, roomOf: (user: number) => string) =>
  forUsers(CROWD, (user, at) => ready(caller(user).subscribe(changesOf('text'), { room: roomOf(at) })));

const crowdedList: SpendingCase = {
  title: '600 rows are written to a list with 3,000 subscribers',
  config: { tables: { messages: MESSAGES } },
  seed: createMessages,
  async run(context) {
    const rows = 600;
    const crowd = await openCrowd(context, () => 'tea');
    const startedAt = performance.now();
    await context.client.batchWriteRow('messages', writesTo('tea', rows, { text: 'bulk' }));
    const readings = crowd.map((results) => readRows(results, rows, ({ node }) => node.text === 'bulk'));
    return `${await checkReadings(context, readings)}, in ${figure((performance.now() - startedAt) / 1000)} s`;
  },
};

const ROOMS = 1000;
const roomOf = (user: number): string => `room${user % ROOMS}`;
const THROTTLED_MS = 12_000;
// A round of checks takes about 31 calls of 100 keys. This leaves room for three rounds a second, retries included.
const MAX_MEMBER_CALLS = 31 * 3 * (THROTTLED_MS / 1000);

const throttledMembers: SpendingCase = {
  title: 'The membership table of 3,000 subscribers under `via` is throttled for 12 s',
  config: {
    tables: {
      members: { wide: true, root: false, access: { claim: 'sub', column: 'user_id' } },
      messages: {
        ...MESSAGES,
        relations: { membership: { table: 'members', on: { room_id: 'room_id' } } },
        access: { via: 'membership' },
      },
      notes: NOTES,
    },
  },
  async seed(client) {
    await Promise.all([createMessages(client), seedNotes(client, 1)]);
    await client.createTable({ name: 'members', key: [ROOM_ID, { name: 'user_id', type: 'STRING' }] });
    const members = times(CROWD, (at) => ({ key: { room_id: roomOf(at), user_id: `user${at}` } }));
    await client.batchWriteRow('members', members);
  },
  async run(context) {
    const { client, proxy, check } = context;
    const crowd = await openCrowd(context, roomOf);
    // Verdicts that are five seconds old must be renewed before the next event.
    await sleep(5500);

    const throttledUntil = performance.now() + THROTTLED_MS;
    // Checks that failed can queue inside the gateway, so the calls after the throttling count too.
    let [calls, throttled] = [0, 0];
    proxy.answer = async (call) => {
      // The proxy does not show the request's body, but the answer to a batch names its table.
      const answer = await call.forward();
      const isOfMembers = answer.body.includes('members');
      if (isOfMembers) calls++;
      if (!isOfMembers || performance.now() > throttledUntil) return pass({ ...call, forward: () => answer });
      throttled++;
      FAULTS.throttling(call);
    };
    // The rooms get their messages one after another, so their subscribers begin their checks at different moments.
    async function write(): Promise<void> {
      for (let room = 0; room < ROOMS; room++) {
        await client.batchWriteRow('messages', writesTo(roomOf(room), 1, { text: 'late' }));
        await sleep(2);
      }
    }
    const readings = crowd.map((results) => readRows(results, 1, ({ node }) => node.text === 'late'));
    const [summary, waits] = await Promise.all([
      checkReadings(context, readings),
      askMeanwhile(context, THROTTLED_MS + 3000),
      write(),
    ]);
    check(throttled > 0, 'no check of a membership was throttled');
    check(calls <= MAX_MEMBER_CALLS, `the membership table got ${calls} calls`);
    return `${summary}, after ${calls} calls for memberships, ${throttled} of them throttled. ${describeWaits(waits)}`;
  },
};

const MAX_WAIT_MS = 250;

const pagesInEvents: SpendingCase = {
  title: "One caller's 100 subscriptions each hold a page of 1,000 rows, at 5 writes a second",
  config: {
    tables: {
      messages: { ...MESSAGES, relations: { notes: { table: 'notes', on: { room_id: 'room_id' } } } },
      notes: NOTES,
    },
  },
  seed: (client) => Promise.all([createMessages(client), seedNotes(client, 1000)]),
  async run(context) {
    const { caller, client, proxy, check } = context;
    const [writes, intervalMs] = [30, 200];
    // Equal ranges are answered from memory, so that the other caller waits for the gateway and not the local Tablestore.
    const pages = new Map<string, Promise<unknown>>();
    proxy.answer = (call) => {
      if (call.request.url !== '/GetRange') return pass(call);
      const digest = call.request.headers['x-ots-contentmd5'];
      if (!pages.has(digest)) pages.set(digest, call.forward());
      return pass({ ...call, forward: () => pages.get(digest) });
    };
    const ann = caller('ann');
    // The aliases differ, so that no subscription can take another's result.
    const open = (at: number) =>
      ready(ann.subscribe(changesOf(`text notes(first: 1000) { nodes { n a${at}: text } }`), { room: 'tea' }));
    const opened = await Promise.all(times(DEFAULT_LIMITS.subscriptionsPerCaller, open));
    const readings = opened.map((results) =>
      readRows(results, 1, ({ node }) => node.text === `${writes}` && node.notes.nodes.length === 1000),
    );

    async function write(): Promise<void> {
      for (let count = 1; count <= writes; count++) {
        await client.batchWriteRow('messages', writesTo('tea', 1, { text: `${count}` }));
        await sleep(intervalMs);
      }
    }
    const [summary, waits] = await Promise.all([
      checkReadings(context, readings),
      askMeanwhile(context, writes * intervalMs),
      write(),
    ]);
    check(percentile(waits, 0.95) <= MAX_WAIT_MS, `another caller's p95 was over ${MAX_WAIT_MS} ms`);
    return `${summary}. ${describeWaits(waits)}`;
  },
};

export const CROWD_CASES: Record<string, SpendingCase> = { crowdedList, throttledMembers, pagesInEvents };
