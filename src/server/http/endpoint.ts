import type { GraphQLParams } from 'graphql-yoga';
import type { Operation } from '../../graph/plan/operation.js';
import type { Session } from '../../graph/run/execution.js';
import type { HttpSession, WaitUntil } from './operations.js';
import { contextOf, runOperation } from './operations.js';
import type { HttpAnswer } from './reply.js';
import { jsonMediaTypeFor, paramsOfJsonPost } from './request.js';
import type { RouteParts, YogaRoute } from './yoga-route.js';

/**
 * GraphQL over HTTP. Yoga's hooks cost a third of a small page, so with no plugins to call, a JSON POST of a valid query
 * or mutation goes straight to `runOperation`. Every other request goes through Yoga.
 */
export class Endpoint {
  private loading: Promise<YogaRoute> | undefined;
  private loaded: YogaRoute | undefined;

  constructor(private readonly parts: RouteParts) {}

  /** Loading Yoga would be a sixth of a cold start, so it waits for the first request that needs it. */
  yoga(): Promise<YogaRoute> {
    this.loading ??= import('./yoga-route.js').then(({ YogaRoute }) => {
      this.loaded = new YogaRoute(this.parts);
      return this.loaded;
    });
    return this.loading;
  }

  /** Yoga's Request is faster to construct than Node's. Yoga is always loaded before any code needs a Request. */
  get Request(): typeof Request {
    return (this.loaded as YogaRoute).Request;
  }

  private readonly waitUntil: WaitUntil = (work) => (this.loaded as YogaRoute).waitUntil(work);

  async answer(session: HttpSession, body: string | undefined): Promise<HttpAnswer> {
    const { documents, persistedQueries, plugins } = this.parts;
    const { request, size } = session;
    const mediaType = jsonMediaTypeFor(request.header('accept'));
    // If any of these steps fails, the request goes to Yoga, which parses it again and reports the error.
    const params =
      mediaType &&
      plugins.length === 0 &&
      orUndefined(() => paramsOfJsonPost(request, body, persistedQueries.parameterNames));
    const query = params && orUndefined(() => persistedQueries.queryOf(params));
    const turn = typeof query === 'string' && size.work.pause(documents.stepsToRead(query));
    if (turn) await turn;
    const operation =
      params && typeof query === 'string' && orUndefined(() => this.operationOf(query, params, session));
    if (!operation || operation.kind === 'subscription') return (await this.yoga()).answer(session, body);

    const context = contextOf(session, this.waitUntil, params);
    const result = await runOperation({ operation, variables: params.variables ?? {}, context, session });
    if (result.errors) return (await this.yoga()).answerWithErrors(result, mediaType);
    return { status: 200, headers: { 'content-type': `${mediaType}; charset=utf-8` }, body: JSON.stringify(result) };
  }

  async close(): Promise<void> {
    await (await this.loading)?.close();
  }

  private operationOf(query: string, { operationName }: GraphQLParams, { seesSchema }: Session): Operation | undefined {
    const { documents } = this.parts;
    const document = documents.parse(query);
    return documents.validate(document, seesSchema).length > 0
      ? undefined
      : documents.operationOf(document, operationName);
  }
}

function orUndefined<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
