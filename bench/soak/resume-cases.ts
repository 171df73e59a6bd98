// Subscribers come back with an old `since` to a gateway that has not been reading the stream, as after a restart.
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_LIMITS } from '../../src/config/settings.js';
import { times } from '../../test/server/shop.js';
import {
  changesOf,
  checkReadings,
  createMessages,
  forUsers,
  MESSAGES,
  ROOM_KEY,
  readRows,
  ready,
  STREAM,
  sinceOfPage,
  WHOLE,
  writesTo,
} from './rooms.js';
import type { SpendingCase } from './spending.js';

const config = { tables: { messages: MESSAGES } };
// A new reader begins some seconds back. After this long, the writes are older than that and must be caught up on.
const AWAY_MS = 11_000;

function largeRows(column: 'text' | 'photo', size: string): SpendingCase {
  const [users, rows] = [30, 100];
  const columns = { text: 'new', photo: 'x'.repeat(200_000) };
  return {
    title: `${users} users resume after ${rows} rows of 200 KB each were updated, and select a ${size} column`,
    config,
    async seed(client) {
      await client.createTable({ name: 'messages', key: ROOM_KEY });
      for (let at = 0; at < users; at++)
        await client.batchWriteRow('messages', writesTo(`user${at}`, rows, { ...columns, text: 'old' }));
      // The stream begins here, so that it holds only the small updates.
      await client.updateTable('messages', { stream: STREAM });
    },
    async run(context) {
      const { caller, client, check, unitsRead } = context;
      // The gateway has only met small rows of this table so far, so it cannot foresee the size of the others.
      const lobby = await ready(caller('bob').subscribe(changesOf(column), { room: 'lobby' }));
      await client.batchWriteRow('messages', writesTo('lobby', rows, { text: 'x', photo: 'x' }));
      await checkReadings(context, [readRows(lobby, rows, () => true)]);

      const sinces = await forUsers(users, (room) => sinceOfPage(caller(room), room));
      await forUsers(users, (room) => client.batchWriteRow('messages', writesTo(room, rows, { text: columns.text })));
      await sleep(AWAY_MS);

      const before = unitsRead();
      const readings = sinces.map((since, at) => {
        const results = caller(`user${at}`).subscribe(changesOf(column), { room: `user${at}`, since });
        return readRows(results, rows, ({ node }) => node[column] === columns[column]);
      });
      const summary = await checkReadings(context, readings);
      const units = unitsRead() - before;
      const needed = users * rows * Math.ceil(columns[column].length / 4096);
      check(units <= 2 * needed, `${units} units were read, where the selected column costs ${needed}`);
      return `${summary}, for ${units} units`;
    },
  };
}

const quietRooms: SpendingCase = {
  title: '1,000 subscribers of quiet rooms resume after 200,000 writes to other rooms',
  config,
  seed: createMessages,
  async run(context) {
    const { caller, client } = context;
    const sinces = await forUsers(1000, (room) => sinceOfPage(caller(room), room));
    for (let busy = 0; busy < 200; busy++)
      await client.batchWriteRow('messages', writesTo(`busy${busy}`, 1000, { text: 'noise' }));
    // Each quiet room's one message is behind all the others, so whoever gets it has caught up.
    const ownWrites = sinces.flatMap((_, at) => writesTo(`user${at}`, 1, { text: `user${at}` }));
    await client.batchWriteRow('messages', ownWrites);
    await sleep(AWAY_MS);

    const opened = await forUsers(sinces.length, (room, at) =>
      ready(caller(room).subscribe(changesOf('text'), { room, since: sinces[at] })),
    );
    const readings = opened.map((results, at) => readRows(results, 1, ({ node }) => node.text === `user${at}`));
    return `${await checkReadings(context, readings)}, for ${context.streamUnitsRead()} units of stream`;
  },
};

const slowSocket: SpendingCase = {
  title: 'A WebSocket reads a replay of 10 MB at 100 KB a second',
  config,
  seed: createMessages,
  async run(context) {
    const { caller, client, check } = context;
    const [batches, rowsPerBatch, text, bytesPerMs] = [10, 100, 'x'.repeat(10_000), 100];
    const ann = caller('ann');
    const since = await sinceOfPage(ann, 'tea');
    // A `since` is a time, so it can only move on between writes that have different times.
    for (let batch = 0; batch < batches; batch++) {
      await client.batchWriteRow('messages', writesTo('tea', rowsPerBatch, { text }, batch * rowsPerBatch));
      await sleep(1000);
    }
    await sleep(AWAY_MS);

    const sinces: string[] = [];
    const results = ann.subscribeOverWebSocket(changesOf('text'), { room: 'tea', since });
    const reading = readRows(results, batches * rowsPerBatch, async (change) => {
      sinces.push(change.since);
      await sleep(text.length / bytesPerMs);
      return change.node.text === text;
    });
    const summary = await checkReadings(context, [reading]);
    const different = new Set(sinces).size;
    check(different >= batches / 2, `the events had only ${different} different values of \`since\``);
    return `${summary}. ${sinces.length} events had ${different} different values of \`since\``;
  },
};

const ALLOWANCE = 5000;

const oldSince: SpendingCase = {
  title: 'Five subscriptions in turn each ask for 20 MB of stream, under an allowance of 5,000',
  config: { ...config, limits: { capacityUnitsPerMinute: ALLOWANCE } },
  seed: createMessages,
  async run({ caller, client, check, unitsRead, streamUnitsRead }) {
    const ann = caller('ann');
    const since = await sinceOfPage(ann, 'tea');
    await client.batchWriteRow('messages', writesTo('other', 200, { text: 'x'.repeat(100_000) }));
    await client.batchWriteRow('messages', writesTo('tea', 1, { text: 'last' }));
    await sleep(AWAY_MS);

    const startedAt = performance.now();
    const outcomes: string[] = [];
    for (const _ of times(5, String)) {
      outcomes.push(await readRows(ann.subscribe(changesOf('text'), { room: 'tea', since }), 1, () => true));
      // The reader stops with its last subscriber, so the next subscription finds none.
      await sleep(200);
    }
    check(outcomes[0] === WHOLE, `the first subscription, which the allowance covers, ${outcomes[0]}`);

    // If the stream was charged to the subscriber, queries can spend only what it has left of the allowance.
    const query = '{ messagesByKey(roomId: "other", n: 0) { text } }';
    const spent = (): number => unitsRead() + streamUnitsRead();
    const mostAllowed = (): number =>
      ALLOWANCE * (1 + (performance.now() - startedAt) / 60_000) + DEFAULT_LIMITS.capacityUnits;
    let status = 200;
    while (status === 200 && spent() <= mostAllowed()) ({ status } = await ann.post({ query }));
    check(status === 429 && spent() <= mostAllowed(), `one caller made the gateway read ${spent()} units`);
    check(!(await caller('bob').ask(query)).errors, 'another caller was not served');
    return `They ${outcomes.join(', ')}. ${streamUnitsRead()} units of stream, and ${spent()} with queries`;
  },
};

export const RESUME_CASES: Record<string, SpendingCase> = {
  resumeSmallColumn: largeRows('text', 'small'),
  resumeLargeColumn: largeRows('photo', 'large'),
  quietRooms,
  slowSocket,
  oldSince,
};
