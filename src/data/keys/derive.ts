import { stepsOf } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Placeholder, Table, Template } from '../../catalog/model.js';
import { type Position, partOf, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import { parseInt64 } from '../../protocol/values.js';
import type { KnownValues } from './known-values.js';

type SourceValue = string | bigint;

/**
 * Renders a placeholder and the literal text after it. Undefined if a source is unknown or the text would be ambiguous.
 */
export function textOf(placeholder: Placeholder, known: KnownValues): string | undefined {
  const { sources, render, readBack, width, following } = placeholder;
  const values = sources.map(known).map((part) => part && valueOfPart(part));
  if (!values.every((value) => typeof value === 'string' || typeof value === 'bigint')) return undefined;
  const text = render(values);
  if (text === undefined || (readBack && readBack(text) !== `${values[0]}`)) return undefined;
  const whole = text + following;
  return text.length === (width ?? (following ? whole.indexOf(following) : text.length)) ? whole : undefined;
}

/** Converts a rendered template to the derived column's type. */
export const derivedValue = ({ type }: Column, text: string): SourceValue | undefined =>
  type === 'INTEGER' ? parseInt64(text) : text;

export function derive(column: Column, known: KnownValues): SourceValue | undefined {
  const { start, placeholders } = column.template as Template;
  const texts = placeholders.map((placeholder) => textOf(placeholder, known));
  return texts.includes(undefined) ? undefined : derivedValue(column, start + texts.join(''));
}

/** A key column's part of a position. If the value is not known, it is derived from the column's sources. */
export function keyPartOf(column: Column, known: KnownValues): Position | undefined {
  const given = known(column);
  const value = given === undefined && column.template ? derive(column, known) : undefined;
  return value === undefined ? given : partOf(value);
}

/** The position of a whole key. Undefined if a key column is neither known nor derivable. */
export function keyPositionOf(key: readonly KeyColumn[], known: KnownValues): Position | undefined {
  const parts = key.map((column) => keyPartOf(column, known));
  return parts.includes(undefined) ? undefined : parts.join('');
}

/** False if a template of `key` would be ambiguous with this value for `column`. */
export function fitsTemplates(key: readonly KeyColumn[], column: Column, part: Position): boolean {
  return stepsOf(key).every(
    ({ placeholder, sources }) =>
      !placeholder?.readBack || sources[0] !== column || textOf(placeholder, () => part) !== undefined,
  );
}

/** Recovers the source values from a derived column's text. It stops where the text no longer fits the template. */
export function readSources({ start, placeholders }: Template, text: string): Map<Column, SourceValue> {
  const values = new Map<Column, SourceValue>();
  if (!text.startsWith(start)) return values;
  let at = start.length;
  for (const placeholder of placeholders) {
    const { sources, render, readBack, width, following } = placeholder;
    const end = width ? at + width : following ? text.indexOf(following, at) : text.length;
    const isLast = placeholder === placeholders.at(-1);
    if (end < 0 || end > text.length || !text.startsWith(following, end)) break;
    if (isLast && end + following.length < text.length) break;
    if (readBack) {
      const [source] = sources as [KeyColumn];
      const value = derivedValue(source, readBack(text.slice(at, end)));
      if (value === undefined || render([value]) !== text.slice(at, end)) break;
      if (!values.has(source)) values.set(source, value);
    }
    at = end + following.length;
  }
  return values;
}

/** Looks up the columns of `Table.inKey` in a row's key, including the sources of derived columns. */
export function valuesInKey({ key }: Table, position: Position): KnownValues {
  const { parts } = splitPosition(position);
  return (column) => {
    const own = parts[key.indexOf(column as KeyColumn)];
    if (own !== undefined) return own;
    for (const [at, { template }] of key.entries()) {
      const text = template && valueOfPart(parts[at] as Position);
      const value = typeof text === 'string' ? readSources(template as Template, text).get(column) : undefined;
      if (value !== undefined) return partOf(value);
    }
    return undefined;
  };
}
