# With gateway.ts, this is the whole backend of the tea shop. The app checks no permission itself.
module: ./gateway.ts
idempotency: { table: receipts }
auth:
  jwt: { secretEnv: DEMO_SECRET, issuer: demo-sign-in, audience: tea-shop }

tables:
  orders:
    key: [user_id, order_id]
    access: [{ role: staff }, { claim: sub, column: user_id }]
    columns:
      user_id: string
      order_id: { type: integer, default: $now }
      status: { type: string, enum: [pending, paid, shipped, delivered, cancelled, refunded], default: pending }
      amount: { type: double, min: 0 }
      created_at: { type: integer, as: DateTime, default: $now }
      product_id: { type: string, required: true }
      quantity: { type: integer, as: Int, required: true, min: 1, max: 99 }
      note: { type: string, maxLength: 200 }
    indexes:
      orders_by_status: { key: [status, created_at] }
      orders_search:
        fields:
          status: keyword
          product_id: keyword
          created_at: long
          quantity: long
          amount: double
          note: { type: text, highlight: true }
    relations:
      user: { table: users, on: { user_id: user_id } }
      product: { table: products, on: { product_id: product_id } }

  users: # Nobody can list them. An order or a message leads to a name.
    key: [user_id]
    access: signedIn
    root: false
    columns:
      user_id: string
      name: string
      city: { type: string, access: [{ role: staff }, { claim: sub }] }

  products:
    key: [product_id]
    access: public
    columns: { product_id: string, name: string, category: string, price: { type: double, required: true } }

  rooms:
    key: [room_id]
    access: { role: staff }
    columns: { room_id: string, title: string }

  messages: # Each customer has one room, named by their id.
    key: [room_id, message_id]
    access: [{ role: staff }, { claim: sub, column: room_id }]
    live: true
    columns:
      room_id: string
      message_id: { type: integer, unit: ns }
      author_id: string
      sent_at: { type: integer, as: DateTime }
      text: { type: string, required: true, minLength: 1, maxLength: 2000 }
    relations:
      author: { table: users, on: { user_id: author_id } }

  devices:
    key: [device_id]
    storage: { versions: 1000 }
    access: { role: staff }
    history: true
    columns: { device_id: string, name: string, temperature: double, humidity: double }

mutations:
  cancelOrder:
    update: orders
    access: [{ role: staff }, { claim: sub, column: user_id }]
    set: { status: cancelled }
    if: { status: { in: [pending, paid] } }

  markPaid: # The staff give the amount, because the sample's pending orders have none.
    update: orders
    access: { role: staff }
    input: [amount]
    required: [amount]
    set: { status: paid }
    if: { status: { eq: pending } }

  sendMessage:
    create: messages
    access: [{ role: staff }, { claim: sub, column: room_id }]
    input: [text]
    set: { message_id: $now, sent_at: $now, author_id: $claims.sub }
