import { readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { describe, expect, it } from 'vitest';

const SOURCE = new URL('../src/', import.meta.url);
const LAYERS = ['errors.ts', 'protocol', 'client', 'config', 'catalog', 'data', 'graph', 'server', 'local', 'cli'];
const SPECIFIER = /(?:^(?:import|export|\})[^'"\n]*\bfrom |^import |\bimport\()'([^']+)'/gm;

const folderOf = (path) => path.split('/')[0];
const files = readdirSync(SOURCE, { recursive: true })
  .map((path) => path.split(sep).join('/'))
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => ({ path, text: readFileSync(new URL(path, SOURCE), 'utf8') }));

/** Every import, of types and at run time too. `to` is a folder of src, and undefined for a package. */
const imports = files.flatMap(({ path, text }) =>
  [...text.matchAll(SPECIFIER)].map(([, specifier]) => ({
    path,
    specifier,
    from: folderOf(path),
    to: specifier.startsWith('.')
      ? folderOf(posix.join(posix.dirname(path), specifier.replace(/js$/, 'ts')))
      : undefined,
  })),
);
const targetOf = ({ path, specifier }) => posix.join(posix.dirname(path), specifier.replace(/js$/, 'ts'));
const ownImports = imports.filter(({ to }) => to !== undefined);
const crossings = imports.filter(({ from, to }) => to !== undefined && to !== from);
const packagesOf = (...folders) => [
  ...new Set(imports.filter(({ from, to }) => folders.includes(from) && !to).map(({ specifier }) => specifier)),
];

describe('the source', () => {
  it('has only the known folders', () => {
    expect(new Set(files.map(({ path }) => folderOf(path)))).toEqual(new Set([...LAYERS, 'frontend', 'index.ts']));
  });

  it('imports only from earlier layers', () => {
    const isEarlier = ({ from, to }) =>
      LAYERS.includes(to) && (from === 'index.ts' || LAYERS.indexOf(to) < LAYERS.indexOf(from));
    expect(crossings.filter((one) => !isEarlier(one))).toEqual([]);
  });

  it('imports the local Tablestore only from the commands', () => {
    expect(new Set(crossings.filter(({ to }) => to === 'local').map(({ from }) => from))).toEqual(new Set(['cli']));
  });

  it("keeps the frontend's helpers free of the rest, and of Node", () => {
    expect(crossings.filter(({ from }) => from === 'frontend')).toEqual([]);
    expect(packagesOf('frontend').filter((name) => name.startsWith('node:'))).toEqual([]);
  });

  it('knows no GraphQL up to data, nor in the local Tablestore', () => {
    const isGraphql = (name) => /graphql|pothos/.test(name);
    expect(packagesOf('graph').some(isGraphql)).toBe(true);
    expect(
      packagesOf('errors.ts', 'protocol', 'client', 'config', 'catalog', 'data', 'local').filter(isGraphql),
    ).toEqual([]);
  });

  it.each([
    ['graph', ['plan', 'run', 'code', 'schema']],
    [
      'data',
      [
        'maybe-promise.ts',
        'memo.ts',
        'authorize.ts',
        'spending',
        'keys',
        'rows',
        'tokens.ts',
        'range',
        'aggregate',
      ].concat(['search', 'backend.ts', 'access', 'write', 'viewer.ts', 'live']),
    ],
  ])('has the parts of %s in order', (layer, order) => {
    const partOf = (path) => path.split('/')[1];
    const parts = files.filter(({ path }) => folderOf(path) === layer).map(({ path }) => partOf(path));
    expect(new Set(parts)).toEqual(new Set(order));
    const within = imports.filter(({ from, to }) => from === layer && to === layer);
    const isLater = (one) => order.indexOf(partOf(targetOf(one))) > order.indexOf(partOf(one.path));
    expect(within.filter(isLater)).toEqual([]);
  });

  it('has no circle of imports between files or between folders, types included', () => {
    // An import joins the two entries of the deepest folder that holds both files.
    let edges = ownImports.map((one) => {
      const [from, to] = [one.path.split('/'), targetOf(one).split('/')];
      const depth = from.findIndex((name, at) => name !== to[at]) + 1;
      return [from.slice(0, depth).join('/'), to.slice(0, depth).join('/')];
    });
    expect(edges.length).toBeGreaterThan(files.length);
    // Only a circle keeps an edge from ever being dropped here.
    for (let count = 0; count !== edges.length; ) {
      count = edges.length;
      const [importers, imported] = [0, 1].map((end) => new Set(edges.map((edge) => edge[end])));
      edges = edges.filter(([from, to]) => importers.has(to) && imported.has(from));
    }
    expect(edges).toEqual([]);
  });

  it('reaches rows only through a Viewer', () => {
    const reads =
      /new (RangeReader|SearchReader|Searcher|KeyReader|Work)\(|\b(getRows|loaderOf|loadShared|readChunk|searchEncoded|getEncoded\w+)\(/;
    const readers = files.filter(({ text }) => reads.test(text)).map(({ path }) => folderOf(path));
    expect(readers).toContain('data');
    expect(readers.filter((folder) => folder === 'graph' || folder === 'server')).toEqual([]);
  });

  it("gets the transport for a call only from a piece of work, but for a table's stream", () => {
    const takesTransport = /\b(backend|resources)\.transport\b|\{[^{}]*\btransport\b[^{}]*\} = /;
    const inGateway = files.filter(({ path }) => ['data', 'graph', 'server'].includes(folderOf(path)));
    expect(
      inGateway
        .filter(({ text }) => takesTransport.test(text))
        .map(({ path }) => path)
        .sort(),
    ).toEqual(['data/live/table-feed.ts', 'data/spending/work.ts']);
  });

  it('keeps no state at module level', () => {
    const state = /^(export )?(let |const .* = new (Weak)?(Map|Set)(<.*>)?\(\))/m;
    // LevelDB's lock belongs to the whole process, so the list of open folders must too.
    expect(files.filter(({ text }) => state.test(text)).map(({ path }) => path)).toEqual([
      // Apollo's field policies and its link are made apart, and only the cache leads from one to the other.
      'frontend/apollo-index.ts',
      'local/storage/data-folder.ts',
    ]);
  });

  it('does no I/O in protocol', () => {
    expect(packagesOf('protocol').filter((name) => !/^(node:(buffer|crypto)|protobufjs\/\w+\.js)$/.test(name))).toEqual(
      [],
    );
    const usesGlobalIo = ({ text }) => /\b(fetch\(|process\.\w|console\.\w)/.test(text);
    expect(files.filter((file) => folderOf(file.path) === 'protocol' && usesGlobalIo(file))).toEqual([]);
  });

  it('loads no package that an installation would lack', () => {
    const { dependencies, peerDependencies } = JSON.parse(readFileSync(new URL('../package.json', SOURCE), 'utf8'));
    const installed = Object.keys({ ...dependencies, ...peerDependencies });
    const isInstalled = (name) => name.startsWith('node:') || installed.some((one) => `${name}/`.startsWith(`${one}/`));
    expect(packagesOf(...LAYERS).filter((name) => !isInstalled(name))).toEqual([]);
  });
});
