import { describe, expect, it } from 'vitest';
import { optionsFromEnvironment } from '../../src/client/index.js';
import { connect, environmentIn, runCommand, start } from './harness.js';

describe('the local command', () => {
  it('prints variables that reach it, and stops cleanly on SIGTERM', async () => {
    const { child, exited, output } = runCommand(['--port', '0', '--awkward', '3']);
    const { stdout } = await output;
    expect(stdout).toMatch(/^Local Tablestore at http:\/\/127\.0\.0\.1:\d+ \(tables in memory, awkward with seed 3\)/);
    expect(await connect(optionsFromEnvironment(environmentIn(stdout))).client.listTables()).toEqual([]);
    child.kill('SIGTERM');
    expect(await exited).toEqual([0, null]);
  });

  it('takes an AccessKey from the environment, and does not print it', async () => {
    const credentials = { accessKeyId: 'team', accessKeySecret: 'hush-hush' };
    const env = { TABLESTORE_LOCAL_ACCESS_KEY_ID: 'team', TABLESTORE_LOCAL_ACCESS_KEY_SECRET: 'hush-hush' };
    const { stdout } = await runCommand(['--port', '0'], env).output;
    expect(stdout).not.toContain('hush-hush');
    expect(await connect(optionsFromEnvironment(environmentIn(stdout), credentials)).client.listTables()).toEqual([]);
  });

  it('explains a taken port in one line', async () => {
    const { port } = (await start()).local;
    expect(await runCommand(['--port', String(port)]).output).toEqual({
      status: 1,
      stderr: expect.stringMatching(new RegExp(`^.*Port ${port} is in use\\..*another port.*\n$`)),
    });
  });

  it.each([
    [['--host', '0.0.0.0'], '--access-key-id'],
    [['--access-key-id', 'team'], '--access-key-secret'],
    [['--awkward', 'yes'], 'A seed is a whole number'],
  ])('refuses %j', async (flags, wayOut) => {
    const { output } = runCommand(['--port', '0', ...flags]);
    expect(await output).toEqual({ status: 1, stderr: expect.stringContaining(wayOut) });
  });
});
