#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { explainFailure } from './common/messages.js';

// Unless NODE_ENV is "production" when graphql-js loads, it runs a slow check for duplicate copies of itself.
process.env.NODE_ENV ??= 'production';

const COMMANDS: Record<string, () => Promise<Command>> = {
  dev: async () => (await import('./dev.js')).devCommand(),
  serve: async () => (await import('./serve.js')).serveCommand(),
  local: async () => (await import('./local.js')).localCommand(),
  init: async () => (await import('./init.js')).initCommand(),
  plan: async () => (await import('./apply.js')).planCommand(),
  apply: async () => (await import('./apply.js')).applyCommand(),
  schema: async () => (await import('./schema.js')).schemaCommand(),
  import: async () => (await import('./import.js')).importCommand(),
};

const { version, description } = createRequire(import.meta.url)('../../package.json');
const program = new Command('tablestore-graphql').description(description).version(version);

// To start quickly, load only the chosen command. The top-level help needs all of the commands.
const chosen = Object.entries(COMMANDS).filter(([name]) => name === process.argv[2]);
for (const [, load] of chosen.length > 0 ? chosen : Object.entries(COMMANDS)) program.addCommand(await load());

try {
  await program.parseAsync();
} catch (error) {
  console.error(`error: ${explainFailure(error)}`);
  process.exit(1);
}
