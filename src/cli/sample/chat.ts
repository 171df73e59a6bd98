import type { RowPut } from '../../client/index.js';
import type { Random } from './random.js';
import type { SampleTable } from './sample-table.js';
import { COMPRESSOR_FAILURE, DAY_MS, HOUR_MS, LAST_MOMENT, MINUTE_MS } from './sample-table.js';
import type { Order } from './shop.js';
import { type Person, STAFF } from './shop.js';

/** Each line starts with its speaker: A, B or C. The words in braces are filled in from an order. */
type Conversation = readonly string[];

interface Room {
  id: string;
  title: string;
  topic: string;
  conversations: readonly Conversation[];
}

const ROOMS: readonly Room[] = [
  {
    id: 'general',
    title: 'General',
    topic: 'The shop, the tea and lunch',
    conversations: [
      [
        'A Morning! There is a pot of {product} in the kitchen if anyone wants a cup.',
        'B On my way ☕',
        'C Save me some, I am stuck on the bridge again',
        'A No promises',
      ],
      [
        'A {product} is selling faster than we planned this week.',
        'B The new photos probably helped',
        'A Can we move it to the top of the home page?',
        'C Done. Give the cache a minute.',
        'A Looks good, thank you',
      ],
      ['A Lunch? The noodle place has reopened.', 'B 好啊，楼下见', 'C Bring me back some dumplings 🙏'],
      [
        'A A lovely review from {buyer}: "the {product} tastes like a holiday".',
        'B That is going on the wall',
        'C And in the newsletter, if they agree',
        'A I will ask',
      ],
      [
        'A Who is writing the newsletter this week?',
        'B Me. The theme is {category}, with {product} as the lead.',
        'A Add a brewing guide, people keep asking for one',
        'B Good idea. The draft will be ready by four.',
      ],
      [
        'A 新到的{chineseName}大家试过了吗？',
        'B 试过了，比上一批还好',
        'C I only caught "better than the last batch", and I agree',
      ],
      [
        'A Tasting at three in the back room. We have {count} samples from the new supplier.',
        'B Blind this time?',
        'A Blind. Last time you read the labels.',
        'B I was checking the spelling',
        'C 😂',
      ],
      [
        'A The listing for {product} has the wrong weight in its second photo.',
        'B Well spotted. That is the old packaging.',
        'B Replaced it. Could you check on your phone?',
        'A All correct now',
      ],
      [
        'A We just passed order {order}!',
        'B Is that a round number in some other base?',
        'A It is a reason for cake',
        'C I support any reason for cake 🎂',
      ],
      [
        'A I am visiting growers for two days. {buyer} may call about a wholesale price.',
        'B What can I offer?',
        'A Up to ten percent off {product}. Anything more, ring me.',
        'B Got it. Safe trip!',
      ],
      [
        'A Has anyone seen the good scales?',
        'B Packing table, under the {product} labels',
        'A Found them. Why are they always there?',
      ],
      [
        'A A café asked whether we do gift boxes. They would want {count}.',
        'B We could pair {product} with two cups',
        'C I can have a mock-up by tomorrow',
        'A Perfect, I will tell them yes',
        'C Tell them "probably"',
      ],
      [
        'A The site felt slow for a few minutes just now. Anyone else?',
        'B That was me exporting the sales report, sorry',
        'A No harm done',
      ],
    ],
  },
  {
    id: 'support',
    title: 'Customer support',
    topic: 'Questions about orders',
    conversations: [
      [
        'A {buyer} is asking about order {order}.',
        'B That is {quantity} × {product}. I see it as {status}.',
        'A Thanks, I will write back now',
      ],
      [
        'A Can we still change the address on order {order}?',
        'B Let me ask the courier',
        'B Yes, as long as we tell them before five.',
        'A Sending it over. {buyer} will be relieved.',
      ],
      ['A 订单 {order} 的客户想要发票', 'B 好的，今天下午开', 'A 谢谢！'],
      [
        'A {buyer} liked the {product} and wants to know what to try next.',
        'B Send the sampler leaflet, and put two samples in their next parcel',
        'A Noted on the account 👍',
      ],
      [
        'A The box of order {order} got wet in the rain. The photos look bad.',
        'B Send another {product}, no need for a return',
        'C That is the second this month. I will talk to the courier.',
      ],
    ],
  },
  {
    id: 'warehouse',
    title: 'Warehouse',
    topic: 'Stock, deliveries and the sensors',
    conversations: [
      [
        'A We are down to {count} of {product}.',
        'B More is due at the end of the week',
        'A Then I will keep ten back for open orders',
      ],
      ['A The truck is at the north gate, {count} cartons.', 'B Coming', 'C 我来帮忙', 'A All in, nothing damaged ✅'],
      ['A The count for {product} is off by {quantity}.', 'B Try the returns shelf', 'A There it is. Corrected.'],
      [
        'A The cellar feels damp today',
        'B The sensor says it is within range, but I will run the fan for an hour',
        'A Thanks',
      ],
    ],
  },
];

/** Each message, with the number of minutes since the compressor stopped. */
const COMPRESSOR_INCIDENT: readonly [number, string][] = [
  [95, 'A The cold room alarm just went off. Is the door open?'],
  [98, 'B The door is shut. The compressor is silent, though.'],
  [100, 'A It is near 10 °C and climbing. All the spring Dragon Well is in there.'],
  [104, 'C 维修师傅下午一点到'],
  [106, 'A Then we move the green tea into the cool boxes now'],
  [170, 'B All moved. My arms are finished.'],
  [365, 'C Fixed! It was the start capacitor.'],
  [600, 'A Back under 8 °C. The tea goes in again tomorrow. Thank you both 🙏'],
];

const DAYS_OF_CHAT = 39;
const ID_EPOCH = Date.parse('2020-01-01T00:00:00Z');
const ID_SEQUENCE_BITS = 22n;

export function chatTables(orders: readonly Order[], random: Random): SampleTable[] {
  const incident = COMPRESSOR_INCIDENT.map(([minutes, line]) =>
    messageOf('warehouse', line, STAFF.slice(4), COMPRESSOR_FAILURE + minutes * MINUTE_MS, random),
  );
  return [
    {
      name: 'rooms',
      rows: ROOMS.map(({ id, title, topic }) => ({ key: { room_id: id }, columns: { title, topic } })),
    },
    {
      name: 'messages',
      rows: [...ROOMS.flatMap((room) => historyOf(room, orders, random)), ...incident],
    },
  ];
}

function historyOf(room: Room, orders: readonly Order[], random: Random): RowPut[] {
  const messages: RowPut[] = [];
  // A room with few conversations is used on fewer days, so that they do not repeat too soon.
  const daysApart = room.conversations.length > 10 ? 1 : 3;
  for (let turn = 0; turn * daysApart < DAYS_OF_CHAT; turn++) {
    let time = LAST_MOMENT - (turn * daysApart + 1) * DAY_MS + random.between(2 * HOUR_MS, 6 * HOUR_MS);
    const start = time;
    const order = orders.findLast(({ createdAt }) => createdAt < start) as Order;
    const first = random.between(0, STAFF.length - 1);
    const speakers = [0, 2, 5].map((offset) => STAFF[(first + offset) % STAFF.length] as Person);
    const words: Record<string, string | number> = {
      order: order.id,
      buyer: order.buyer.name,
      product: order.product.name,
      chineseName: order.product.chineseName,
      category: order.product.category === 'teaware' ? 'teaware' : `${order.product.category} tea`,
      quantity: order.quantity,
      status: order.status,
      count: random.between(12, 40),
    };
    for (const line of room.conversations[turn % room.conversations.length] as Conversation) {
      const filled = line.replace(/\{(\w+)\}/g, (_, name: string) => String(words[name]));
      messages.push(messageOf(room.id, filled, speakers, time, random));
      time += random.between(15_000, 4 * MINUTE_MS);
    }
  }
  return messages;
}

function messageOf(room: string, line: string, speakers: readonly Person[], time: number, random: Random): RowPut {
  // A Snowflake-style id: it sorts by time, and is far too large for a JavaScript number.
  const id = (BigInt(time - ID_EPOCH) << ID_SEQUENCE_BITS) + BigInt(random.between(1, 4095));
  const author = speakers['ABC'.indexOf(line.charAt(0))] as Person;
  return {
    key: { room_id: room, message_id: id },
    columns: { author_id: author.id, sent_at: BigInt(time), text: line.slice(2) },
  };
}
