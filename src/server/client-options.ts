import type { Credentials, CredentialsProvider } from '../client/transport/credentials.js';
import { type ClientOptions, optionsFromEnvironment, SettingsError } from '../client/transport/options.js';
import type { CredentialsSettings, Settings } from '../config/settings.js';

/** Reads the client's options from the environment. The config's `credentials`, if set, replace the AccessKey. */
export async function clientOptionsOf({ credentials }: Settings): Promise<ClientOptions> {
  return optionsFromEnvironment(process.env, credentials && (await cloudCredentials(credentials)));
}

// The credential type is always explicit, because the library's default chain would probe a metadata address.
async function cloudCredentials(settings: CredentialsSettings): Promise<CredentialsProvider> {
  const { default: exported, Config } = await import('@alicloud/credentials');
  // The package is CommonJS with a default export, which Node and bundlers import in different shapes.
  const Credential = exported.default ?? exported;
  // Assuming a role starts from the AccessKey in the environment.
  const base = settings.type === 'ram_role_arn' ? optionsFromEnvironment().credentials : {};
  const { sessionToken, ...accessKey } = base as Partial<Credentials>;
  const open = (): InstanceType<typeof Credential> =>
    new Credential(new Config({ ...settings, ...accessKey, securityToken: sessionToken }));
  let credential: ReturnType<typeof open>;
  try {
    credential = open();
  } catch (error) {
    throw new SettingsError(`"credentials" in the config is incomplete: ${(error as Error).message}`);
  }
  return async ({ refused }) => {
    // The library keeps credentials until they are about to expire, and only a new instance starts without any.
    const source = refused ? open() : credential;
    const {
      accessKeyId = '',
      accessKeySecret = '',
      securityToken,
    } = await source.getCredential().catch(rethrowRedacted);
    if (refused) credential = source;
    return { accessKeyId, accessKeySecret, sessionToken: securityToken };
  };
}

// The library's error messages quote the response that it received, which can contain the secret.
function rethrowRedacted({ message, code }: NodeJS.ErrnoException): never {
  const serviceCode = /"Code":\s*"((?!Success)[\w.]{1,64})"/.exec(message)?.[1];
  const status = /httpStatus: (\d{3})/.exec(message)?.[1];
  const reason = /timeout/i.test(message) ? 'a timeout' : 'an answer that it cannot use';
  throw new Error(`@alicloud/credentials met ${code ?? serviceCode ?? (status ? `HTTP ${status}` : reason)}`);
}
