import type { Plugin } from 'graphql-yoga';
import { badInput, limitExceeded } from '../../errors.js';
import { SESSION } from '../../graph/run/execution.js';
import type { HttpSession } from './operations.js';
import { sessionOf } from './operations.js';
import { refusal } from './reply.js';

/**
 * Orders the operations of a JSON array, which Yoga alone would start all at once. Queries that follow each other run
 * together. A mutation runs alone, after all the operations before it. They all share the request's work and limits.
 */
export function batchPlugin(): Plugin {
  const batches = new WeakMap<HttpSession, { nextMayStart?: Promise<void>; allEnded?: Promise<unknown> }>();
  return {
    onRequestParse: ({ serverContext }) => ({
      onRequestParseDone({ requestParserResult: operations }) {
        if (!Array.isArray(operations)) return;
        const session = sessionOf(serverContext);
        const { length } = operations;
        const { batch } = session.viewer.backend.limits;
        if (length === 0) throw refusal(badInput('A batch needs at least one operation.'), { status: 400 });
        if (length > batch) throw refusal(limitExceeded(`A batch of ${length} operations`, 'batch', batch));
        batches.set(session, {});
      },
    }),
    instrumentation: {
      operation({ context }, answer) {
        const session = sessionOf(context);
        const batch = batches.get(session);
        if (!batch) return answer();
        const { nextMayStart: mayStart, allEnded: earlierEnded } = batch;
        let startNext: () => void;
        batch.nextMayStart = new Promise((resolve) => (startNext = resolve));
        const waitForTurn: HttpSession['waitForTurn'] = (kind) => (kind === 'mutation' ? earlierEnded : startNext());
        Object.assign(context, { [SESSION]: { ...session, waitForTurn } });
        const ended = Promise.resolve(mayStart)
          .then(answer)
          .finally(() => startNext());
        batch.allEnded = Promise.allSettled([earlierEnded, ended]);
        return ended;
      },
    },
  };
}
