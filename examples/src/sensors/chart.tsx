import { type PointerEvent, type ReactNode, useState } from 'react';
import { Figures } from '../ui/figures.js';
import { formatClock, formatDay, formatMoment, SHOP_OFFSET } from '../ui/format.js';

interface Point {
  time: number;
  value: number;
}

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const SOME_MIDNIGHT = Date.parse(`2025-01-01T00:00:00${SHOP_OFFSET}`);
const TIME_STEPS = [1, 3, 6, 12, 24].map((hours) => hours * HOUR_MS);
const VALUE_STEPS = [0.2, 0.5, 1, 2, 5, 10, 20];
const MAX_TICKS = 8;

/** Evenly spaced round values, from the last at or below `low` to the first above `high`. */
function ticksAround(low: number, high: number, steps: number[], origin = 0): number[] {
  const step = steps.find((size) => (high - low) / size <= MAX_TICKS) ?? (high - low) / MAX_TICKS;
  const [first, last] = [low, high].map((value) => Math.floor((value - origin) / step)) as [number, number];
  return Array.from({ length: last - first + 2 }, (_, at) => origin + (first + at) * step);
}

/** `points` are in order of time, and there is at least one. Positions are percentages, so the chart fits any box. */
export function Chart({ points, unit }: { points: Point[]; unit: string }): ReactNode {
  const [pointed, setPointed] = useState<number>();
  const [first, last] = [points[0], points.at(-1)] as [Point, Point];
  const values = points.map(({ value }) => value);
  const [lowest, highest] = [Math.min(...values), Math.max(...values)];
  const levels = ticksAround(lowest, highest, VALUE_STEPS);
  const [bottom, top] = [levels[0], levels.at(-1)] as [number, number];
  const times = ticksAround(first.time, last.time, TIME_STEPS, SOME_MIDNIGHT).slice(1, -1);

  const x = (time: number): number => (100 * (time - first.time)) / (last.time - first.time || 1);
  const y = (value: number): number => (100 * (top - value)) / (top - bottom);
  const line = points.map(({ time, value }) => `${x(time)},${y(value)}`).join(' ');
  const distance = ({ time }: Point): number => Math.abs(x(time) - (pointed ?? 100));
  const shown = points.reduce((nearest, point) => (distance(point) < distance(nearest) ? point : nearest));
  const withUnit = (value: number): string => `${value.toFixed(1)} ${unit}`;

  function point({ currentTarget, clientX }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed((100 * (clientX - left)) / width);
  }

  return (
    <figure className="chart">
      <Figures
        figures={{
          [formatMoment(shown.time)]: withUnit(shown.value),
          Lowest: withUnit(lowest),
          Highest: withUnit(highest),
          Versions: points.length,
        }}
      />
      <div className="plot" onPointerMove={point} onPointerLeave={() => setPointed(undefined)}>
        {levels.map((level) => (
          <span key={level} className="level" style={{ top: `${y(level)}%` }}>
            {Number(level.toFixed(1))}
          </span>
        ))}
        {times.map((time) => (
          <span key={time} className="time" style={{ left: `${x(time)}%` }}>
            {(time - SOME_MIDNIGHT) % DAY_MS === 0 ? formatDay(time) : formatClock(time)}
          </span>
        ))}
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="The versions over time">
          <polygon points={`0,100 ${line} ${x(last.time)},100`} />
          <polyline points={line} />
        </svg>
        <span className="dot" style={{ left: `${x(shown.time)}%`, top: `${y(shown.value)}%` }} />
      </div>
    </figure>
  );
}
