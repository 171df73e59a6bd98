// Bundles src/ into dist/. Node loads a few large files much faster than hundreds of small files, so a cold start is shorter.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

const PUBLIC = [
  'index',
  'client/index',
  'local/index',
  'frontend/apollo',
  'frontend/urql',
  'frontend/relay',
  'cli/main',
];
const FOR_EXAMPLE = ['cli/sample/index'];
const FOR_BENCHMARKS = ['client/search', 'client/transport/transport', 'protocol/plain-buffer', 'protocol/values'];

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: [...PUBLIC, ...FOR_EXAMPLE, ...FOR_BENCHMARKS].map((name) => `src/${name}.ts`),
  outdir: 'dist',
  // Chunks must be as deep as src/cli, because its code finds the package's own files by relative paths.
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'es2023',
});
