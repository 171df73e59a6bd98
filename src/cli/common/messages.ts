import { TablestoreError } from '../../client/transport/errors.js';

const CHECK_ENDPOINT =
  'Check TABLESTORE_ENDPOINT against the Tablestore console, or that your local Tablestore is running.';
const UNSENDABLE =
  'A setting has a character that an HTTP header cannot hold. Check TABLESTORE_INSTANCE_NAME, ' +
  'TABLESTORE_ACCESS_KEY_ID, TABLESTORE_SESSION_TOKEN and TABLESTORE_REGION for curly quotes and the like.';

const NETWORK_CAUSES: readonly [RegExp, string][] = [
  [/^(ENOTFOUND|EAI_AGAIN)$/, 'its host name is not known'],
  [/^ECONNREFUSED$/, 'nothing is listening there'],
  [/CERT|^UNABLE_TO_/, 'its certificate is not trusted'],
  [/^ERR_SSL|^EPROTO$/, 'it does not speak https'],
];

const AUTH_ADVICE: readonly [RegExp, string][] = [
  [/signature/i, 'Check TABLESTORE_ACCESS_KEY_SECRET, and TABLESTORE_REGION if it is set.'],
  [/AccessKey/i, 'Check TABLESTORE_ACCESS_KEY_ID.'],
  [/instance is not found/i, 'Check TABLESTORE_INSTANCE_NAME, and that TABLESTORE_ENDPOINT is in its region.'],
  [/system time/i, "Set this machine's clock: it may be 15 minutes off at most."],
  [/token/i, 'Check TABLESTORE_SESSION_TOKEN, which may have expired.'],
  [/./, "Check the AccessKey's RAM policy, and that the instance allows access from this network."],
];

/** Turns any error into one line that gives the cause and says what to do. */
export function explainFailure(error: unknown): string {
  const text =
    error instanceof TablestoreError ? explainCall(error) : error instanceof Error ? error.message : String(error);
  return text.replace(/\s*\n\s*/g, ' ').replace(/\p{Cc}/gu, ' ');
}

function explainCall(error: TablestoreError): string {
  const { code, message, operation, requestId, systemCode = 'unknown' } = error;
  switch (code) {
    case 'NetworkError': {
      if (systemCode === 'UND_ERR_INVALID_ARG') return UNSENDABLE;
      const cause = NETWORK_CAUSES.find(([pattern]) => pattern.test(systemCode))?.[1] ?? 'the connection failed';
      return `Cannot reach the Tablestore endpoint: ${cause} (${systemCode}). ${CHECK_ENDPOINT}`;
    }
    case 'Timeout':
      return `The Tablestore endpoint did not answer in time. A VPC endpoint works only inside its VPC. ${CHECK_ENDPOINT}`;
    case 'HttpError':
    case 'InvalidResponse':
      return `${message} ${CHECK_ENDPOINT}`;
    case 'CredentialsError':
      return `No credentials could be fetched (${(error.cause as Error).message}). Check "credentials" in the config.`;
  }
  const authAdvice = code === 'OTSAuthFailed' ? AUTH_ADVICE.find(([pattern]) => pattern.test(message))?.[1] : undefined;
  const reference = requestId === undefined ? code : `${code}, request ${requestId}`;
  const advice = authAdvice ?? (error.transient ? 'Try again in a moment.' : '');
  return `Tablestore refused ${operation}: ${message} (${reference}). ${advice}`.trim();
}

/** Formats a count with its noun, such as "1,200 rows". */
export const countOf = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
