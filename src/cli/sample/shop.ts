import type { RowPut } from '../../client/index.js';
import type { Random } from './random.js';
import type { SampleTable } from './sample-table.js';
import { DAY_MS, FIRST_DAY, LAST_MOMENT } from './sample-table.js';

export interface Person {
  id: string;
  name: string;
}

// Every family name is a kind of tea or a piece of teaware, so that nobody here is taken for a real person.
const FAMILY_NAMES = 'Oolong Sencha Pekoe Matcha Gaiwan Rooibos Souchong Bancha Keemun Tisane Samovar'.split(' ');
const GIVEN_NAMES = 'Mei Jonas Priya Tomás Amara Wei Noor Felix Hana Leo Ines Kofi Yuki'.split(' ');
const CHINESE_NAMES = ['龙小井', '碧小螺', '白毫毫', '铁小观', '普小洱', '茉小莉', '乌小龙'];
const CITIES = [
  ['Hangzhou', '浙江省杭州市'],
  ['Shanghai', '上海市'],
  ['Beijing', '北京市'],
  ['Shenzhen', '广东省深圳市'],
  ['Chengdu', '四川省成都市'],
  ['Xiamen', '福建省厦门市'],
  ['Kunming', '云南省昆明市'],
] as const;
const STREETS = ['示例路', '样本街', '虚构大道', '演示巷'];
const ENGLISH_NAME_COUNT = GIVEN_NAMES.length * FAMILY_NAMES.length;

const PEOPLE: readonly Person[] = [
  ...Array.from(
    { length: ENGLISH_NAME_COUNT },
    (_, at) => `${GIVEN_NAMES[at % GIVEN_NAMES.length]} ${FAMILY_NAMES[at % FAMILY_NAMES.length]}`,
  ).toSpliced(6, 0, ...CHINESE_NAMES.slice(0, 1)),
  ...CHINESE_NAMES.slice(1),
].map((name, at) => ({ id: `u${at + 1}`, name }));

/** The members of staff, who are also customers. */
export const STAFF = PEOPLE.slice(0, 7);

export function usersTable(random: Random): SampleTable {
  return {
    name: 'users',
    rows: PEOPLE.map((person, at) => {
      const [city, region] = random.pick(CITIES, 1.6);
      const isMember = STAFF.includes(person) || random.chance(0.4);
      return {
        key: { user_id: person.id },
        columns: {
          name: person.name,
          email: `${person.id}@example.com`,
          city,
          收货地址: `${region}${random.pick(STREETS)}${random.between(1, 299)}号`,
          member: isMember,
          points: isMember ? BigInt(10 * random.between(5, 900)) : undefined,
          joined_at: BigInt(FIRST_DAY - random.between(DAY_MS, 900 * DAY_MS)),
          avatar: avatarOf(person, (at * 47) % 360),
        },
      };
    }),
  };
}

function avatarOf({ name }: Person, hue: number): Buffer {
  return Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><circle cx="4" cy="4" r="4" fill="hsl(${hue},45%,45%)"/>` +
      `<text x="4" y="5.4" font-size="4" font-family="sans-serif" text-anchor="middle" fill="#fff">${name[0]}</text></svg>`,
  );
}

interface Product {
  id: string;
  name: string;
  chineseName: string;
  category: string;
  /** In yuan. */
  price: number;
  specs: object;
}

const tea = (origin: string, grams: number, waterCelsius: number): object => ({ origin, grams, waterCelsius });
const ware = (material: string, millilitres?: number): object => ({ material, millilitres });

// The best sellers come first.
const CATALOGUE: readonly [string, string, string, number, object][] = [
  ['Dragon Well', '西湖龙井', 'green', 128, tea('Zhejiang', 100, 80)],
  ['Jasmine Pearls', '茉莉龙珠', 'green', 59.9, tea('Fujian', 100, 85)],
  ['Iron Goddess', '铁观音', 'oolong', 88, tea('Fujian', 125, 95)],
  ['Big Red Robe', '大红袍', 'oolong', 168, tea('Fujian', 100, 100)],
  ['Porcelain Gaiwan', '白瓷盖碗', 'teaware', 45.5, ware('porcelain', 150)],
  ['Ripe Pu-erh Cake', '普洱熟茶饼', 'dark', 139, tea('Yunnan', 357, 100)],
  ['Green Snail Spring', '碧螺春', 'green', 96.8, tea('Jiangsu', 100, 75)],
  ['Keemun Black', '祁门红茶', 'black', 72, tea('Anhui', 125, 90)],
  ['Silver Needle', '白毫银针', 'white', 218, tea('Fujian', 50, 85)],
  ['Golden Yunnan', '滇红金芽', 'black', 64.5, tea('Yunnan', 100, 90)],
  ['Tasting Cups, Set of Four', '品茗杯四件套', 'teaware', 39.9, ware('celadon', 45)],
  ['White Peony', '白牡丹', 'white', 79, tea('Fujian', 100, 90)],
  ['Phoenix Honey Orchid', '凤凰单丛', 'oolong', 112.5, tea('Guangdong', 100, 95)],
  ['Smoked Souchong', '正山小种', 'black', 85, tea('Fujian', 100, 95)],
  ['Glass Pitcher', '玻璃公道杯', 'teaware', 32.8, ware('glass', 300)],
  ['Yellow Mountain Peak', '黄山毛峰', 'green', 76, tea('Anhui', 100, 80)],
  ['Raw Pu-erh Cake', '普洱生茶饼', 'dark', 189.5, tea('Yunnan', 357, 95)],
  ['Bamboo Tea Tray', '竹制茶盘', 'teaware', 118, ware('bamboo')],
  ['Aged Liu Bao', '陈年六堡茶', 'dark', 99.9, tea('Guangxi', 250, 100)],
  ['Purple Clay Teapot', '紫砂壶', 'teaware', 468, ware('clay', 220)],
];

const PRODUCTS: readonly Product[] = CATALOGUE.map(([name, chineseName, category, price, specs], at) => ({
  id: `p${at + 1}`,
  name,
  chineseName,
  category,
  price,
  specs,
}));

export function productsTable(random: Random): SampleTable {
  return {
    name: 'products',
    rows: PRODUCTS.map(({ id, name, chineseName, category, price, specs }) => ({
      key: { product_id: id },
      columns: {
        name,
        中文名: chineseName,
        category,
        price,
        stock: BigInt(random.chance(0.15) ? 0 : random.between(8, 400)),
        specs: JSON.stringify(specs),
      },
    })),
  };
}

export interface Order {
  id: number;
  buyer: Person;
  product: Product;
  quantity: number;
  status: string;
  createdAt: number;
  note: string | undefined;
}

const ORDER_COUNT = 20_000;
const NOTES = [
  'Gift wrap, please',
  'Leave it with the front desk',
  '请在工作日送货',
  'No receipt in the box: it is a present',
  '放在快递柜即可，谢谢',
  'Call before delivery',
  'Could you add a sample of something new? 🍵',
];

/** Generates the orders from oldest to newest, with ascending ids. */
export function generateOrders(random: Random): Order[] {
  return Array.from({ length: ORDER_COUNT }, (_, at) => {
    // The shop grows, so later days have more orders.
    const elapsed = ((at + random.next()) / ORDER_COUNT) ** 0.8;
    const createdAt = FIRST_DAY + 1000 * Math.floor((elapsed * (LAST_MOMENT - FIRST_DAY)) / 1000);
    return {
      id: at + 1,
      buyer: random.pick(PEOPLE, 1.4),
      product: random.pick(PRODUCTS, 1.7),
      quantity: random.pick([1, 2, 3, 4, 6], 2.5),
      status: statusAt(LAST_MOMENT - createdAt, random),
      createdAt,
      note: random.chance(0.12) ? random.pick(NOTES) : undefined,
    };
  });
}

function statusAt(ageMs: number, random: Random): string {
  if (random.chance(0.06)) return random.chance(0.7) ? 'cancelled' : 'refunded';
  // Pre-orders wait for a harvest, so a few orders of every age are still open.
  const isOpen = random.chance(ageMs < 7 * DAY_MS ? 0.9 : 0.3);
  return isOpen ? random.pick(['paid', 'shipped', 'pending'], 1.5) : 'delivered';
}

export function ordersTable(orders: readonly Order[]): SampleTable {
  return {
    name: 'orders',
    rows: orders.map(rowOfOrder),
  };
}

function rowOfOrder({ id, buyer, product, quantity, status, createdAt, note }: Order): RowPut {
  const amount = Math.round(product.price * quantity * 100) / 100;
  return {
    key: { user_id: buyer.id, order_id: BigInt(id) },
    columns: {
      status,
      // Even a whole amount is stored as a DOUBLE, or the search index would miss it. A pending order has no amount.
      amount: status === 'pending' ? undefined : amount,
      created_at: BigInt(createdAt),
      product_id: product.id,
      quantity: BigInt(quantity),
      note,
    },
  };
}

/** Wide rows: one for each category, with a column for each day that holds the units sold. */
export function dailySalesTable(orders: readonly Order[]): SampleTable {
  const days = Array.from({ length: (LAST_MOMENT - FIRST_DAY) / DAY_MS }, (_, day) =>
    new Date(FIRST_DAY + day * DAY_MS).toISOString().slice(0, 10),
  );
  const unitsByCategory = new Map(PRODUCTS.map(({ category }) => [category, days.map(() => 0)]));
  for (const { product, quantity, createdAt } of orders) {
    const units = unitsByCategory.get(product.category) as number[];
    const day = Math.floor((createdAt - FIRST_DAY) / DAY_MS);
    units[day] = (units[day] as number) + quantity;
  }
  return {
    name: 'daily_sales',
    rows: [...unitsByCategory].map(([category, units]) => ({
      key: { category },
      columns: Object.fromEntries(units.map((count, day) => [days[day], BigInt(count)])),
    })),
  };
}
