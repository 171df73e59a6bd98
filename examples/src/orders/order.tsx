import { type MouseEvent, memo, type ReactNode } from 'react';
import { useMutation } from 'urql';
import type { OrderFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { account } from '../session/session.js';
import { Link } from '../ui/address.js';
import { Avatar } from '../ui/avatar.js';
import { formatMoment, formatMoney } from '../ui/format.js';
import { Failure } from '../ui/notices.js';

export const STATUSES = {
  pending: 'Pending',
  paid: 'Paid',
  shipped: 'Shipped',
  delivered: 'Delivered',
  cancelled: 'Cancelled',
  refunded: 'Refunded',
};

graphql(`
  fragment Order on OrdersRow {
    id userId orderId createdAt status quantity amount note
    user { id name city }
    product { id name price }
  }
`);

const CANCEL_ORDER = graphql(`
  mutation CancelOrder($key: OrdersKey!, $lists: [String!]) {
    cancelOrder(key: $key) { places(lists: $lists) node { id status } }
  }
`);

const MARK_PAID = graphql(`
  mutation MarkPaid($key: OrdersKey!, $amount: Float!, $lists: [String!]) {
    markPaid(key: $key, input: { amount: $amount }) { places(lists: $lists) node { id status amount } }
  }
`);

export interface OrderEdge {
  node: OrderFragment;
  highlights?: { parts: { text: string; matched: boolean }[] }[];
}

/** A row that leaves the list gives the focus to its neighbour, so that the keyboard keeps its place. */
function passFocusOn(row: HTMLLIElement): () => void {
  return () => {
    const neighbour = (row.nextElementSibling ?? row.previousElementSibling) as HTMLElement | null;
    if (row === document.activeElement) neighbour?.focus({ preventScroll: true });
  };
}

export const Order = memo(function Order({
  node: order,
  highlights,
  onWrite,
}: OrderEdge & { onWrite?(): void }): ReactNode {
  const { userId, orderId, user, product, status } = order;
  const name = user?.name ?? userId;
  const found = highlights?.[0]?.parts.map(({ text, matched }, at) =>
    // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a text have only their order.
    matched ? <mark key={at}>{text}</mark> : text,
  );
  return (
    <li id={orderId} tabIndex={-1} ref={passFocusOn}>
      <div className="customer">
        <Avatar name={name} />
        <div>
          {account?.isStaff ? <Link to={{ customer: userId }}>{name}</Link> : name}
          <small>{user?.city}</small>
        </div>
      </div>
      <div className="item">
        {product?.name} <span className="muted">× {order.quantity}</span>
        <small className="note">{found ?? order.note}</small>
      </div>
      <div className="placed">
        {order.createdAt && formatMoment(order.createdAt)}
        <small>#{orderId}</small>
      </div>
      <span className={`status ${status}`}>{status}</span>
      <div className="amount">
        {order.amount == null ? <span className="muted">Not priced</span> : formatMoney(order.amount)}
      </div>
      {(status === 'pending' || status === 'paid') && <Actions order={order} onWrite={onWrite} />}
    </li>
  );
});

/** The gateway tests the status again as it writes, so a press on an outdated row is refused. */
function Actions({ order, onWrite }: { order: OrderFragment; onWrite?(): void }): ReactNode {
  const { userId, orderId, status, product, quantity } = order;
  const [cancelling, cancel] = useMutation(CANCEL_ORDER);
  const [marking, markPaid] = useMutation(MARK_PAID);
  const key = { userId, orderId };
  const amount = order.amount ?? Math.round(100 * (product?.price ?? 0) * quantity) / 100;

  async function write(event: MouseEvent, send: () => Promise<unknown>): Promise<void> {
    // The second click of a double-click can land on the row that has moved up into this place.
    if (event.detail > 1) return;
    // The button is about to be disabled and removed, so its row takes the focus.
    event.currentTarget.closest('li')?.focus({ preventScroll: true });
    await send();
    onWrite?.();
  }

  return (
    <>
      <fieldset className="actions" disabled={cancelling.fetching || marking.fetching}>
        {account?.isStaff && status === 'pending' && amount > 0 && (
          <button type="button" onClick={(event) => write(event, () => markPaid({ key, amount }))}>
            Mark paid
          </button>
        )}
        <button type="button" onClick={(event) => write(event, () => cancel({ key }))}>
          Cancel
        </button>
      </fieldset>
      <Failure error={cancelling.error ?? marking.error} />
    </>
  );
}
