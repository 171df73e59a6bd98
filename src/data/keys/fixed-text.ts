// Several kinds of row often share one table, and differ in the text of their keys. A template describes one kind, so a
// row whose key lacks the template's fixed text is never served.

import { hasFixedText } from '../../catalog/key-fields.js';
import type { KeyColumn, Template } from '../../catalog/model.js';
import { AFTER, type Position, partOf, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import { RawText } from '../../protocol/values.js';
import { bytesAbovePrefix } from './neighbours.js';

/** Whether the text has each piece of the template's fixed text in its place. */
export function matchesFixedText({ start, placeholders }: Template, text: string): boolean {
  let at = start.length;
  for (const { width, following } of placeholders) {
    if (following === '') {
      at += width ?? 0;
      continue;
    }
    const end = width ? at + width : text.indexOf(following, at);
    if (end < 0 || !text.startsWith(following, end)) return false;
    at = end + following.length;
  }
  return text.startsWith(start) && (at === text.length || placeholders.at(-1)?.following === '');
}

function textOfPart(part: Position): string {
  const value = valueOfPart(part);
  return value instanceof RawText ? Buffer.from(value.bytes).toString() : `${value}`;
}

/** Whether the row with this key is of the kind that the key's templates describe. */
export function isServedKey(key: readonly KeyColumn[], position: Position): boolean {
  if (!key.some(hasFixedText)) return true;
  const { parts } = splitPosition(position);
  return parts.every((part, at) => !key[at]?.template || matchesFixedText(key[at].template, textOfPart(part)));
}

/**
 * Moves the bound from which a read goes on past the rows whose keys begin with other text than their templates do.
 * That saves reading them, and keeps their keys out of cursors.
 */
export function skipOtherKinds(key: readonly KeyColumn[], bound: Position, isForward: boolean): Position {
  const { parts } = splitPosition(bound);
  for (const [at, part] of parts.entries()) {
    const start = key[at]?.template?.start;
    if (!start || textOfPart(part).startsWith(start)) continue;
    const before = parts.slice(0, at).join('');
    if (part < partOf(start)) return isForward ? before + partOf(start) : before;
    return before + (isForward ? AFTER : partOf(new RawText(bytesAbovePrefix(Buffer.from(start)) as Buffer)));
  }
  return bound;
}
