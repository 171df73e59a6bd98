import { type ReactNode, type SubmitEvent, useState } from 'react';
import { useMutation } from 'urql';
import { graphql } from '../generated/index.js';
import { formatMoney } from '../ui/format.js';
import { Failure } from '../ui/notices.js';
import { useRead } from '../ui/read.js';

export const PRODUCTS = graphql(`
  query Products {
    products(first: 100) { nodes { id productId name price } }
  }
`);

// With `places`, the new order takes its place in the list. The client's set-up fills in $lists.
const PLACE_ORDER = graphql(`
  mutation PlaceOrder($productId: String!, $quantity: Int!, $note: String, $idempotencyKey: String, $lists: [String!]) {
    placeOrder(productId: $productId, quantity: $quantity, note: $note, idempotencyKey: $idempotencyKey) {
      places(lists: $lists)
      node { ...Order }
    }
  }
`);

export function PlaceOrder(): ReactNode {
  const products = useRead(PRODUCTS, {}).data?.products?.nodes;
  const [{ fetching, error }, placeOrder] = useMutation(PLACE_ORDER);
  // The key changes only with the form, so pressing again after a lost answer cannot store a second order.
  const [idempotencyKey, setIdempotencyKey] = useState<string>();

  async function submit(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    if (fetching) return;
    const form = event.currentTarget;
    const { productId = '', quantity, note } = Object.fromEntries(new FormData(form)) as Record<string, string>;
    const result = await placeOrder({ productId, quantity: Number(quantity), note: note || undefined, idempotencyKey });
    if (!result.data?.placeOrder) return;
    form.reset();
    document.querySelector('.orders')?.scrollTo(0, 0);
  }

  return (
    <form className="toolbar" onSubmit={submit} onChange={() => setIdempotencyKey(crypto.randomUUID())}>
      <select name="productId" aria-label="Product" required>
        {/* No product is chosen after a reset, so a second press orders nothing. */}
        <option value="">Choose a product</option>
        {products?.map(({ id, productId, name, price }) => (
          <option key={id} value={productId}>
            {name}, {formatMoney(price)}
          </option>
        ))}
      </select>
      <input name="quantity" aria-label="Quantity" type="number" defaultValue={1} min={1} max={99} required />
      <input name="note" aria-label="Note" placeholder="A note for the shop" className="wide" maxLength={200} />
      {/* A double-click would otherwise end in a complaint about the form that it has just emptied. */}
      <button type="submit" aria-disabled={fetching} onClick={(event) => event.detail > 1 && event.preventDefault()}>
        Place order
      </button>
      <Failure error={error} />
    </form>
  );
}
