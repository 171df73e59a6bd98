import { type ReactNode, type SubmitEvent, useState } from 'react';
import { useMutation } from 'urql';
import { graphql } from '../generated/index.js';
import { Failure } from '../ui/notices.js';

const SEND_MESSAGE = graphql(`
  mutation SendMessage($input: SendMessageInput!, $idempotencyKey: String, $lists: [String!]) {
    sendMessage(input: $input, idempotencyKey: $idempotencyKey) { places(lists: $lists) node { ...Message } }
  }
`);

/** The key changes only with the text, so pressing again after a lost answer cannot store a second message. */
interface Draft {
  text: string;
  idempotencyKey?: string;
}

export function SendMessage({ roomId }: { roomId: string }): ReactNode {
  const [drafts, setDrafts] = useState<Record<string, Draft>>({});
  const { text = '', idempotencyKey } = drafts[roomId] ?? {};
  const [{ fetching, error, operation }, send] = useMutation(SEND_MESSAGE);
  const canSend = !fetching && text.trim() !== '';

  function edit(change: (typed: string) => string): void {
    const key = crypto.randomUUID();
    setDrafts((all) => ({ ...all, [roomId]: { text: change(all[roomId]?.text ?? ''), idempotencyKey: key } }));
  }

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (!canSend) return;
    const { data } = await send({ input: { roomId, text }, idempotencyKey });
    if (!data?.sendMessage) return;
    // What was typed while it was on its way stays.
    edit((typed) => typed.replace(text, ''));
    document.querySelector('.messages')?.scrollTo(0, 0);
  }

  return (
    <form className="toolbar" onSubmit={submit}>
      {operation?.variables.input.roomId === roomId && <Failure error={error} />}
      <input
        className="wide"
        aria-label="Message"
        placeholder="Write a message"
        value={text}
        maxLength={2000}
        onChange={({ target: { value } }) => edit(() => value)}
      />
      <button type="submit" aria-disabled={!canSend}>
        Send
      </button>
    </form>
  );
}
