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
  /** If a read gets no response for this long, it is sent again while the first attempt stays open. Default 10,000. */
  silenceMs?: number;
  /** Attempts per call, the first included. Default: as many as fit before the deadline. */
  maxAttempts?: number;
  /**
   * The maximum number of sockets. Reads that are sent again after `silenceMs` have a second pool of this size. Default
   * 256.
   */
  connections?: number;
  /** Called as each attempt starts. The function it returns, if any, is called as that attempt ends. */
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
  /** The write units within `capacityUnits`. A `meter` counts them only if it starts with this property. */
  writeCapacityUnits?: number;
  /** A `meter` counts every attempt that was sent. The result of a read counts only the attempts that succeeded. */
  calls: number;
}

export interface CallOptions {
  /** Ends the call. A read then rejects with the signal's reason, and a write with the code `Cancelled`. */
  signal?: CancelSignal;
  /** When to give up, in epoch milliseconds. Default: the client's `timeoutMs` from now. */
  deadline?: number;
  /** The client adds to this object: one call for each attempt that it sends, and the capacity units of each answer. */
  meter?: Cost;
  /**
   * Called with the size of each answer, or of each chunk. If it returns a promise, reading pauses until that resolves.
   */
  admit?: (bytes: number) => Promise<void> | undefined;
}

/** For a read or a write of rows. */
export interface RowCallOptions extends CallOptions {
  /** Makes the call part of a local transaction. It spells out the partition key value, so keep it private. */
  transactionId?: string;
}

/** A setting is missing or malformed. The message names the setting and says how to correct it. */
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
