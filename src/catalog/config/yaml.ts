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

/** The value of a YAML text, and a way to point at its lines. */
export function readYaml(source: string, file: string): { input: unknown; errorAt: ErrorAt } {
  const lineCounter = new LineCounter();
  // stringKeys keeps a column named 007 or 1.10 as it is written.
  const document = parseDocument(source, { lineCounter, stringKeys: true, merge: true, prettyErrors: false });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;

  const faults = [...document.errors, ...document.warnings];
  // A tab upsets the lines around it too.
  const fault = faults.find(({ code }) => code === 'TAB_AS_INDENT') ?? faults[0];
  if (fault) throw new ConfigError(PROBLEMS[fault.code] ?? notYaml(fault), file, lineAt(fault.pos[0]));

  const errorAt: ErrorAt = (path, problem) =>
    new ConfigError(problemAt(path, problem), file, lineAt(offsetOf(document, path)));
  try {
    return { input: document.toJS(), errorAt };
  } catch (error) {
    throw new ConfigError(notYaml(error as Error), file);
  }
}

const notYaml = ({ message }: Error): string =>
  `This is not valid YAML (${message}). Check the indentation and brackets, and put odd values in quotes.`;

/** Where the deepest step of `path` that the file has is written. */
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
