import { DAY_MS, FIRST_DAY } from './calendar.js';
import type { Random } from './random.js';
import type { SampleTable } from './sample-table.js';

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

export const PEOPLE: readonly Person[] = [
  ...Array.from(
    { length: ENGLISH_NAME_COUNT },
    (_, at) => `${GIVEN_NAMES[at % GIVEN_NAMES.length]} ${FAMILY_NAMES[at % FAMILY_NAMES.length]}`,
  ).toSpliced(6, 0, ...CHINESE_NAMES.slice(0, 1)),
  ...CHINESE_NAMES.slice(1),
].map((name, at) => ({ id: `u${at + 1}`, name }));

/** They also buy from the shop. */
export const STAFF = PEOPLE.slice(0, 7);

export function usersTable(random: Random): SampleTable {
  return {
    name: 'users',
    key: [{ name: 'user_id', type: 'STRING' }],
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
