const SHORT_ESCAPES: Readonly<Record<string, string>> = { '"': '\\"', '\\': '\\\\', '\n': '\\n', '\t': '\\t' };

/** Puts a name in double quotes, and escapes line breaks and invisible characters. The result is a valid YAML string. */
export function quote(name: string): string {
  const escaped = name.replace(/["\\\p{C}\p{Zl}\p{Zp}]/gu, (character) => {
    const code = character.codePointAt(0) as number;
    // The shortest escape keeps a name of 255 bytes within YAML's limit of 1,024 characters for a key.
    const [letter, digits] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
    return SHORT_ESCAPES[character] ?? `\\${letter}${code.toString(16).padStart(digits, '0')}`;
  });
  return `"${escaped}"`;
}

/** Removes the differences between ways of typing a name: letter case, full-width forms and separators. */
export const normalizeName = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+/g, '_')
    // A separator between digits stays, because v_1_25 is not v_12_5.
    .replace(/(?<!\d)_|_(?!\d)/g, '');

/** The known name of which `typed` is most likely a misspelling. */
export function closest(typed: string, known: Iterable<string>): string | undefined {
  const wanted = normalizeName(typed);
  let best: string | undefined;
  let bestDistance = Math.min(3, Math.floor((wanted.length + 1) / 4)) + 1;
  for (const name of known) {
    const normalized = normalizeName(name);
    if (Math.abs(normalized.length - wanted.length) >= bestDistance) continue;
    const distance = editDistance(wanted, normalized);
    if (distance < bestDistance) [best, bestDistance] = [name, distance];
  }
  return best;
}

/** A sentence to append, with the space before it, if `typed` looks like a misspelling. It is empty otherwise. */
export function didYouMean(typed: string, known: Iterable<string>): string {
  const meant = closest(typed, known);
  return meant === undefined ? '' : ` Did you mean ${quote(meant)}?`;
}

const MAX_NAMES_SHOWN = 16;

/** A sentence that suggests the closest known name, or else lists the known names. */
export function suggest(typed: string, known: readonly string[]): string {
  const start = normalizeName(typed);
  const guess =
    closest(typed, known) ?? known.find((name) => start.length >= 3 && normalizeName(name).startsWith(start));
  if (guess !== undefined) return `Did you mean ${quote(guess)}?`;
  if (known.length === 0) return 'There are none to choose from.';
  const more = known.length > MAX_NAMES_SHOWN ? `, and ${known.length - MAX_NAMES_SHOWN} more` : '';
  return `Choose from ${known.slice(0, MAX_NAMES_SHOWN).map(quote).join(', ')}${more}.`;
}

/** Counts insertions, deletions, replacements and swaps of adjacent characters. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  const at = (i: number, j: number): number => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const replaced = at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : replaced;
      row.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, replaced, swapped));
    }
  }
  return at(a.length, b.length);
}
