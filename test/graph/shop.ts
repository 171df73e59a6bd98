import { columns, times } from './support.js';

export const userId = (number) => `u${String(number).padStart(3, '0')}`;
export const STATUSES = ['open', 'paid', 'sent'];

/** 150 users with four orders each. Order `n` is user `n / 4`'s, and its amount is `n`. */
export const SHOP = [
  {
    name: 'users',
    key: columns({ user_id: 'STRING' }),
    columns: columns({ name: 'STRING', city: 'STRING', invited_by: 'STRING' }),
    rows: times(150, (n) => ({
      key: { user_id: userId(n) },
      columns: { name: `User ${n}`, city: n % 2 ? 'Hangzhou' : 'Xiamen', ...(n > 0 && { invited_by: userId(n - 1) }) },
    })),
  },
  {
    name: 'orders',
    key: columns({ user_id: 'STRING', order_id: 'INTEGER' }),
    columns: columns({ status: 'STRING', amount: 'DOUBLE', note: 'STRING', seller_id: 'STRING' }),
    indexes: [
      { name: 'orders_by_status', key: ['status'], columns: ['amount'] },
      { name: 'orders_by_seller', key: ['seller_id'] },
      { name: 'orders_by_note', key: ['user_id', 'note'], local: true },
    ],
    rows: times(600, (n) => ({
      key: { user_id: userId(Math.floor(n / 4)), order_id: BigInt(n) },
      columns: { status: STATUSES[n % 3], amount: n, note: `note ${9 - (n % 10)}`, seller_id: userId(n % 5) },
    })),
  },
];

export const SHOP_CONFIG = {
  tables: {
    users: {
      relations: {
        orders: { table: 'orders', on: { user_id: 'user_id' } },
        sales: { table: 'orders', index: 'orders_by_seller', on: { seller_id: 'user_id' } },
        inviter: { table: 'users', on: { user_id: 'invited_by' } },
      },
    },
    orders: {
      relations: {
        user: { table: 'users', on: { user_id: 'user_id' } },
        seller: { table: 'users', on: { user_id: 'seller_id' } },
      },
    },
  },
};
