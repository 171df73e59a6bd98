import { readFile } from 'node:fs/promises';
import type { Plugin } from 'graphql-yoga';
import type { DeriveFunctions } from '../catalog/template.js';
import type { Config } from '../config/config.js';
import { isPlainObject } from '../config/parts.js';
import { closest, quote } from '../config/wording.js';
import type { Authorize } from '../data/authorize.js';
import type { AnyTables, TableTypes } from '../graph/code/api.js';
import type { GatewayContext } from '../graph/run/execution.js';
import type { Extend, ExtendTools } from '../graph/schema/extension.js';
import type { Authenticate } from './http/callers.js';

/** The application's own code: the exports of the config's `module`, which are also options of `createGateway`. */
export interface GatewayModule<Tables extends TableTypes = AnyTables> {
  /** Adds types and fields to the schema before it is built. */
  extend?: Extend<Tables>;
  /** Yoga plugins. As in Yoga, the type takes any object, because a plugin may be typed for another context. */
  plugins?: readonly (Plugin<GatewayContext> | object)[];
  /** Access rules in code, by table. They can only narrow what the config allows. */
  authorize?: Authorize;
  /** Finds the caller's claims, as in a cookie or a session. It needs `auth: custom`. */
  authenticate?: Authenticate;
  /** Pure functions for the templates of `derive`. */
  functions?: DeriveFunctions;
}

export interface ModuleOptions<Tables extends TableTypes = AnyTables> extends GatewayModule<Tables> {
  /** The config's module, already imported, so that a bundler sees it. Its file is then not read. */
  module?: object;
}

const EXPORTS: Record<keyof GatewayModule, string> = {
  extend: 'a function',
  plugins: 'a list',
  authorize: 'an object with a function for each table',
  authenticate: 'a function',
  functions: 'an object of functions',
};

/** Merges the config's module with `options`. With `reloads`, the module's file is read again on each call. */
export async function loadModule(config: Config, options: ModuleOptions, reloads = false): Promise<GatewayModule> {
  const { module: path } = config.settings;
  const error = (problem: string): Error => config.errorAt(['module'], problem);
  const read = (file: string): Promise<object> =>
    importModule(file, reloads).catch((cause: NodeJS.ErrnoException) => {
      throw error(cause.path === file ? `There is no file ${file}.` : `It could not be loaded. ${cause.message}`);
    });
  const imported = options.module ?? (path && (await read(path)));
  if (!imported) return options;
  // A path or a promise has no exports, so it would be mistaken for a module without `authorize`.
  if (typeof imported !== 'object' || imported instanceof Promise)
    throw error('Give createGateway what "import * as" gives, not a path or a promise.');
  const { default: whole, ...named } = imported as Record<string, unknown>;
  const exported: Record<string, unknown> = { ...(whole as object), ...named };
  // A default export that is a function or a promise would be mistaken in the same way.
  if (whole !== undefined && !isPlainObject(whole) && !Object.keys(EXPORTS).some((name) => name in named))
    throw error('Its default export must be a plain object, such as { authorize, extend }.');

  for (const [name, value] of Object.entries(exported)) {
    const meant = closest(name, Object.keys(EXPORTS)) as keyof GatewayModule | undefined;
    if (meant === undefined) continue;
    // Ignoring a misspelt `authorize` would leave its tables unprotected.
    if (!(meant in exported)) throw error(`It exports ${quote(name)}. Did you mean ${quote(meant)}?`);
    const kind = Array.isArray(value) ? 'a list' : typeof value === 'object' ? 'an object' : `a ${typeof value}`;
    if (name === meant && !EXPORTS[meant].startsWith(kind))
      throw error(`Its ${quote(name)} must be ${EXPORTS[meant]}.`);
  }
  const own: GatewayModule = exported;
  const twice = (['authorize', 'authenticate'] as const).find((name) => own[name] && options[name]);
  if (twice) throw error(`It exports ${quote(twice)}, which is also given to createGateway. Keep one of them.`);
  return {
    extend(tools: ExtendTools) {
      own.extend?.(tools);
      options.extend?.(tools);
    },
    plugins: [...(own.plugins ?? []), ...(options.plugins ?? [])],
    authorize: own.authorize ?? options.authorize,
    authenticate: own.authenticate ?? options.authenticate,
    functions: { ...own.functions, ...options.functions },
  };
}

async function importModule(filename: string, reloads: boolean): Promise<object> {
  const source = await readFile(filename, 'utf8');
  const { createJiti } = await import('jiti');
  const jiti = createJiti(filename, { moduleCache: !reloads, interopDefault: false });
  // Node never loads an ES module twice, so a module that must be reloaded is transpiled even if it is JavaScript.
  const options = { filename, async: true, forceTranspile: reloads || undefined };
  return (await jiti.evalModule(source, options)) as object;
}
