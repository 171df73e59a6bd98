import type { Random } from './random.js';
import type { SampleTable } from './sample-table.js';

export interface Product {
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

export const PRODUCTS: readonly Product[] = CATALOGUE.map(([name, chineseName, category, price, specs], at) => ({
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
    key: [{ name: 'product_id', type: 'STRING' }],
    columns: [
      { name: 'name', type: 'STRING' },
      { name: 'category', type: 'STRING' },
      { name: 'price', type: 'DOUBLE' },
    ],
    indexes: [{ name: 'products_by_category', key: ['category'], columns: ['name', 'price'] }],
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
