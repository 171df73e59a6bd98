// A module with a mutation of two steps. writes.js has the same steps on the official SDK.
export function extend({ defineMutation }) {
  defineMutation('copyOrder', {
    access: 'public',
    args: (t) => ({
      userId: t.string({ required: true }),
      orderId: t({ type: 'BigInt', required: true }),
      copies: t.int({ required: true }),
    }),
    type: 'Int',
    async run({ args: { userId, orderId, copies }, db, admin }) {
      const order = await db.orders.get({ userId, orderId });
      const changes = { set: { sku: order?.sku ?? 'none', status: 'copied' }, upsert: true };
      const copy = (_, at) => admin.orders.update({ userId: `~${userId}`, orderId: at }, changes);
      return (await Promise.all(Array.from({ length: copies }, copy))).length;
    },
  });
}
