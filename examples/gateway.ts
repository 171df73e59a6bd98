import { GraphQLError } from 'graphql';
import type { ExtendTools } from 'tablestore-graphql';
import type { Tables } from './tables.generated.js';

export function extend({ defineMutation }: ExtendTools<Tables>): void {
  // This mutation is in code because it reads a second table: the price is the product's, and never the caller's.
  defineMutation('placeOrder', {
    access: 'signedIn',
    args: (t) => ({ productId: t.string({ required: true }), quantity: t.int({ required: true }), note: t.string() }),
    payload: 'orders',
    async run({ args: { productId, quantity, note }, claims, db, admin }) {
      const product = await db.products.get({ productId });
      if (!product) throw new GraphQLError('There is no such product.', { extensions: { code: 'BAD_USER_INPUT' } });
      const amount = Math.round(100 * product.price * quantity) / 100;
      return admin.orders.create({ userId: claims.sub, productId, quantity, amount, note });
    },
  });
}
