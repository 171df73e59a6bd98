import { defineConfig } from 'vitest/config';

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
      project('core', 'test/**/*.test.{ts,tsx}', ['test/browser/**', 'test/captured/**', 'test/package/**']),
      // Each of these needs something more: Chromium, recorded traffic, or the npm registry.
      project('browser', 'test/browser/*.test.ts'),
      project('captured', 'test/captured/*.test.ts'),
      project('package', 'test/package/*.test.ts'),
    ],
  },
  // graphql ships two builds, and its instanceof checks fail if Vite loads one and Node the other.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
});
