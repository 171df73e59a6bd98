import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // These need Chromium or recorded traffic, so each has a script of its own.
    exclude: ['test/browser/**', 'test/captured/**'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
  // graphql ships two builds, and its instanceof checks fail if Vite loads one and Node the other.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
});
