import type { CSSProperties, ReactNode } from 'react';

export function Avatar({ name }: { name: string }): ReactNode {
  const hue = [...name].reduce((sum, character) => (sum * 31 + character.charCodeAt(0)) % 360, 0);
  return (
    <span className="avatar" style={{ '--hue': hue } as CSSProperties} aria-hidden>
      {name.split(' ').map((word) => word[0])}
    </span>
  );
}
