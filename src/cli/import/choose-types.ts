import type { ValueType } from '../../protocol/values.js';
import {
  type DecimalMark,
  dependsOnDecimalMark,
  normalizeNumberText,
  type Shape,
  shapeOf,
  valueOfText,
} from './cell-text.js';
import type { DateProfile } from './choose-dates.js';
import type { JsonType } from './records.js';
import { type Example, exampleOf, ImportError, quote } from './reporting.js';

/** The type that a column would have under one decimal mark. */
interface InferredType {
  type: ValueType;
  /** The first value that does not fit the given type, or that forces a column of numbers to be a STRING. */
  obstacle?: Example;
}

/** Collects the evidence for a column's type. The first example of each kind of value is enough. */
export class ColumnProfile {
  /** The first value whose meaning depends on the decimal mark, and the first such value with a comma. */
  marked: Example | undefined;
  withComma: Example | undefined;
  hasValues = false;
  private readonly shapes = { point: new Map<Shape, Example>(), comma: new Map<Shape, Example>() };
  private readonly mismatches: Partial<Record<DecimalMark, Example>> = {};
  private firstJson: (Example & { jsonType: JsonType }) | undefined;

  constructor(
    readonly name: string,
    readonly isKey: boolean,
    /** The type that the table declares or that `--types` gives. */
    readonly givenType: ValueType | undefined,
    /** Undefined if the column's type or an option rules dates out. */
    readonly dates: DateProfile | undefined,
  ) {}

  add(written: string, line: number, jsonType: JsonType | undefined): void {
    this.hasValues = true;
    this.dates?.add(written, line);
    if (this.givenType === 'STRING' || this.dates?.isDatetime) return;
    if (jsonType && !this.givenType) this.checkJsonType(written, line, jsonType);
    const text = normalizeNumberText(written);
    if (text === '' && (this.givenType || !jsonType)) return;
    const isMarked = !jsonType && dependsOnDecimalMark(text);
    if (isMarked) this.marked ??= exampleOf(line, text);
    if (isMarked && text.includes(',')) this.withComma ??= exampleOf(line, text);

    if (this.givenType) {
      // JSON has no decimal commas, so "1,234" in a JSON string is ambiguous and is refused.
      const fits = valueOfText(text, this.givenType, 'point') !== undefined && !(jsonType && text.includes(','));
      if (!fits) this.mismatches.point ??= exampleOf(line, text);
      if (isMarked ? valueOfText(text, this.givenType, 'comma') === undefined : !fits) {
        this.mismatches.comma ??= exampleOf(line, text);
      }
      return;
    }
    let shape = jsonType === 'string' ? 'text' : shapeOf(text, 'point');
    if (jsonType && shape === 'bareExponent') shape = 'decimal';
    if (!this.shapes.point.has(shape)) this.shapes.point.set(shape, exampleOf(line, text));
    if (isMarked) shape = shapeOf(text, 'comma');
    if (!this.shapes.comma.has(shape)) this.shapes.comma.set(shape, exampleOf(line, text));
  }

  inferType(mark: DecimalMark): InferredType {
    if (this.givenType) return { type: this.givenType, obstacle: this.mismatches[mark] };
    const shapes = this.shapes[mark];
    const firstExcept = (...allowed: Shape[]): Example | undefined =>
      [...shapes].find(([shape]) => !allowed.includes(shape))?.[1];
    const hasNumbers = (['integer', 'longInteger', 'decimal'] as const).some((shape) => shapes.has(shape));

    const notInteger = firstExcept('integer', 'longInteger');
    if (this.isKey) {
      const obstacle = notInteger ?? this.marked;
      return hasNumbers ? { type: obstacle ? 'STRING' : 'INTEGER', obstacle } : { type: 'STRING' };
    }
    if (!hasNumbers) {
      if (!shapes.has('boolean')) return { type: 'STRING', obstacle: shapes.has('text') ? undefined : firstExcept() };
      const obstacle = firstExcept('boolean');
      return { type: obstacle ? 'STRING' : 'BOOLEAN', obstacle };
    }
    if (!notInteger) return { type: 'INTEGER' };
    const obstacle = shapes.has('decimal') ? firstExcept('integer', 'decimal', 'bareExponent') : notInteger;
    return { type: obstacle ? 'STRING' : 'DOUBLE', obstacle };
  }

  private checkJsonType(text: string, line: number, jsonType: JsonType): void {
    this.firstJson ??= { ...exampleOf(line, text), jsonType };
    if (this.firstJson.jsonType === jsonType) return;
    const clash = `is a ${jsonType} here (${quote(text)}) and a ${this.firstJson.jsonType} on line ${this.firstJson.line}`;
    const advice = `Give the column one type, such as --types ${quote(`${this.name}=string`)}.`;
    throw new ImportError(`${quote(this.name)} ${clash}. ${advice}`, line);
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
  /** The separator between the cells of a CSV file. */
  separator: string | undefined;
}

const EXPECTED: Record<ValueType, string> = {
  STRING: 'text',
  INTEGER: 'a whole number within 64 bits',
  DOUBLE: 'a number that a DOUBLE can hold',
  BOOLEAN: 'true or false',
  BINARY: 'base64',
};

export function typeMismatchError(name: string, type: ValueType, { line, text }: Example): ImportError {
  const cause = `${quote(name)} is ${type}, but ${quote(text)} is not ${EXPECTED[type]}.`;
  const mayBeDate = type === 'INTEGER' && /\d[-/.\s]\w+[-/.,\s]+\d/.test(text);
  const asDate = mayBeDate ? ` For dates, give --types ${quote(`${name}=datetime`)}.` : '';
  return new ImportError(`${cause} Correct the value, or leave it empty if there is none.${asDate}`, line);
}

/** Chooses each column's type and decimal mark. If a value prevents that, it throws an error that names the value. */
export function chooseTypes(
  profiles: readonly ColumnProfile[],
  style: NumberStyle,
  notice: (message: string) => void,
): TypedColumn[] {
  const fileMark = markOfFile(profiles, style);
  return profiles.map((profile) => {
    const { name, givenType } = profile;
    const mark = profile.isKey ? 'point' : markOfColumn(profile, fileMark, style);
    const { type, obstacle } = profile.inferType(mark);
    if (obstacle && givenType) throw typeMismatchError(name, type, obstacle);
    if (obstacle && profile.isKey && /^-?\d+\.0$/.test(obstacle.text)) {
      // The type of a key column can never be changed, so a doubt about it is an error and not just a notice.
      const advice = `Give --types ${quote(`${name}=integer`)} or ${quote(`${name}=string`)}.`;
      const cause = `The key ${quote(obstacle.text)} could be a whole number or text.`;
      throw new ImportError(`${cause} ${advice}`, obstacle.line);
    }
    if (obstacle) {
      notice(`${quote(name)} is STRING, to keep ${quote(obstacle.text)} on line ${obstacle.line} as it is written.`);
    } else if (mark === 'comma' && type !== 'STRING') notice(`${quote(name)} is read with decimal commas.`);
    return { name, type, mark };
  });
}

function isNumeric(profile: ColumnProfile, mark: DecimalMark): boolean {
  const { type, obstacle } = profile.inferType(mark);
  return !obstacle && (type === 'INTEGER' || type === 'DOUBLE');
}

/** Infers the file's decimal mark from the columns whose fractions can be read in only one way. */
function markOfFile(profiles: readonly ColumnProfile[], { separator }: NumberStyle): DecimalMark | undefined {
  const shows = (mark: DecimalMark, other: DecimalMark): boolean =>
    profiles.some((it) => isNumeric(it, mark) && it.inferType(mark).type === 'DOUBLE' && !isNumeric(it, other));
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
    // Both marks fail. The mark that fails later in the file is more likely right, so its failure is reported.
    const reach = (mark: DecimalMark): number => profile.inferType(mark).obstacle?.line ?? 0;
    return reach('comma') > reach('point') ? 'comma' : 'point';
  }
  if (!withComma) {
    if (!(withPoint && withCommaMark && style.separator === ';')) return 'point';
  } else if (withPoint && !withCommaMark && profile.inferType('point').type === 'DOUBLE') return 'point';

  const { line, text } = withComma ?? marked;
  const asText = givenType ? '' : `, or --types ${quote(`${name}=string`)} if it is text`;
  const advice = `Give --decimal point if numbers are written 1,234.5, or --decimal comma for 1.234,5${asText}.`;
  throw new ImportError(`${quote(text)} in ${quote(name)} can be read in more than one way. ${advice}`, line);
}
