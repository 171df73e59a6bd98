import type { ConfigInput } from '../../config/config.js';

export const sampleConfig: ConfigInput = {
  tables: {
    orders: {
      key: ['user_id', 'order_id'],
      columns: {
        user_id: 'string',
        order_id: 'integer',
        status: 'string',
        amount: 'double',
        created_at: { type: 'integer', as: 'DateTime' },
        product_id: 'string',
        quantity: { type: 'integer', as: 'Int' },
        note: 'string',
      },
      indexes: {
        orders_by_status: { key: ['status', 'created_at'] },
        orders_search: {
          fields: {
            status: 'keyword',
            product_id: 'keyword',
            created_at: 'long',
            quantity: 'long',
            amount: 'double',
            note: { type: 'text', highlight: true },
          },
        },
      },
      relations: {
        user: { table: 'users', on: { user_id: 'user_id' } },
        product: { table: 'products', on: { product_id: 'product_id' } },
      },
    },
    users: {
      key: ['user_id'],
      columns: {
        user_id: 'string',
        name: 'string',
        email: 'string',
        city: 'string',
        收货地址: { type: 'string', field: 'address' },
        member: 'boolean',
        points: { type: 'integer', as: 'Int' },
        joined_at: { type: 'integer', as: 'DateTime' },
        avatar: 'binary',
      },
      relations: {
        orders: { table: 'orders', on: { user_id: 'user_id' } },
        messages: { table: 'messages', index: 'messages_by_author', on: { author_id: 'user_id' } },
      },
    },
    products: {
      key: ['product_id'],
      columns: {
        product_id: 'string',
        name: 'string',
        中文名: { type: 'string', field: 'chineseName' },
        category: 'string',
        price: 'double',
        stock: { type: 'integer', as: 'Int' },
        specs: { type: 'string', as: 'JSON' },
      },
      indexes: { products_by_category: { key: ['category'], columns: ['name', 'price'] } },
      relations: {
        sameCategory: { table: 'products', index: 'products_by_category', on: { category: 'category' } },
        categorySales: { table: 'daily_sales', on: { category: 'category' } },
      },
    },
    daily_sales: { key: ['category'], columns: { category: 'string' }, wide: true },
    rooms: {
      key: ['room_id'],
      columns: { room_id: 'string', title: 'string', topic: 'string' },
      write: 'public',
      relations: { messages: { table: 'messages', on: { room_id: 'room_id' } } },
    },
    messages: {
      live: true,
      key: ['room_id', 'message_id'],
      columns: {
        room_id: 'string',
        message_id: { type: 'integer', unit: 'ns' },
        author_id: 'string',
        sent_at: { type: 'integer', as: 'DateTime' },
        text: 'string',
      },
      indexes: {
        messages_by_author: { key: ['author_id', 'sent_at'], columns: ['text'] },
        messages_by_time: { key: ['room_id', 'sent_at'], columns: ['author_id', 'text'], local: true },
        messages_search: { fields: { author_id: 'keyword', sent_at: 'long', text: { type: 'text', highlight: true } } },
      },
      storage: { streamHours: 1 },
      relations: {
        author: { table: 'users', on: { user_id: 'author_id' } },
        room: { table: 'rooms', on: { room_id: 'room_id' } },
      },
    },
    devices: {
      key: ['device_id'],
      storage: { versions: 1000 },
      columns: {
        device_id: 'string',
        name: 'string',
        location: 'string',
        firmware: 'string',
        temperature: 'double',
        humidity: 'double',
      },
      relations: { readings: { table: 'readings', on: { device_id: 'device_id' } } },
    },
    readings: {
      key: ['device_id', 'read_at'],
      columns: {
        device_id: 'string',
        read_at: { type: 'integer', as: 'DateTime' },
        temperature: 'double',
        humidity: 'double',
        alarm: 'boolean',
      },
      relations: { device: { table: 'devices', on: { device_id: 'device_id' } } },
    },
  },
  mutations: {
    sendMessage: {
      create: 'messages',
      access: 'public',
      input: ['author_id', 'text'],
      required: ['text'],
      set: { message_id: '$now', sent_at: '$now' },
    },
    placeOrder: {
      create: 'orders',
      access: 'public',
      input: ['product_id', 'quantity', 'amount', 'note'],
      required: ['product_id', 'quantity'],
      check: { quantity: { gte: 1, lte: 99 } },
      set: { order_id: '$now', status: 'pending', created_at: '$now' },
    },
    cancelOrder: {
      update: 'orders',
      access: 'public',
      set: { status: 'cancelled' },
      if: { status: { in: ['pending', 'paid'] } },
    },
  },
};
