import type { Operation } from '../../protocol/messages.js';
import type { Credentials, CredentialsProvider } from './credentials.js';
import type { TablestoreError } from './errors.js';

export interface ClientOptions {
  /** Such as `https://my-instance.cn-hangzhou.ots.aliyuncs.com`. */
  endpoint: string;
  instanceName: string;
  credentials: Credentials | CredentialsProvider;
  /** Such as `cn-hangzhou`. Turns on V4 signatures; V2 otherwise. */
  region?: string;
  /** The time for one call with its retries. Default 30,000. */
  timeoutMs?: number;
  /** The silence after which a read is sent again, beside the try that is still open. Default 10,000. */
  silenceMs?: number;
  /** Tries per call, the first included. Default: as many as fit before the deadline. */
  maxAttempts?: number;
  /** The most sockets for calls. Reads sent again after a silence can have as many more. Default 256. */
  connections?: number;
  /** Called as each try starts. The function it returns, if any, is called as that try ends. */
  observe?: CallObserver;
}

export type CallObserver = (attempt: Attempt) => ((outcome: AttemptOutcome) => void) | undefined;

export interface Attempt {
  operation: Operation;
  /** The table or index, or the first one of a batch. */
  table: string | undefined;
  /** From 1; higher numbers are retries. */
  number: number;
}

export interface AttemptOutcome {
  requestId: string | undefined;
  /** Read and write units together. */
  capacityUnits: number;
  /** A TablestoreError, or the reason of an aborted signal. */
  error: TablestoreError | Error | undefined;
}

/** The part of AbortSignal that calls use. A real one costs microseconds to make, so hot paths bring their own. */
export interface CancelSignal {
  readonly aborted: boolean;
  readonly reason: unknown;
  addEventListener(type: 'abort', listener: () => void): void;
  removeEventListener(type: 'abort', listener: () => void): void;
}

export interface Cost {
  capacityUnits: number;
  /** In a `meter` that has it, the write units among them. */
  writeCapacityUnits?: number;
  /** In a `meter`, every try that was sent. In the result of a read, only those that succeeded. */
  calls: number;
}

export interface CallOptions {
  /** Ends the call. A read then rejects with the signal's reason, and a write with the code `Cancelled`. */
  signal?: CancelSignal;
  /** When to give up, in epoch milliseconds. Default: the client's `timeoutMs` from now. */
  deadline?: number;
  /** Gains a call as each try is written to a socket, and the capacity units of each answer as it is read. */
  meter?: Cost;
  /** Told the size of each answer, or of each part of it, which is not read on until the promise resolves. */
  admit?: (bytes: number) => Promise<void> | undefined;
}

/** For a read or a write of rows. */
export interface RowCallOptions extends CallOptions {
  /** Makes the call part of a local transaction. It spells out the partition key value, so keep it private. */
  transactionId?: string;
}

/** A setting is missing or malformed. The message names it and the way out. */
export class SettingsError extends Error {
  override readonly name: string = 'SettingsError';
}

/** The options that the TABLESTORE_* variables give. With `credentials`, the AccessKey variables are not read. */
export function optionsFromEnvironment(
  environment: Readonly<Record<string, string | undefined>> = process.env,
  credentials?: Credentials | CredentialsProvider,
): ClientOptions {
  const optional = (name: string): string | undefined => environment[name]?.trim() || undefined;
  const required = (name: string, what: string): string => {
    const value = optional(name);
    if (value === undefined) throw new SettingsError(`${name} is not set. Set it to ${what}.`);
    return value;
  };
  // An id, its secret and its token only work together, so all three come from one family of names.
  const hasOwnKey = optional('TABLESTORE_ACCESS_KEY_ID') ?? optional('TABLESTORE_ACCESS_KEY_SECRET');
  const [prefix, tokenName] =
    !hasOwnKey && optional('ALIBABA_CLOUD_ACCESS_KEY_ID')
      ? ['ALIBABA_CLOUD', 'ALIBABA_CLOUD_SECURITY_TOKEN']
      : ['TABLESTORE', 'TABLESTORE_SESSION_TOKEN'];
  return {
    endpoint: required(
      'TABLESTORE_ENDPOINT',
      `the instance's endpoint, such as https://NAME.REGION.ots.aliyuncs.com, or to the one that "tablestore-graphql local" prints`,
    ),
    instanceName: required('TABLESTORE_INSTANCE_NAME', "the instance's name"),
    region: optional('TABLESTORE_REGION'),
    credentials: credentials ?? {
      accessKeyId: required(`${prefix}_ACCESS_KEY_ID`, 'an AccessKey id that may use the instance'),
      accessKeySecret: required(`${prefix}_ACCESS_KEY_SECRET`, "that AccessKey's secret"),
      sessionToken: optional(tokenName),
    },
  };
}

export function originOfEndpoint(endpoint: string): string {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url.origin;
  throw new SettingsError(
    `The endpoint ${JSON.stringify(endpoint)} is not an http or https URL. Write it as https://NAME.REGION.ots.aliyuncs.com.`,
  );
}
