import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type YAMLError } from 'yaml';
import { ConfigError, type ConfigPath, type ErrorAt, problemAt } from './error.js';

const INDENT_ADVICE = 'Check the indentation, and that each key ends with a colon and a space.';
const PROBLEMS: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'This line is indented with a tab, which YAML does not allow. Use spaces.',
  DUPLICATE_KEY: 'This key is given twice. Remove one, or merge them.',
  MULTIPLE_DOCS: 'A second YAML document begins here. Remove the "---" line.',
  NON_STRING_KEY: 'This key is not plain text. Put it in quotes.',
  BLOCK_AS_IMPLICIT_KEY: `This line or the next is not valid YAML. ${INDENT_ADVICE}`,
  MULTILINE_IMPLICIT_KEY: `This line is not a "key: value" pair. ${INDENT_ADVICE}`,
};

/** Parses YAML. The `errorAt` that it returns adds the file and the line to an error. */
export function readYaml(source: string, file: string): { input: unknown; errorAt: ErrorAt } {
  const lineCounter = new LineCounter();
  // The parser does not end a line at a lone CR, so a comment at the top would hide the rest of such a file.
  const lines = source.replace(/\r\n?/g, '\n');
  // stringKeys keeps a column named 007 or 1.10 as it is written.
  const document = parseDocument(lines, { lineCounter, stringKeys: true, merge: true, prettyErrors: false });
  const errorNear = (offset: number, problem: string): ConfigError => {
    const { line } = lineCounter.linePos(offset);
    return new ConfigError(problem + lookalikeAdvice(lines.split('\n')[line - 1] ?? ''), file, line);
  };

  const faults = [...document.errors, ...document.warnings];
  // A tab also causes errors on the lines around it, so the tab is reported first.
  const fault = faults.find(({ code }) => code === 'TAB_AS_INDENT') ?? faults[0];
  if (fault) throw errorNear(fault.pos[0], PROBLEMS[fault.code] ?? notYaml(fault));

  const errorAt: ErrorAt = (path, problem) => errorNear(offsetOf(document, path), problemAt(path, problem));
  try {
    return { input: document.toJS(), errorAt };
  } catch (error) {
    throw new ConfigError(notYaml(error as Error), file);
  }
}

const notYaml = ({ message }: Error): string =>
  `This is not valid YAML (${message}). Check the indentation and brackets, and put values with special characters in quotes.`;

/** Web pages and Chinese keyboards give spaces and punctuation that look like YAML's own, and are not. */
function lookalikeAdvice(line: string): string {
  const found = /^[^#]*?([\u00a0\u3000：，｛｝［］“”])/.exec(line)?.[1];
  if (found === undefined) return '';
  const what = /\s/.test(found) ? 'a no-break or full-width space' : `the character ${found}`;
  return ` This line has ${what}: type the plain ASCII one in its place.`;
}

/** The offset of the value at `path`. If the file lacks that value, the offset of its nearest parent. */
function offsetOf(document: Document, path: ConfigPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    const start = isSeq(node) ? node.items[step as number] : pair?.key;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}
