import pino from 'pino';
import { TablestoreError } from '../../client/transport/errors.js';

/** The part of a pino logger that the gateway uses. */
export interface Logger {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

/** One JSON object a line, or readable lines if `readable`. `fd` is 1 for standard output and 2 for standard error. */
export async function createLogger(fd: 1 | 2, readable: boolean): Promise<Logger> {
  const options: pino.LoggerOptions = {
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  };
  if (!readable) return pino(options, pino.destination({ fd, sync: true }));
  const { default: pretty } = await import('pino-pretty');
  const colorize = (fd === 1 ? process.stdout : process.stderr).isTTY === true;
  // The start-up lines spell these out in their message already.
  const ignore = 'url,tables';
  return pino(
    options,
    pretty({ destination: fd, sync: true, colorize, singleLine: true, ignore, translateTime: 'SYS:HH:MM:ss' }),
  );
}

const OWN_CODES = /^(NetworkError|Timeout|InvalidResponse|HttpError|CredentialsError)$/;
// Tablestore's messages start with plain words, and may then quote the request, including a token or a key. This
// matches only the opening words, up to the first quote, colon, bracket, full stop or word with other characters.
const OPENING_WORDS = /^(?:(?:x-ots-[a-z\d]+|MD5|[A-Za-z][A-Za-z_/]{0,23}(?:'t)?)(?:,? |(?=[.:;]|$))){1,30}/;

/** Logs the failed calls behind one request's errors, once for each error code. */
export function logFailures(logger: Logger, causes: readonly Error[]): void {
  const fieldsByCode = new Map(
    causes
      .toReversed()
      .map(describeFailure)
      .map((fields) => [fields.code, fields]),
  );
  for (const fields of fieldsByCode.values()) logger.error(fields, 'A Tablestore call failed');
}

/** Logs only the stack, because an error's properties can hold secrets, such as the headers of an HTTP request. */
export function logException(logger: Logger, error: unknown, message: string): void {
  logger.error({ stack: typeof error === 'string' ? error : (error as Error | undefined)?.stack }, message);
}

/** Log fields that hold no secret, token or cell value. */
function describeFailure(error: Error): { code: string; [field: string]: unknown } {
  if (!(error instanceof TablestoreError)) return { code: error.name, detail: error.message };
  const { code, operation, status, requestId } = error;
  const detail = OWN_CODES.test(code) ? error.message : OPENING_WORDS.exec(error.message)?.[0].trim();
  return { code, operation, status, requestId, detail };
}
