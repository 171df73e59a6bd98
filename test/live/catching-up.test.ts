import { describe, expect, it } from 'vitest';
import { Random } from '../../src/cli/sample/random.js';
import { times } from '../graph/support.js';
import { CHANGES, hasText, OPEN, skip, startChat } from './chat.js';
import { changeWhere, nextChange, overSse, ready, TRANSPORTS } from './support.js';

// Reading this text costs 25 units.
const LARGE = 'x'.repeat(100_000);

/** A gateway whose `takeUnits` gives what Tablestore has charged it for an operation since the last time. */
async function openMetered(chat, config = OPEN) {
  let units = {};
  const observe =
    ({ operation }) =>
    ({ capacityUnits }) => {
      units[operation] = (units[operation] ?? 0) + capacityUnits;
    };
  function takeUnits(operation) {
    const taken = units[operation] ?? 0;
    units = {};
    return taken;
  }
  return { ...(await chat.open(config, { client: { observe } })), takeUnits };
}

describe('a new subscriber with no since', () => {
  // A record's time is trusted only to within some seconds, so a reader has to read an import that is newer than these.
  it.each([11, 60])('makes the gateway read almost none of an import from %i seconds ago', async (seconds) => {
    const chat = await startChat();
    const rows = 240;
    await chat.sayMany('tea', times(rows, Number), LARGE);
    skip(1000 * seconds);
    const { url, takeUnits } = await openMetered(chat);
    const results = await ready(overSse(url, CHANGES));
    await chat.say('tea', rows, 'new');
    expect((await nextChange(results)).node.text).toBe('new');
    expect(takeUnits('GetStreamRecord')).toBeLessThan((25 * rows) / 10);
  });
});

describe.each([
  ['was reading the stream', true],
  ['was not reading the stream', false],
])('a long replay by a gateway that %s', (_, isReading) => {
  const STEPS = 24;

  /** Takes a page's `since`, and then calls `write` every ten seconds. */
  async function startAway(write) {
    const chat = await startChat();
    const { url, pageSince } = await chat.open();
    const since = await pageSince();
    const listening = isReading && (await ready(overSse(url, CHANGES, { rooms: ['coffee'] })));
    for (let step = 0; step < STEPS; step++) {
      await write(chat, step);
      skip(10_000);
    }
    await chat.say('tea', 1000, 'end');
    await chat.say('coffee', 0, 'end');
    if (listening) await changeWhere(listening, hasText('end'));
    skip(20_000);
    await pageSince();
    return { chat, url, since };
  }

  /** READY, and the events up to that of the last write. */
  async function replay(url, since, open = overSse) {
    const results = open(url, CHANGES, { since });
    const events = [];
    while (events.at(-1)?.node?.text !== 'end') {
      events.push(await nextChange(results));
      expect(events.at(-1).kind).not.toBe('RESET');
    }
    results.drop();
    return events;
  }

  it.each(TRANSPORTS)(
    'moves since on over %s, so that a client who is cut off does not start over',
    async (_, open) => {
      const { url, since } = await startAway((chat, step) => chat.say('tea', step, `${step}`));
      const events = await replay(url, since, open);
      expect(new Set(events.map(({ since }) => since)).size).toBeGreaterThan(STEPS / 2);
      const late = events.find(hasText(`${STEPS - 4}`));
      expect((await replay(url, late.since, open)).length).toBeLessThan(STEPS / 2);
    },
  );

  it("loses nothing for a client who resumes from any event's since, on either replica", async () => {
    const random = new Random(1);
    // Rows are written again and deleted, and the rows of one batch share a time.
    const { chat, url, since } = await startAway(async (chat, step) => {
      const [gone, ...ids] = new Set(times(4, () => random.between(0, 19)));
      await chat.unsay('tea', gone);
      await chat.sayMany('tea', ids, `${step}`);
    });
    const other = await chat.open();
    const page = await other.query('{ messages(key: { roomId: { eq: "tea" } }, first: 100) { nodes { id text } } }');
    const fresh = new Map(page.data.messages.nodes.map(({ id, text }) => [id, text]));

    const events = await replay(url, since);
    expect(events.map(({ kind }) => kind)).toContain('REMOVE');
    for (const [at, event] of events.slice(0, -1).entries()) {
      const resumed = await replay([url, other.url][at % 2], event.since);
      const held = new Map();
      for (const { kind, id, node } of [...events.slice(0, at + 1), ...resumed]) {
        if (kind === 'UPSERT') held.set(id, node.text);
        if (kind === 'REMOVE') held.delete(id);
      }
      expect(held, `from event ${at}`).toEqual(fresh);
    }
  });
});

describe('the read of a changed row', () => {
  const WITH_PHOTOS = {
    tables: { messages: { live: true, columns: { text: 'string', tag: 'string', photo: 'string' } } },
  };

  async function startWithPhotos() {
    const chat = await startChat();
    const gateway = await openMetered(chat, WITH_PHOTOS);
    const key = { room_id: 'tea', message_id: 0n };
    return {
      ...gateway,
      write: (text, tag = 'hot') => chat.client.putRow('messages', { key, columns: { text, tag, photo: LARGE } }),
      select(fields, variables = {}) {
        const document = CHANGES.replace('node { text }', `node { ${fields} }`);
        return ready(overSse(gateway.url, document, variables));
      },
    };
  }

  it('leaves out a large column that nobody selects', async () => {
    const { write, select, takeUnits } = await startWithPhotos();
    const results = await select('text');
    await write('hello');
    expect((await nextChange(results)).node).toEqual({ text: 'hello' });
    expect(takeUnits('BatchGetRow')).toBe(1);
  });

  it('leaves it out of a replay too', async () => {
    const { write, select, takeUnits, pageSince } = await startWithPhotos();
    const since = await pageSince();
    await write('hello');
    skip(60_000);
    await pageSince();
    expect((await nextChange(await select('text', { since }))).node).toEqual({ text: 'hello' });
    expect(takeUnits('BatchGetRow')).toBe(1);
  });

  it('takes in a column that is only filtered on, and no other', async () => {
    const { write, select, takeUnits } = await startWithPhotos();
    const results = await select('text', { filter: { tag: { eq: 'hot' } } });
    await write('hello', 'hot');
    expect(await nextChange(results)).toMatchObject({ kind: 'UPSERT', node: { text: 'hello' } });
    await write('hello', 'cold');
    expect((await nextChange(results)).kind).toBe('REMOVE');
    expect(takeUnits('BatchGetRow')).toBe(2);
  });

  it('finds a row that has none of the selected columns', async () => {
    const chat = await startChat();
    const { url } = await chat.open(WITH_PHOTOS);
    const results = await ready(overSse(url, CHANGES));
    await chat.client.putRow('messages', { key: { room_id: 'tea', message_id: 0n }, columns: { tag: 'hot' } });
    expect(await nextChange(results)).toMatchObject({ kind: 'UPSERT', node: { text: null } });
  });

  it('serves a later subscriber a column that the first read left out', async () => {
    const { write, select, pageSince } = await startWithPhotos();
    const since = await pageSince();
    const results = await select('text');
    await write('hello');
    await nextChange(results);
    expect((await nextChange(await select('tag', { since }))).node).toEqual({ tag: 'hot' });
  });

  it('takes in a large column only while someone selects it', async () => {
    const { write, select, takeUnits, untilSubscriptions } = await startWithPhotos();
    const [small, large] = [await select('text'), await select('photo')];
    await write('first');
    expect((await nextChange(small)).node).toEqual({ text: 'first' });
    expect((await nextChange(large)).node.photo).toHaveLength(LARGE.length);
    expect(takeUnits('BatchGetRow')).toBeGreaterThanOrEqual(25);

    large.drop();
    await untilSubscriptions(1);
    await write('second');
    await changeWhere(small, hasText('second'));
    expect(takeUnits('BatchGetRow')).toBe(1);
  });
});

it('gives the first subscriber of a room its rows from a long log that is still growing', async () => {
  const chat = await startChat();
  const { url, pageSince } = await chat.open();
  const everyRoom = await ready(
    overSse(url, 'subscription { messagesChanges(filter: { text: { eq: "last" } }) { kind node { text } } }'),
  );
  const since = await pageSince();
  for (const at of times(3, Number)) {
    await chat.say('tea', at, `before ${at}`);
    await chat.sayMany(`busy${at}`, times(4000, Number), 'noise');
  }
  await chat.say('busy0', 0, 'last');
  await changeWhere(everyRoom, hasText('last'));

  const writing = Promise.all(times(20, (at) => chat.say('tea', 10 + at, `during ${at}`)));
  const results = await ready(overSse(url, CHANGES, { since }));
  await writing;
  const texts = new Set();
  await changeWhere(results, ({ node }) => node && texts.add(node.text).size === 23);
  expect(texts).toEqual(new Set([...times(3, (at) => `before ${at}`), ...times(20, (at) => `during ${at}`)]));
});
