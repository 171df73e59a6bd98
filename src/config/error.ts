import { quote } from './wording.js';

/** The keys and list positions that lead to a value of the config. */
export type ConfigPath = readonly PropertyKey[];

/** The config is invalid, or does not match the instance. The message says where the problem is and how to fix it. */
export class ConfigError extends Error {
  override readonly name: string = 'ConfigError';

  constructor(
    problem: string,
    /** The path as the user wrote it. Undefined for a config that was given as an object. */
    readonly file?: string,
    /** The first line is 1. */
    readonly line?: number,
  ) {
    super(file === undefined ? problem : `${file}${line === undefined ? '' : `:${line}`}: ${problem}`);
  }
}

/** Makes the error for a problem with the value at `path`, with the file and line if the config came from a file. */
export type ErrorAt = (path: ConfigPath, problem: string) => ConfigError;

export function problemAt(path: ConfigPath, problem: string): string {
  const steps = path.map((step) => {
    if (typeof step !== 'string') return `[${String(step)}]`;
    return `.${/^[\p{L}\p{N}_$-]+$/u.test(step) ? step : quote(step)}`;
  });
  return `${steps.join('').slice(1) || 'config'}: ${problem}`;
}
