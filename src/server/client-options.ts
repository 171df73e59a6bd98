import type { CredentialsSettings, Settings } from '../catalog/settings.js';
import type { Credentials, CredentialsProvider } from '../client/credentials.js';
import { type ClientOptions, optionsFromEnvironment, SettingsError } from '../client/options.js';

/** The instance that the environment names, with the config's `credentials` in place of an AccessKey if it has any. */
export async function clientOptionsOf({ credentials }: Settings): Promise<ClientOptions> {
  return optionsFromEnvironment(process.env, credentials && (await cloudCredentials(credentials)));
}

// Only ever an explicit type: the library's default chain would probe a metadata address.
async function cloudCredentials(settings: CredentialsSettings): Promise<CredentialsProvider> {
  const { default: library } = await import('@alicloud/credentials');
  // Assuming a role starts from the AccessKey in the environment.
  const base = settings.type === 'ram_role_arn' ? optionsFromEnvironment().credentials : {};
  const { sessionToken, ...accessKey } = base as Partial<Credentials>;
  let credential: InstanceType<typeof library.default>;
  try {
    credential = new library.default(new library.Config({ ...settings, ...accessKey, securityToken: sessionToken }));
  } catch (error) {
    throw new SettingsError(`"credentials" in the config is incomplete: ${(error as Error).message}`);
  }
  return async () => {
    const { accessKeyId = '', accessKeySecret = '', securityToken } = await credential.getCredential();
    return { accessKeyId, accessKeySecret, sessionToken: securityToken };
  };
}
