import { type ReactNode, useEffect, useState } from 'react';
import type { Direction, OrdersFilter } from '../generated/graphql.js';
import { Choice } from '../ui/choice.js';
import { OrderList } from './order-list.js';

const STATUSES = ['Delivered', 'Shipped', 'Paid', 'Pending', 'Cancelled', 'Refunded'].map(
  (text) => [text.toLowerCase(), text] as const,
);
const DIRECTIONS = [
  ['BACKWARD', 'Newest first'],
  ['FORWARD', 'Oldest first'],
] as const;
const MINIMUMS = [100, 500, 1000];
const TYPING_PAUSE_MS = 300;

export function Orders(): ReactNode {
  const [status, setStatus] = useState('delivered');
  const [direction, setDirection] = useState<Direction>('BACKWARD');
  const [minimum, setMinimum] = useState(0);
  const [typed, setTyped] = useState('');
  const [note, setNote] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setNote(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const filter: OrdersFilter = {
    ...(minimum > 0 && { amount: { gte: minimum } }),
    ...(note !== '' && { note: { contains: note } }),
  };
  const list = { status, direction, filter };
  return (
    <section className="card">
      <div className="toolbar">
        <Choice label="Status" options={STATUSES} value={status} onChange={setStatus} />
        <Choice label="Direction" options={DIRECTIONS} value={direction} onChange={setDirection} />
      </div>
      <div className="toolbar">
        <input
          type="search"
          aria-label="Note contains"
          placeholder="Search the notes, such as “Gift” or “快递”"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <select aria-label="Amount" value={minimum} onChange={(event) => setMinimum(Number(event.target.value))}>
          <option value={0}>Any amount</option>
          {MINIMUMS.map((amount) => (
            <option key={amount} value={amount}>
              ¥{amount} or more
            </option>
          ))}
        </select>
      </div>
      {/* A cursor belongs to one list, so each list gets state of its own. */}
      <OrderList key={JSON.stringify(list)} {...list} />
    </section>
  );
}
