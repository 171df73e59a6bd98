import { describe, expect, it } from 'vitest';
import { optionsFromEnvironment, originOfEndpoint, SettingsError } from '../../src/client/transport/options.js';

const instance = { TABLESTORE_ENDPOINT: 'https://tablestore.example', TABLESTORE_INSTANCE_NAME: 'shop' };
const ownKey = { TABLESTORE_ACCESS_KEY_ID: 'id', TABLESTORE_ACCESS_KEY_SECRET: 'secret' };
const functionComputeKey = {
  ALIBABA_CLOUD_ACCESS_KEY_ID: 'fc-id',
  ALIBABA_CLOUD_ACCESS_KEY_SECRET: 'fc-secret',
  ALIBABA_CLOUD_SECURITY_TOKEN: 'fc-token',
};

describe('optionsFromEnvironment', () => {
  it('reads every variable, without the spaces around it', () => {
    const extras = { TABLESTORE_REGION: ' cn-hangzhou', TABLESTORE_SESSION_TOKEN: 'token\r\n' };
    expect(optionsFromEnvironment({ ...instance, ...ownKey, ...extras })).toEqual({
      endpoint: 'https://tablestore.example',
      instanceName: 'shop',
      region: 'cn-hangzhou',
      credentials: { accessKeyId: 'id', accessKeySecret: 'secret', sessionToken: 'token' },
    });
  });

  it("uses Function Compute's names when the Tablestore ones are unset or empty", () => {
    expect(
      optionsFromEnvironment({ ...instance, ...functionComputeKey, TABLESTORE_ACCESS_KEY_ID: '' }).credentials,
    ).toEqual({
      accessKeyId: 'fc-id',
      accessKeySecret: 'fc-secret',
      sessionToken: 'fc-token',
    });
  });

  it('never mixes the two families of names', () => {
    const { credentials } = optionsFromEnvironment({ ...instance, ...ownKey, ...functionComputeKey });
    expect(credentials).toEqual({ accessKeyId: 'id', accessKeySecret: 'secret' });
    expect(() =>
      optionsFromEnvironment({ ...instance, ...functionComputeKey, TABLESTORE_ACCESS_KEY_ID: 'id' }),
    ).toThrow('TABLESTORE_ACCESS_KEY_SECRET is not set');
  });

  it('needs no AccessKey when it is given credentials', () => {
    const provider = () => ({ accessKeyId: 'a', accessKeySecret: 'b' });
    expect(optionsFromEnvironment(instance, provider).credentials).toBe(provider);
  });

  it.each(Object.keys({ ...instance, ...ownKey }))('names %s when it is blank', (name) => {
    const read = () => optionsFromEnvironment({ ...instance, ...ownKey, [name]: ' ' });
    expect(read).toThrow(SettingsError);
    expect(read).toThrow(`${name} is not set. Set it to `);
  });
});

describe('the endpoint', () => {
  it.each(['https://tablestore.example/', 'HTTPS://Tablestore.Example:443'])('may be written %s', (endpoint) => {
    expect(originOfEndpoint(endpoint)).toBe('https://tablestore.example');
  });

  it.each(['tablestore.example', 'localhost:8800', 'ftp://tablestore.example', ''])('may not be %j', (endpoint) => {
    expect(() => originOfEndpoint(endpoint)).toThrow('is not an http or https URL');
  });
});
