import { isDeepStrictEqual } from 'node:util';
import type { Random } from '../../src/cli/sample/random.js';
import { bearer, codesOf, ORDERS, repeat, USERS } from '../../test/server/shop.js';

type Order = (typeof ORDERS)[number];

export interface Answer {
  data?: Record<string, unknown>;
  errors?: { path?: (string | number)[]; extensions: { code: string } }[];
}

/** What is right: this data, or a refusal with this code. */
export type Expected = object | string;
export type Outcome = 'right' | 'failed' | 'wrong';

export interface Caller {
  /** The token's claim. */
  users: string[];
  /** Checks the answer, and gives its `endCursor` if it has one. */
  ask(query: string, variables: object, expected: Expected): Promise<string | undefined>;
  /** Sends a request and leaves without its answer. */
  abandon(query: string): Promise<void>;
}

type Job = (caller: Caller, random: Random, serial: number) => Promise<unknown>;

const FAILURE_CODES = ['UPSTREAM_THROTTLED', 'UPSTREAM_UNAVAILABLE', 'BUDGET_EXHAUSTED'];

/** An answer has `failed` if it is right but for fields that are null with the code of a passing fault. */
export function judge(answer: Answer, expected: Expected): Outcome {
  const codes = codesOf(answer) as string[];
  if (typeof expected === 'string') return isDeepStrictEqual(codes, [expected]) ? 'right' : 'wrong';
  const data = structuredClone(expected);
  for (const { path = [] } of answer.errors ?? []) {
    const parent = path.slice(0, -1).reduce((value, step) => value?.[step as never], data);
    if (parent) Object.assign(parent, { [path.at(-1) ?? '']: null });
  }
  if (!isDeepStrictEqual(answer.data, data) || codes.some((code) => !FAILURE_CODES.includes(code))) return 'wrong';
  return codes.length === 0 ? 'right' : 'failed';
}

/** A token that no request has had before. */
export async function newIdentity(random: Random, serial: number): Promise<{ users: string[]; headers: object }> {
  const users = [...new Set([random.pick(USERS), random.pick(USERS), random.pick(USERS)])];
  return { users, headers: await bearer({ sub: users, jti: String(serial) }) };
}

const ordersOf = ({ users }: Caller): Order[] => ORDERS.filter(({ userId }) => users.includes(userId));
const notesOf = (orders: Order[]): object[] => orders.map(({ note }) => ({ note }));

const WALK = `query ($first: Int, $after: String, $direction: Direction, $status: [String!]) {
  orders(first: $first, after: $after, direction: $direction, filter: { status: { in: $status } }) {
    nodes { note } pageInfo { hasNextPage endCursor }
  }
}`;

const walk: Job = async (caller, random) => {
  const status = random.pick([['open'], ['paid'], ['open', 'paid']]);
  const [first, direction] = [random.between(3, 20), random.pick(['FORWARD', 'BACKWARD'])];
  const rest = ordersOf(caller).filter((order) => status.includes(order.status));
  if (direction === 'BACKWARD') rest.reverse();
  for (let after: string | undefined; rest.length > 0; ) {
    const expected = { orders: { nodes: notesOf(rest.splice(0, first)), pageInfo: { hasNextPage: rest.length > 0 } } };
    after = await caller.ask(WALK, { first, after, direction, status }, expected);
    if (after === undefined) return;
  }
};

const relations: Job = (caller) => {
  const nodes = ordersOf(caller).map(({ note, sellerId }) => ({
    note,
    seller: caller.users.includes(sellerId) ? { name: `name of ${sellerId}` } : null,
  }));
  return caller.ask('{ orders(first: 60) { nodes { note seller { name } } } }', {}, { orders: { nodes } });
};

const index: Job = (caller, random) => {
  const seller = random.pick(caller.users);
  const sales = ORDERS.filter(({ sellerId }) => sellerId === seller);
  const query =
    'query ($seller: String) { salesBySeller(key: { sellerId: { eq: $seller } }) { totalCount nodes { note } } }';
  return caller.ask(query, { seller }, { salesBySeller: { totalCount: sales.length, nodes: notesOf(sales) } });
};

const byKey: Job = (caller, random) => {
  const { userId, orderId, note } = random.pick(ORDERS);
  const query =
    'query ($userId: String!, $orderId: BigInt!) { ordersByKey(userId: $userId, orderId: $orderId) { note } }';
  return caller.ask(
    query,
    { userId, orderId },
    caller.users.includes(userId) ? { ordersByKey: { note } } : 'FORBIDDEN',
  );
};

/** A document that never comes again, or comes once more and so is compiled. A few are large. */
const novel =
  (runs: number): Job =>
  async (caller, random, serial) => {
    const names = Array.from(
      { length: random.chance(0.05) ? 400 : random.between(1, 20) },
      (_, at) => `n${serial}_${at}`,
    );
    const padding = '-'.repeat(random.chance(0.02) ? 200_000 : 0);
    const query = `{ orders(first: 2) { nodes { ${names.map((name) => `${name}: note`).join(' ')} } } } #${padding}`;
    const nodes = ordersOf(caller)
      .slice(0, 2)
      .map(({ note }) => Object.fromEntries(names.map((name) => [name, note])));
    for (let run = 0; run < runs; run++) await caller.ask(query, {}, { orders: { nodes } });
  };

const refused: Job = (caller, random, serial) => {
  const [query, code] = random.pick([
    [`{ n${serial} }`, 'GRAPHQL_VALIDATION_FAILED'],
    [`{ n${serial}`, 'GRAPHQL_PARSE_FAILED'],
    [`{ orders(after: "${serial}") { totalCount } }`, 'BAD_CURSOR'],
    [`{ ${repeat(21, (at: number) => `n${serial}_${at}: users(first: 1000) { totalCount }`)} }`, 'LIMIT_EXCEEDED'],
  ] as const);
  return caller.ask(query, {}, code);
};

const abandoned: Job = (caller) => caller.abandon('{ profiles { nodes { orders { totalCount } } } }');

export const JOBS: Job[] = [walk, relations, index, byKey, novel(1), novel(1), novel(1), novel(2), refused, abandoned];
