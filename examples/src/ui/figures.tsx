import type { ReactNode } from 'react';

/** A row of large numbers, by their labels. */
export function Figures({ figures }: { figures: Record<string, string | number> }): ReactNode {
  return (
    <dl className="figures">
      {Object.entries(figures).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
