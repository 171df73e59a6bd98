import type { ValueType } from '../../protocol/values.js';
import { type DecimalMark, hasMarks, type Shape, shapeOf, tidy, valueOfText } from './cell-text.js';
import type { DateProfile } from './choose-dates.js';
import type { JsonType } from './records.js';
import { type Example, exampleOf, ImportError, quote } from './reporting.js';

/** What a column would be under one decimal mark. */
interface Verdict {
  type: ValueType;
  /** The first value that is not of the given type, or that keeps a column with numbers in it a STRING. */
  obstacle?: Example;
}

/** Keeps the first example of each kind of value in a column, which is all that choosing its type takes. */
export class ColumnProfile {
  /** The first value whose meaning depends on the decimal mark, and the first of them with a comma. */
  marked: Example | undefined;
  withComma: Example | undefined;
  hasValues = false;
  private readonly shapes = { point: new Map<Shape, Example>(), comma: new Map<Shape, Example>() };
  private readonly misfits: Partial<Record<DecimalMark, Example>> = {};
  private firstJson: (Example & { jsonType: JsonType }) | undefined;

  constructor(
    readonly name: string,
    readonly isKey: boolean,
    /** From the table or `--types`. */
    readonly givenType: ValueType | undefined,
    /** Undefined if the column's type or an option rules dates out. */
    readonly dates: DateProfile | undefined,
  ) {}

  add(written: string, line: number, jsonType: JsonType | undefined): void {
    this.hasValues = true;
    this.dates?.add(written, line);
    if (this.givenType === 'STRING' || this.dates?.isDatetime) return;
    if (jsonType && !this.givenType) this.checkJsonType(written, line, jsonType);
    const text = tidy(written);
    if (text === '' && (this.givenType || !jsonType)) return;
    const isMarked = !jsonType && hasMarks(text);
    if (isMarked) this.marked ??= exampleOf(line, text);
    if (isMarked && text.includes(',')) this.withComma ??= exampleOf(line, text);

    if (this.givenType) {
      // JSON has no decimal commas, and "1,234" in one of its strings could mean either.
      const fits = valueOfText(text, this.givenType, 'point') !== undefined && !(jsonType && text.includes(','));
      if (!fits) this.misfits.point ??= exampleOf(line, text);
      if (isMarked ? valueOfText(text, this.givenType, 'comma') === undefined : !fits) {
        this.misfits.comma ??= exampleOf(line, text);
      }
      return;
    }
    let shape = jsonType === 'string' ? 'text' : shapeOf(text, 'point');
    if (jsonType && shape === 'bareExponent') shape = 'decimal';
    if (!this.shapes.point.has(shape)) this.shapes.point.set(shape, exampleOf(line, text));
    if (isMarked) shape = shapeOf(text, 'comma');
    if (!this.shapes.comma.has(shape)) this.shapes.comma.set(shape, exampleOf(line, text));
  }

  verdict(mark: DecimalMark): Verdict {
    if (this.givenType) return { type: this.givenType, obstacle: this.misfits[mark] };
    const shapes = this.shapes[mark];
    const firstBut = (...allowed: Shape[]): Example | undefined =>
      [...shapes].find(([shape]) => !allowed.includes(shape))?.[1];
    const hasNumbers = (['integer', 'longInteger', 'decimal'] as const).some((shape) => shapes.has(shape));

    const notInteger = firstBut('integer', 'longInteger');
    if (this.isKey) {
      const obstacle = notInteger ?? this.marked;
      return hasNumbers ? { type: obstacle ? 'STRING' : 'INTEGER', obstacle } : { type: 'STRING' };
    }
    if (!hasNumbers) {
      if (!shapes.has('boolean')) return { type: 'STRING', obstacle: shapes.has('text') ? undefined : firstBut() };
      const obstacle = firstBut('boolean');
      return { type: obstacle ? 'STRING' : 'BOOLEAN', obstacle };
    }
    if (!notInteger) return { type: 'INTEGER' };
    const obstacle = shapes.has('decimal') ? firstBut('integer', 'decimal', 'bareExponent') : notInteger;
    return { type: obstacle ? 'STRING' : 'DOUBLE', obstacle };
  }

  private checkJsonType(text: string, line: number, jsonType: JsonType): void {
    this.firstJson ??= { ...exampleOf(line, text), jsonType };
    if (this.firstJson.jsonType === jsonType) return;
    const clash = `is a ${jsonType} here (${quote(text)}) and a ${this.firstJson.jsonType} on line ${this.firstJson.line}`;
    const wayOut = `Give the column one type, such as --types ${quote(`${this.name}=string`)}.`;
    throw new ImportError(`${quote(this.name)} ${clash}. ${wayOut}`, line);
  }
}

export interface TypedColumn {
  name: string;
  type: ValueType;
  mark: DecimalMark;
}

interface NumberStyle {
  /** From `--decimal`. */
  decimal: DecimalMark | undefined;
  separator: string | undefined;
}

const EXPECTED: Record<ValueType, string> = {
  STRING: 'text',
  INTEGER: 'a whole number within 64 bits',
  DOUBLE: 'a number that a DOUBLE can hold',
  BOOLEAN: 'true or false',
  BINARY: 'base64',
};

export function misfitError(name: string, type: ValueType, { line, text }: Example): ImportError {
  const cause = `${quote(name)} is ${type}, but ${quote(text)} is not ${EXPECTED[type]}.`;
  const mayBeDate = type === 'INTEGER' && /\d[-/.\s]\w+[-/.,\s]+\d/.test(text);
  const asDate = mayBeDate ? ` For dates, give --types ${quote(`${name}=datetime`)}.` : '';
  return new ImportError(`${cause} Correct the value, or leave it empty if there is none.${asDate}`, line);
}

/** Settles each column's type and decimal mark from all of its values, or says which value stands in the way. */
export function chooseTypes(
  profiles: readonly ColumnProfile[],
  style: NumberStyle,
  notice: (message: string) => void,
): TypedColumn[] {
  const fileMark = markOfFile(profiles, style);
  return profiles.map((profile) => {
    const { name, givenType } = profile;
    const mark = profile.isKey ? 'point' : markOfColumn(profile, fileMark, style);
    const { type, obstacle } = profile.verdict(mark);
    if (obstacle && givenType) throw misfitError(name, type, obstacle);
    if (obstacle && profile.isKey && /^-?\d+\.0$/.test(obstacle.text)) {
      // A table keeps its key's types for life, so this one is not left to a notice.
      const wayOut = `Give --types ${quote(`${name}=integer`)} or ${quote(`${name}=string`)}.`;
      const cause = `The key ${quote(obstacle.text)} could be a whole number or text.`;
      throw new ImportError(`${cause} ${wayOut}`, obstacle.line);
    }
    if (obstacle) {
      notice(`${quote(name)} is STRING, to keep ${quote(obstacle.text)} on line ${obstacle.line} as it is written.`);
    } else if (mark === 'comma' && type !== 'STRING') notice(`${quote(name)} is read with decimal commas.`);
    return { name, type, mark };
  });
}

function isNumeric(profile: ColumnProfile, mark: DecimalMark): boolean {
  const { type, obstacle } = profile.verdict(mark);
  return !obstacle && (type === 'INTEGER' || type === 'DOUBLE');
}

/** A column of fractions that can be read in only one way shows how the file writes its numbers. */
function markOfFile(profiles: readonly ColumnProfile[], { separator }: NumberStyle): DecimalMark | undefined {
  const shows = (mark: DecimalMark, other: DecimalMark): boolean =>
    profiles.some((it) => isNumeric(it, mark) && it.verdict(mark).type === 'DOUBLE' && !isNumeric(it, other));
  const showsPoint = shows('point', 'comma');
  if (showsPoint === shows('comma', 'point')) return undefined;
  if (showsPoint) return 'point';
  // Spreadsheets that write decimal commas separate cells with semicolons. Elsewhere, "1,5" may well be a list.
  return separator === ';' ? 'comma' : undefined;
}

function markOfColumn(profile: ColumnProfile, fileMark: DecimalMark | undefined, style: NumberStyle): DecimalMark {
  const { name, marked, withComma, givenType } = profile;
  if (!marked) return 'point';
  if (style.decimal) return style.decimal;
  const withPoint = isNumeric(profile, 'point');
  const withCommaMark = isNumeric(profile, 'comma');
  if (fileMark && isNumeric(profile, fileMark)) return fileMark;
  if (!withPoint && !withCommaMark) {
    // Of two failed readings, the one that got further has found the value that is really wrong.
    const reach = (mark: DecimalMark): number => profile.verdict(mark).obstacle?.line ?? 0;
    return reach('comma') > reach('point') ? 'comma' : 'point';
  }
  if (!withComma) {
    if (!(withPoint && withCommaMark && style.separator === ';')) return 'point';
  } else if (withPoint && !withCommaMark && profile.verdict('point').type === 'DOUBLE') return 'point';

  const { line, text } = withComma ?? marked;
  const asText = givenType ? '' : `, or --types ${quote(`${name}=string`)} if it is text`;
  const wayOut = `Give --decimal point if numbers are written 1,234.5, or --decimal comma for 1.234,5${asText}.`;
  throw new ImportError(`${quote(text)} in ${quote(name)} can be read in more than one way. ${wayOut}`, line);
}
