import type { Column, KeyColumn, Table } from '../../catalog/model.js';
import type { Row } from '../../client/rows.js';
import { parseInt64, typeOfValue, type Value, type ValueType } from '../../protocol/values.js';
import { type GuessedFormat, guessFormat } from './column-survey.js';
import {
  commonSeparator,
  countDistinct,
  type Match,
  MIN_DISTINCT,
  matchTemplate,
  type SampledColumn,
} from './match-template.js';

/** A name that a placeholder can hold. */
const PLAIN_NAME = /^[\p{L}\p{N}_]+$/u;
const MAX_PARTS = 4;
const MD5_WIDTHS = Array.from({ length: 32 }, (_, at) => 32 - at);
/** In a key, these characters nearly always join separate values. */
const JOINERS = ['#', '|'];
/** These characters also occur inside one value, as in `user_1`. They need more rows, and two parts that vary. */
const WEAK_JOINERS = [':', ',', '_'];
const MIN_DISTINCT_FOR_WEAK = 20;
const TIME_OF_DAY = /(^|[T ])\d\d:\d\d/;

export interface SuggestedTemplate {
  readonly column: string;
  readonly template: string;
  /** The template's sources that are not stored as columns of the table. */
  readonly unstored: readonly { name: string; type: ValueType; format: GuessedFormat | undefined }[];
}

/** Guesses templates for the key columns of a table and its indexes. Each fits every row, and they do not conflict. */
export function suggestTemplates(table: Table, rows: readonly Row[]): SuggestedTemplate[] {
  const suggestions: SuggestedTemplate[] = [];
  // A column cannot be both derived and the source of another derived column.
  const [derived, needed] = [new Set<Column>(), new Set<Column>()];
  for (const column of new Set(table.sources.flatMap(({ key }) => key))) {
    // An index leaves out the rows that lack a column of its key.
    const rowsWithColumn = rows.filter((row) => cellOf(row, column) !== undefined);
    const [target] = sampled(column, rowsWithColumn);
    if (!target || needed.has(column) || rowsWithColumn.length < MIN_DISTINCT) continue;
    const stored = table.columns
      .filter((other) => other !== column && !derived.has(other) && PLAIN_NAME.test(other.name))
      .flatMap((other) => sampled(other, rowsWithColumn));
    const isFree = ({ column: { name } }: SampledColumn): boolean =>
      PLAIN_NAME.test(name) && !table.columnsByName.has(name) && !rows.some((row) => Object.hasOwn(row.columns, name));

    let match: Match | undefined;
    for (const sources of sourcesToTry(target, stored)) {
      if (sources.every((source) => !source.placeholder || isFree(source))) match = matchTemplate(target, sources);
      if (match) break;
    }
    if (!match) continue;
    derived.add(column);
    for (const source of match.sources) needed.add(source.column);
    const unstored = match.sources
      .filter(({ placeholder }) => placeholder)
      .map(({ column: { name, type }, values }) => ({ name, type, format: guessFormat('', type, values) }));
    suggestions.push({ column: column.name, template: match.template, unstored });
  }
  return suggestions;
}

const cellOf = ({ key, columns }: Row, { name }: Column): Value | undefined =>
  Object.hasOwn(key, name) ? key[name] : Object.hasOwn(columns, name) ? columns[name] : undefined;

/** Returns the column with its values, or an empty array unless it is a string or an integer in every row. */
function sampled(column: Column, rows: readonly Row[]): SampledColumn[] {
  if (column.type !== 'STRING' && column.type !== 'INTEGER') return [];
  const values = rows.map((row) => cellOf(row, column));
  if (!values.every((value) => value !== undefined && typeOfValue(value) === column.type)) return [];
  return [{ column: column as KeyColumn, values: values as (string | bigint)[] }];
}

/** Yields the sets of sources to try: first the stored columns, and then each way to split the key into parts. */
function* sourcesToTry(target: SampledColumn, stored: readonly SampledColumn[]): Generator<readonly SampledColumn[]> {
  yield stored;
  if (target.column.type !== 'STRING') return;
  const texts = target.values as readonly string[];

  // Tries a key that consists of a value's hash followed by the value itself.
  const digits = Math.min(...texts.map((text) => text.search(/[^\da-f]|$/)));
  for (const width of MD5_WIDTHS.filter((one) => one <= digits)) {
    const tails = texts.map((text) => text.slice(width));
    const { length } = commonSeparator(tails);
    const values = tails.map((tail) => tail.slice(length));
    yield [partOfKey(target, 'value', values)];
  }

  for (const joiner of [...JOINERS, ...WEAK_JOINERS]) {
    const cut = texts.map((text) => text.split(joiner));
    const [first] = cut as [string[]];
    if (first.length < 2 || first.length > MAX_PARTS || cut.some(({ length }) => length !== first.length)) continue;
    const textsOfParts = first.map((_, at) => cut.map((row) => row[at] as string));
    const parts = textsOfParts.map((values, at) => partOfKey(target, `part${at + 1}`, values));
    const isJoined =
      JOINERS.includes(joiner) ||
      (countDistinct(texts) >= MIN_DISTINCT_FOR_WEAK &&
        parts.filter(({ values }) => countDistinct(values) > 1).length > 1 &&
        !(joiner === ':' && texts.every((text) => TIME_OF_DAY.test(text))));
    if (isJoined) yield [...stored, ...parts];
  }
}

/** Describes a part of the key as a column. It is an integer if it always consists of digits, or else a string. */
function partOfKey({ column }: SampledColumn, suffix: string, texts: readonly string[]): SampledColumn {
  const name = `${column.name}_${suffix}`;
  const numbers = texts.map((text) => (/^\d{1,20}$/.test(text) ? parseInt64(`${BigInt(text)}`) : undefined));
  const asText = { column: { ...column, name }, values: texts, placeholder: `{${name}}` };
  if (!numbers.every((number) => number !== undefined)) return asText;

  const hasZeros = texts.some((text, row) => text !== `${numbers[row]}`);
  const width = countDistinct(texts.map(({ length }) => length)) === 1 ? texts[0]?.length : undefined;
  if (hasZeros && !width) return asText;
  // A timestamp keeps its number of digits for centuries, so `pad` fits it and allows range queries on it.
  const isPadded = width && (hasZeros || guessFormat('', 'INTEGER', numbers));
  const placeholder = isPadded ? `{pad(${name}, ${width})}` : asText.placeholder;
  return { column: { ...column, name, type: 'INTEGER' }, values: numbers, placeholder };
}
