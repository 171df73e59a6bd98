import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { explainFailure } from '../../src/cli/common/messages.js';
import { pass, serviceError } from './fault-proxy.js';
import { shareShop, startMock } from './harness.js';
import { codesOf, OPEN } from './shop.js';

const shop = shareShop();
const COUNT = '{ users { totalCount } }';
const KEY = { accessKeyId: 'local', accessKeySecret: 'local' };
const MINUTE_MS = 60_000;

const later = (ms) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms });
afterEach(() => vi.useRealTimers());

/** From now on, the service takes this STS token alone. */
function requireToken(proxy, token) {
  const refuse = serviceError(403, 'OTSAuthFailed', 'The token has expired.');
  proxy.answer = (call) => (call.request.headers['x-ots-ststoken'] === token ? pass : refuse)(call);
}

describe('a provider function', () => {
  it('is asked again before expired credentials would be sent', async () => {
    let issued = 0;
    const credentials = async () => ({
      ...KEY,
      sessionToken: `t${++issued}`,
      expiration: new Date(Date.now() + 5 * MINUTE_MS),
    });
    const { query, proxy } = await shop.openThroughProxy(OPEN, { client: { credentials } });
    later(6 * MINUTE_MS);
    requireToken(proxy, 't2');
    expect([(await query(COUNT)).data, proxy.calls]).toEqual([{ users: { totalCount: 5 } }, 1]);
  });

  it('gives a coded error while it fails, and its own text stays out of the log', async () => {
    const credentials = vi.fn(async () => ({ ...KEY, expiration: new Date(Date.now() + 5 * MINUTE_MS) }));
    const { query, logs } = await shop.openThroughProxy(OPEN, { client: { credentials } });
    later(6 * MINUTE_MS);
    credentials.mockRejectedValueOnce(new Error('vault said hush-hush'));
    const answer = await query(COUNT);
    expect([codesOf(answer), logs.at(-1).code]).toEqual([['UPSTREAM_UNAVAILABLE'], 'CredentialsError']);
    expect(JSON.stringify([answer, logs])).not.toContain('hush-hush');
    expect((await query(COUNT)).errors).toBeUndefined();
  });
});

describe('"credentials" in the config', () => {
  const configFor = (credentialsURI) => ({ ...OPEN, credentials: { type: 'credentials_uri', credentialsURI } });
  beforeAll(() => void vi.stubEnv('TABLESTORE_INSTANCE_NAME', 'local'));

  it.each([
    ['as it nears its expiry', 6 * MINUTE_MS],
    ['when the service refuses it long before then', 2000],
  ])('is refreshed without a restart %s', async (_, ageMs) => {
    const { proxy } = await shop.openThroughProxy();
    let token = 'first';
    const uri = await startMock(() => ({
      AccessKeyId: 'local',
      AccessKeySecret: 'local',
      SecurityToken: token,
      Expiration: new Date(Date.now() + 20 * MINUTE_MS).toISOString().replace(/\.\d+/, ''),
    }));
    vi.stubEnv('TABLESTORE_ENDPOINT', proxy.endpoint);
    requireToken(proxy, token);
    const gateway = await shop.open(configFor(uri), { client: undefined });
    expect((await gateway.query(COUNT)).errors).toBeUndefined();

    token = 'second';
    requireToken(proxy, token);
    later(ageMs);
    expect((await gateway.query(COUNT)).data).toEqual({ users: { totalCount: 5 } });
  });

  it.each([
    [{ AccessKeyId: 'id', AccessKeySecret: 'hush-hush' }, 'an answer that it cannot use'],
    [{ Code: 'NoPermission', AccessKeySecret: 'hush-hush' }, 'NoPermission'],
    [503, 'HTTP 503'],
  ])('stops start-up on the answer %j, without quoting it', async (answer, reason) => {
    vi.stubEnv('TABLESTORE_ENDPOINT', shop.local.endpoint);
    const config = configFor(await startMock(() => answer));
    expect(await shop.open(config, { client: undefined }).catch(explainFailure)).toBe(
      `No credentials could be fetched (@alicloud/credentials met ${reason}). Check "credentials" in the config.`,
    );
  });
});
