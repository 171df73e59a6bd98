import { createInterface } from 'node:readline/promises';
import { Command } from 'commander';
import { TablestoreError } from '../client/transport/errors.js';
import { refusalOf } from '../server/tables/apply.js';
import { apply, plan } from '../server/tables/library.js';
import type { Plan } from '../server/tables/plan.js';
import { countOf, explainFailure } from './common/messages.js';
import { configOption } from './common/options.js';

const STATUS_OF_CHANGES = 2;

interface ApplyFlags {
  config?: string;
  yes?: boolean;
  allowDataLoss?: boolean;
}

export function planCommand(): Command {
  return new Command('plan')
    .description('print what "apply" would do; exits with 0 if nothing, 2 if something, and 1 if it cannot be done')
    .addOption(configOption())
    .action(async ({ config }: ApplyFlags) => {
      const found = await plan({ config });
      print(found);
      const refusal = refusalOf(found, true);
      if (refusal) throw refusal;
      if (hasWork(found)) process.exitCode = STATUS_OF_CHANGES;
    });
}

export function applyCommand(): Command {
  return new Command('apply')
    .description('create and change the declared tables in the instance that the environment names; deletes nothing')
    .addOption(configOption())
    .option('--yes', 'do not ask first')
    .option('--allow-data-loss', 'allow a shorter ttl, fewer versions, or a stream to be replaced')
    .action(async ({ config, yes, allowDataLoss }: ApplyFlags) => {
      let hasBegun = false;
      const onPlan = async (found: Plan): Promise<void> => {
        print(found);
        if (!yes && found.changes.length > 0 && !refusalOf(found, allowDataLoss)) await confirm();
      };
      const onProgress = (message: string): void => {
        hasBegun = true;
        console.log(message);
      };
      const done = await apply({ config, allowDataLoss, onPlan, onProgress }).catch((error: unknown) => {
        if (!hasBegun || !(error instanceof TablestoreError)) throw error;
        throw new Error(`${explainFailure(error)} Some changes may have been made. Run "apply" again to finish.`);
      });
      if (hasWork(done)) console.log('Done. Every declared table and index is ready.');
    });
}

const hasWork = ({ changes, loading, refusals }: Plan): boolean =>
  changes.length + loading.length + refusals.length > 0;

function print(found: Plan): void {
  const { changes, loading, notes } = found;
  const instance = `instance ${process.env.TABLESTORE_INSTANCE_NAME} at ${process.env.TABLESTORE_ENDPOINT}`;
  if (!hasWork(found)) console.log(`Nothing to do: ${instance} has what the config declares.`);
  if (changes.length > 0) console.log(`${countOf(changes.length, 'change')} for ${instance}:`);
  for (const { text, losesData } of changes)
    console.log(losesData ? `  ! ${text} (needs --allow-data-loss)` : `  + ${text}`);
  for (const text of loading) console.log(text);
  for (const text of notes) console.log(`Note: ${text}`);
}

async function confirm(): Promise<void> {
  if (!process.stdin.isTTY) throw new Error('There is no terminal to ask in, so nothing was changed. Give --yes.');
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  // Ctrl-C and Ctrl-D reject the question, and mean no.
  const answer = await terminal.question('Make these changes? [y/N] ').catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error('Nothing was changed.');
}
