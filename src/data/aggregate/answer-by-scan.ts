import { budgetExhausted, GatewayError } from '../../errors.js';
import type { RangeReader } from '../access/range-reader.js';
import type { Page } from '../range/page.js';
import { Tally } from './aggregator.js';
import { type Answers, columnsOf, type Group, type Questions, type Summary } from './request.js';

/** Answers all the questions from one scan. If they only count, the rows of `page` are not read again. */
export async function answerByScan(range: RangeReader, questions: Questions, page?: Page): Promise<Answers> {
  const summaries = new Map<Summary, Group[] | GatewayError>();
  const tallies: Tally[] = [];
  for (const summary of questions.summaries) {
    try {
      range.requireColumns(columnsOf(summary));
      tallies.push(new Tally(summary));
    } catch (error) {
      // A column that the caller may not read fails only the summaries that use it.
      if (!(error instanceof GatewayError)) throw error;
      summaries.set(summary, error);
    }
  }
  const remainder = tallies.length === 0 ? page?.remainder : undefined;
  let count = page && remainder !== undefined ? page.rows.length : 0;

  const isComplete =
    remainder === null ||
    (await range.fold({
      columns: new Set(tallies.flatMap(({ summary }) => columnsOf(summary))),
      bounds: remainder,
      visitors: [() => count++, ...tallies.map((tally) => tally.add.bind(tally))],
      wanted: () => (tallies.some((tally) => !tally.hasTooManyGroups) ? Infinity : questions.countUpTo - count),
    }));

  for (const tally of tallies) {
    const isKnown = isComplete || tally.hasTooManyGroups;
    const field = tally.summary.by ? 'groups' : 'aggregate';
    summaries.set(tally.summary, isKnown ? tally.result() : budgetExhausted(`"${field}" had read every row`));
  }
  return { count, isCountExact: isComplete, summaries };
}
