import { existsSync } from 'node:fs';
import { join } from 'node:path/posix';
import { defineConfig } from 'vitest/config';

// The test files of `npm run test:quick`, by folder. With the build, they must take under 30 s on two cores.
// A file fits here if it takes a few seconds at most. The files that wait for timers or explore random worlds do not.
const QUICK = {
  '.': ['architecture'],
  access: ['odd-cells', 'rules', 'templates', 'times'],
  graph: ['aggregates', 'indexes', 'lookups', 'misuse', 'relations', 'schema', 'total-count'],
  library: ['extend', 'gateway'],
  live: ['access', 'docs'],
  paging: ['arguments', 'budget', 'querying-docs', 'reported-cases', 'text-filters'],
  search: ['search'],
  server: ['documents', 'exposure', 'json-post', 'page-overhead', 'persisted-queries', 'trusted-documents'],
  writes: ['access', 'docs', 'mutations'],
};

const quickFiles = Object.entries(QUICK).flatMap(([folder, names]) =>
  names.map((name) => join('test', folder, `${name}.test.ts`)),
);
// Vitest would skip a file that has been renamed, and say nothing.
const missing = quickFiles.find((file) => !existsSync(new URL(file, import.meta.url)));
if (missing) throw new Error(`QUICK in vitest.config.ts lists ${missing}, which does not exist. Update that list.`);

const project = (name: string, include: string, exclude: string[] = []) => ({
  extends: true as const,
  test: { name, include: [include], exclude },
});

export default defineConfig({
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: '100%',
    projects: [
      project('core', 'test/**/*.test.{ts,tsx}', [
        'test/browser/**',
        'test/captured/**',
        'test/package/**',
        'test/service/**',
      ]),
      // These files are in `core` too. Here they share loaded modules, which saves most of the time of a short file.
      { extends: true, test: { name: 'quick', include: quickFiles, isolate: false } },
      // Each of these needs something more: Chromium, recorded traffic, or the npm registry.
      project('browser', 'test/browser/*.test.ts'),
      project('captured', 'test/captured/*.test.ts'),
      project('package', 'test/package/*.test.ts'),
      // This one needs an instance, where a new table or index can take minutes.
      {
        extends: true,
        test: { name: 'service', include: ['test/service/*.test.ts'], testTimeout: 600_000, hookTimeout: 1_200_000 },
      },
    ],
  },
  // graphql ships two builds, and its instanceof checks fail if Vite loads one and Node the other.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
});
