// A live table of messages in rooms, and the steps that its subscribers take.
import pMap from 'p-map';
import type { TablestoreClient } from '../../src/client/index.js';
import { times } from '../../test/server/shop.js';
import { type Caller, failureOf, type Result, type Results } from './caller.js';
import type { CaseContext } from './spending.js';

export const STREAM = { expirationHours: 1 };
export const ROOM_ID = { name: 'room_id', type: 'STRING' } as const;
export const ROOM_KEY = [ROOM_ID, { name: 'n', type: 'INTEGER' }] as const;
export const MESSAGES = { live: true, columns: { text: 'string', photo: 'string' }, access: 'signedIn' };

// This stays under the default of `activeRequests`, so that no subscriber is turned away.
const USERS_AT_ONCE = 500;
export const WHOLE = 'got every row';

export const createMessages = (client: TablestoreClient): Promise<void> =>
  client.createTable({ name: 'messages', key: ROOM_KEY, stream: STREAM });

/** Writes that set these columns in a room's rows, and keep the other columns. */
export const writesTo = (room_id: string, rows: number, columns: Record<string, string>, first = 0) =>
  times(rows, (at) => ({ type: 'update' as const, key: { room_id, n: BigInt(first + at) }, columns }));

export const changesOf = (fields: string): string => `subscription ($room: String, $since: String) {
  change: messagesChanges(key: { roomId: { eq: $room } }, since: $since) { kind since node { n ${fields} } }
}`;

/** Takes one step for each of many users. A user's name is also the name of their own room. */
export function forUsers<Value>(count: number, step: (name: string, at: number) => Promise<Value>): Promise<Value[]> {
  const names: string[] = times(count, (at) => `user${at}`);
  return pMap(names, step, { concurrency: USERS_AT_ONCE });
}

export async function sinceOfPage(caller: Caller, room: string): Promise<string> {
  const query = 'query ($room: String) { messages(key: { roomId: { eq: $room } }, first: 1) { since } }';
  const page = await caller.ask(query, { room });
  if (page.errors) throw new Error(`A page failed with ${failureOf(page)}`);
  return page.data.messages.since;
}

export async function ready(results: Results): Promise<Results> {
  const first = JSON.stringify((await results.next()).value);
  if (!first?.includes('"READY"')) throw new Error(`A subscription began with ${first}`);
  return results;
}

/**
 * Reads the events of `changesOf` until `rows` different rows have come that pass `isWanted`. It then unsubscribes,
 * and says how the reading ended.
 */
export async function readRows(
  results: Results,
  rows: number,
  isWanted: (change: Result['data']) => boolean | Promise<boolean>,
): Promise<string> {
  const seen = new Set<string>();
  for await (const result of results) {
    if (result.errors) return `got ${failureOf(result)}`;
    const { change } = result.data;
    if (change.kind === 'RESET') return 'got RESET';
    if (change.node && (await isWanted(change)) && seen.add(change.node.n).size === rows) return WHOLE;
  }
  return 'lost the connection';
}

/** Checks that each `readRows` got all its rows, and gives a summary. */
export async function checkReadings({ check }: CaseContext, readings: Promise<string>[]): Promise<string> {
  const counts = new Map<string, number>();
  for (const outcome of await Promise.all(readings.map((one) => one.catch((error) => `failed (${error})`))))
    counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  const summary = [...counts].map(([outcome, count]) => `${count} ${outcome}`).join(', ');
  check(counts.get(WHOLE) === readings.length, `of the subscribers, ${summary}`);
  return summary;
}
