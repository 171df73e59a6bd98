// Compiled against the packed package. The docs' examples would also compile if its types had decayed to `any`.
import { useExecutionCancellation as cancellation, type Plugin } from 'graphql-yoga';
import { createGateway, type ExtendTools } from 'tablestore-graphql';

const foreign: Plugin = {};

type Tables = { db: { orders: object }; admin: object; keys: object };
await createGateway({ extend: (_: ExtendTools<Tables>) => undefined });

await createGateway({
  plugins: [foreign, cancellation()],
  // @ts-expect-error: no such type
  config: { tables: { orders: { columns: { amount: 'money' } } } },
  extend({ table, connection }) {
    const { addField } = table<{ amount: number; quantity: bigint }>('orders');
    const { type, readPage } = connection('orders');
    addField('a', ['quantity'], (t) => t.field({ type: 'BigInt', resolve: ({ quantity }) => quantity }));
    addField('b', ['amount'], (t) => t.exposeFloat('amount'));
    // @ts-expect-error: no such column
    addField('c', ['amuont'], (t) => t.float({ resolve: () => 1 }));
    // @ts-expect-error: the column was not named
    addField('d', [], (t) => t.float({ resolve: ({ amount }) => amount }));
    // @ts-expect-error: the column can be missing
    addField('e', ['amount'], (t) => t.float({ resolve: ({ amount }) => amount * 2 }));
    // @ts-expect-error: a bigint is no Float
    addField('f', ['quantity'], (t) => t.float({ resolve: ({ quantity }) => quantity }));
    // @ts-expect-error: no such argument
    addField('g', [], (t) => t.float({ args: { rate: t.arg.float() }, resolve: (_, { rat }) => rat }));
    // @ts-expect-error: no such direction
    addField('h', [], (t) => t.field({ type, resolve: (_, __, it, info) => readPage({ direction: 'UP' }, it, info) }));
  },
});
