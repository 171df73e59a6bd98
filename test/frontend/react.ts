import { Window } from 'happy-dom';
import { createRoot } from 'react-dom/client';
import { onTestFinished } from 'vitest';

// Only what React needs. Vitest's DOM environment would also replace the fetch and streams that the gateway uses.
const window = new Window();
Object.assign(globalThis, { window, document: window.document });

/** Renders until the test ends, and gives the container. */
export function render(element) {
  const container = document.body.appendChild(document.createElement('div'));
  const root = createRoot(container);
  root.render(element);
  onTestFinished(() => root.unmount());
  return container;
}
