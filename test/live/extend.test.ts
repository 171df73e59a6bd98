import { EventEmitter, on } from 'node:events';
import { GraphQLError } from 'graphql';
import { describe, expect, it, vi } from 'vitest';
import { until } from '../server/harness.js';
import { bearer, JWT } from '../server/shop.js';
import { CHANGES, OPEN, startChat } from './chat.js';
import { endOf, nextChange, ready, TRANSPORTS } from './support.js';

const COUNTS = 'subscription { counts }';

/** A gateway with no live table, whose `counts` counts the messages at each event of `bell`. */
async function startWithBell(config = {}) {
  const chat = await startChat();
  await chat.say('tea', 1, 'one');
  const bell = new EventEmitter();
  const extend = ({ builder }) =>
    builder.subscriptionField('counts', (t) =>
      t.int({
        subscribe: () => on(bell, 'ring'),
        resolve: ([fault], _, context) => (fault ? Promise.reject(fault) : context.db.messages.count()),
      }),
    );
  const gateway = await chat.open({ tables: { messages: {} }, ...config }, { extend });
  const untilListeners = (count) => until(() => expect(bell.listenerCount('ring')).toBe(count));
  return { ...gateway, bell, untilListeners };
}

describe.each(TRANSPORTS)('a subscription added through extend, over %s', (_, open) => {
  it('gives each event a budget of its own, and returns its source when the client goes', async () => {
    const { url, bell, untilListeners } = await startWithBell({ limits: { capacityUnits: 4 } });
    const results = open(url, COUNTS);
    let next = results.next();
    await untilListeners(1);
    for (let event = 0; event < 8; event++, next = results.next()) {
      bell.emit('ring');
      expect((await next).value).toEqual({ data: { counts: 1 }, extensions: { cost: { capacityUnits: 1, calls: 1 } } });
    }
    next.catch(() => undefined);
    results.drop();
    await untilListeners(0);
  });

  it('counts towards the limits, and ends with its token', async () => {
    const { url, untilListeners } = await startWithBell({
      auth: { jwt: JWT },
      tables: { messages: { wide: true, access: 'signedIn' } },
      limits: { subscriptionsPerCaller: 1 },
    });
    const ending = endOf(open(url, COUNTS, {}, await bearer({ sub: 'bob', exp: Math.ceil(Date.now() / 1000) + 1 })));
    const ann = await bearer({ sub: 'ann' });
    expect(await Promise.race([1, 2].map(() => endOf(open(url, COUNTS, {}, ann))))).toBe('LIMIT_EXCEEDED');
    expect(await ending).toBe('UNAUTHENTICATED');
    await untilListeners(1);
  });

  it('masks and logs what its resolver and its source throw', async () => {
    const { url, bell, logs, untilListeners, untilSubscriptions } = await startWithBell();
    const results = open(url, COUNTS);
    const first = results.next();
    await untilListeners(1);
    bell.emit('ring', new Error('a password'));
    const ofResolver = (await first).value;
    bell.emit('error', new Error('a password'));
    const ofSource = (await results.next()).value;
    for (const { errors } of [ofResolver, ofSource])
      expect(errors.map(({ message }) => message)).toEqual(['Unexpected error.']);
    expect(JSON.stringify([ofResolver, ofSource])).not.toContain('password');
    expect(logs.filter(({ stack }) => stack?.includes('a password'))).toHaveLength(2);
    expect((await results.next()).done).toBe(true);
    await untilSubscriptions(0);
  });

  it('masks a failure to subscribe', async () => {
    const extend = ({ builder }) =>
      builder.subscriptionField('counts', (t) =>
        t.int({ subscribe: () => Promise.reject(new Error('a password')), resolve: () => 1 }),
      );
    const { url, untilSubscriptions } = await (await startChat()).open(OPEN, { extend });
    expect((await open(url, COUNTS).next()).value.errors[0].message).toBe('Unexpected error.');
    await untilSubscriptions(0);
  });

  it('gives its place back if the client goes while its source is still opening', async () => {
    const extend = ({ builder }) =>
      builder.subscriptionField('counts', (t) =>
        t.int({ subscribe: () => new Promise(() => undefined), resolve: () => 1 }),
      );
    const { url, untilSubscriptions } = await (await startChat()).open(OPEN, { extend });
    const results = open(url, COUNTS);
    results.next().catch(() => undefined);
    await untilSubscriptions(1);
    results.drop();
    await untilSubscriptions(0);
  });
});

describe.each(TRANSPORTS)('plugins, over %s', (_, open) => {
  const openWith = async (plugin) => {
    const chat = await startChat();
    return { chat, ...(await chat.open(OPEN, { plugins: [plugin] })) };
  };

  it('see a subscription, its request, its events and its end', async () => {
    const seen = [];
    const { chat, url } = await openWith({
      onSubscribe({ args }) {
        seen.push(args.contextValue.request.headers.get('authorization'));
        const onNext = ({ result }) => void seen.push(result.data.messagesChanges.kind);
        return { onSubscribeResult: () => ({ onNext, onEnd: () => seen.push('end') }) };
      },
    });
    const results = await ready(open(url, CHANGES, {}, { authorization: 'Mine' }));
    await chat.say('tea', 1, 'hello');
    await nextChange(results);
    results.drop();
    await until(() => expect(seen).toEqual(['Mine', 'READY', 'UPSERT', 'end']));
  });

  it('can refuse one with an error of their own', async () => {
    const onSubscribe = vi.fn(() => Promise.reject(new GraphQLError('No.', { extensions: { code: 'MINE' } })));
    const { url } = await openWith({ onSubscribe });
    expect(await endOf(open(url, CHANGES))).toBe('MINE');
  });

  it('leave nothing behind when they answer in place of one that has begun', async () => {
    const errors = [new GraphQLError('No.', { extensions: { code: 'MINE' } })];
    const { url, untilSubscriptions, expectNoReader } = await openWith({
      onSubscribe: () => ({ onSubscribeResult: ({ setResult }) => setResult({ errors }) }),
    });
    expect(await endOf(open(url, CHANGES))).toBe('MINE');
    await untilSubscriptions(0);
    await expectNoReader();
  });
});
