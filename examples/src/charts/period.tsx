import type { ReactNode } from 'react';
import { setParams, useParam } from '../ui/address.js';
import { Choice } from '../ui/choice.js';
import { SHOP_OFFSET } from '../ui/format.js';

/** By the shop's clocks, as a datetime-local field has them. An empty one leaves that end open. */
type Bounds = { start: string; end: string };

const LABELS = { start: 'From', end: 'Until' };
const timeOf = (local: string): string | undefined => (local ? `${local}:00${SHOP_OFFSET}` : undefined);

/** The period that the URL names, or else the first of `presets`, and the controls that change it. */
export function usePeriod(presets: Record<string, Bounds>): { start?: string; end?: string; controls: ReactNode } {
  const [usual] = Object.values(presets);
  const [start] = useParam('start', usual?.start);
  const [end] = useParam('end', usual?.end);
  const names = Object.keys(presets);
  const controls = (
    <div className="toolbar">
      <Choice
        label="Period"
        options={Object.fromEntries(names.map((name) => [name, name]))}
        value={names.find((name) => presets[name]?.start === start && presets[name].end === end)}
        onChange={(name) => setParams(presets[name] as Bounds)}
      />
      {(['start', 'end'] as const).map((bound) => (
        <label key={bound}>
          <small>
            {LABELS[bound]} (UTC{SHOP_OFFSET})
          </small>
          <input
            type="datetime-local"
            value={{ start, end }[bound]}
            onChange={(event) => setParams({ [bound]: event.target.value }, { isInPlace: true })}
          />
        </label>
      ))}
    </div>
  );
  return { start: timeOf(start), end: timeOf(end), controls };
}
