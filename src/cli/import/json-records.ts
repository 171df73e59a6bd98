import { type ParsedTokenInfo, Tokenizer, TokenizerError, TokenType } from '@streamparser/json';
import { type ColumnNames, type FileRecord, type JsonType, MAX_RECORD_LENGTH, type RecordSource } from './records.js';
import { ImportError, quote } from './reporting.js';
import { LINE_BREAK, type TextFile } from './text-file.js';

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s"{}[\],:]+/g;
const ONE_OBJECT_A_LINE = 'JSON Lines has one whole object on each line';
const ARRAY_OF_OBJECTS = 'The file must be one JSON array of objects, with commas only between them.';
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const QUOTED_BYTES = 256;

/** The tokens that may follow each token of the outer array. A closing brace stands for a whole object. */
const FOLLOWERS: Partial<Record<TokenType | 'start', TokenType[]>> = {
  start: [TokenType.LEFT_BRACKET],
  [TokenType.LEFT_BRACKET]: [TokenType.LEFT_BRACE, TokenType.RIGHT_BRACKET],
  [TokenType.RIGHT_BRACE]: [TokenType.COMMA, TokenType.RIGHT_BRACKET],
  [TokenType.COMMA]: [TokenType.LEFT_BRACE],
};

/** The text of one object, not yet validated, and the line on which it starts. */
interface JsonObjectText {
  line: number;
  text: string;
}

export function jsonSource(file: TextFile, isArray: boolean, columns: ColumnNames): RecordSource {
  const advice = isArray ? 'Correct it.' : `${ONE_OBJECT_A_LINE}. Correct it, or put the objects in an array.`;
  let spellings: readonly string[] = [];
  let names: string[] = [];
  const recordOf = ({ line, text }: JsonObjectText): FileRecord => {
    if (!isObject(text)) throw new ImportError(`${quote(text)} is not valid JSON for a row. ${advice}`, line);
    const record = splitObject(text, line);
    if (record.names.length !== spellings.length || record.names.some((name, at) => name !== spellings[at])) {
      spellings = record.names;
      if (spellings.includes('')) throw new ImportError('A field has an empty name. Name it or remove it.', line);
      names = columns.resolve(spellings, line);
    }
    record.names = names;
    return record;
  };
  async function* batches(): AsyncGenerator<FileRecord[]> {
    for await (const objects of isArray ? objectsOfArray(file) : objectsOfLines(file)) yield objects.map(recordOf);
  }
  return { format: isArray ? 'JSON' : 'JSON Lines', notices: [], batches };
}

async function* objectsOfLines(file: TextFile): AsyncGenerator<JsonObjectText[]> {
  let line = 0;
  const objectsOf = (text: string): JsonObjectText[] => {
    line++;
    return text.trim() === '' ? [] : [{ line, text }];
  };
  let unfinished = '';
  let endedInReturn = false;
  for await (const text of file.chunks()) {
    const lines = (endedInReturn ? text.replace(/^\n/, '') : text).split(LINE_BREAK);
    endedInReturn = text.endsWith('\r');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() as string;
    yield lines.flatMap(objectsOf);
    if (unfinished.length > MAX_RECORD_LENGTH) {
      throw new ImportError(`The line is longer than 8 MiB. ${ONE_OBJECT_A_LINE}.`, line + 1);
    }
  }
  yield objectsOf(unfinished);
}

/** Splits an object's text into names and values. JSON.parse would round numbers and hide a repeated name. */
function splitObject(text: string, line: number): FileRecord {
  const tokens = text.match(TOKEN) as string[];
  const names: string[] = [];
  const texts: (string | undefined)[] = [];
  const jsonTypes: JsonType[] = [];
  // Each member is a name, a colon, the tokens of a value, and a comma or the closing brace.
  for (let at = 1; at < tokens.length - 1; at++) {
    const name = stringOf(tokens[at] as string);
    at += 2;
    const start = at;
    let depth = 0;
    do {
      const token = tokens[at++];
      if (token === '{' || token === '[') depth++;
      else if (token === '}' || token === ']') depth--;
    } while (depth > 0);

    const source = at === start + 1 ? (tokens[start] as string) : tokens.slice(start, at).join('');
    const value = source.startsWith('"') ? stringOf(source) : source;
    if (!value.isWellFormed()) {
      throw new ImportError(`${quote(name)} has half of a \\u surrogate pair, which UTF-8 cannot hold.`, line);
    }
    names.push(name);
    texts.push(source === 'null' ? undefined : value);
    jsonTypes.push(/^[-\d]/.test(source) ? 'number' : /^[tf]/.test(source) ? 'boolean' : 'string');
  }
  return { line, names, texts, jsonTypes };
}

const stringOf = (token: string): string => (token.includes('\\') ? JSON.parse(token) : token.slice(1, -1));

function isObject(text: string): boolean {
  try {
    return text.trimStart().startsWith('{') && Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

/** Splits an array into the text of its objects. At most one chunk and one object are held in memory. */
async function* objectsOfArray(file: TextFile): AsyncGenerator<JsonObjectText[]> {
  const objects: JsonObjectText[] = [];
  const unread = new UnreadBytes();
  let previous = 'start' as TokenType | 'start';
  let depth = 0;
  let lastOffset = 0;

  const tokenizer = new Tokenizer();
  tokenizer.onToken = ({ token, offset }: ParsedTokenInfo): void => {
    lastOffset = offset;
    if (depth === 0) {
      unread.skipTo(offset);
      if (!FOLLOWERS[previous]?.includes(token)) {
        throw new ImportError(`${unread.quotedStart()} is not allowed here. ${ARRAY_OF_OBJECTS}`, unread.line);
      }
    }
    previous = token;
    if (token === TokenType.LEFT_BRACE) depth++;
    if (token !== TokenType.RIGHT_BRACE || --depth > 0) return;
    objects.push({ line: unread.line, text: unread.textTo(offset + 1) });
    unread.skipTo(offset + 1);
  };

  try {
    for await (const text of file.chunks()) {
      const bytes = Buffer.from(text);
      unread.append(bytes);
      tokenizer.write(bytes);
      yield objects.splice(0);
      if (unread.size > MAX_RECORD_LENGTH) throw new ImportError('The object is longer than 8 MiB.', unread.line);
    }
    if (depth > 0 || previous !== TokenType.RIGHT_BRACKET) {
      throw new ImportError('The file ends before its array does. Import it again once it is complete.', unread.line);
    }
    tokenizer.end();
  } catch (error) {
    if (!(error instanceof TokenizerError)) throw error;
    unread.skipTo(lastOffset);
    throw new ImportError(`The text is not valid JSON at ${unread.quotedStart()}. Correct it.`, unread.line);
  }
}

/** The bytes that were read from the file but are not yet used. Offsets count from the start of the file. */
class UnreadBytes {
  /** The line on which these bytes start. */
  line = 1;
  private bytes = Buffer.alloc(0);
  private offset = 0;

  get size(): number {
    return this.bytes.length;
  }

  append(bytes: Buffer): void {
    this.bytes = Buffer.concat([this.bytes, bytes]);
  }

  textTo(offset: number): string {
    return this.bytes.toString('utf8', 0, offset - this.offset);
  }

  /** The first of these bytes, for a message. */
  quotedStart(): string {
    return quote(this.bytes.toString('utf8', 0, QUOTED_BYTES).replace(/\s+/g, ' ').trim());
  }

  skipTo(offset: number): void {
    const { bytes } = this;
    const count = offset - this.offset;
    for (let at = 0; at < count; at++) {
      if (bytes[at] === LINE_FEED || (bytes[at] === RETURN && bytes[at + 1] !== LINE_FEED)) this.line++;
    }
    this.bytes = bytes.subarray(count);
    this.offset = offset;
  }
}
