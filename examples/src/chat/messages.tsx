import { type ReactNode, useState } from 'react';
import { useQuery } from 'urql';
import type { MessageFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { Avatar } from '../ui/avatar.js';
import { formatClock, formatDay } from '../ui/format.js';
import { LoadMore } from '../ui/load-more.js';
import { Failure, Loading, Notice } from '../ui/notices.js';
import { useKept } from '../ui/use-kept.js';

const MESSAGES = graphql(`
  query Messages($roomId: String!, $before: String) {
    roomsByKey(roomId: $roomId) {
      id
      messages(last: 30, before: $before) {
        nodes { ...Message }
        pageInfo { hasPreviousPage startCursor }
      }
    }
  }
`);

graphql(`
  fragment Message on MessagesRow {
    id messageId sentAt text
    author { id name }
  }
`);

export function Messages({ roomId }: { roomId: string }): ReactNode {
  const [before, setBefore] = useState<string>();
  const [{ data, fetching, error }, retry] = useQuery({ query: MESSAGES, variables: { roomId, before } });
  const messages = useKept(data?.roomsByKey?.messages);

  function beginning(): ReactNode {
    if (fetching) return <Loading />;
    if (error) return <Failure error={error} onRetry={retry} />;
    const cursor = messages?.pageInfo.hasPreviousPage && messages.pageInfo.startCursor;
    if (cursor) return <LoadMore cursor={cursor} onLoad={setBefore} />;
    return <Notice>{messages?.nodes.length ? 'This is where the room begins.' : 'No messages yet.'}</Notice>;
  }

  return (
    <div className="scroller messages">
      <ol>
        {messages?.nodes.map((message, at, all) => (
          <Message key={message.id} message={message} previous={all[at - 1]} />
        ))}
      </ol>
      {beginning()}
    </div>
  );
}

const dayOf = (message?: MessageFragment): string | undefined =>
  message?.sentAt ? formatDay(message.sentAt) : undefined;

function Message({ message, previous }: { message: MessageFragment; previous?: MessageFragment }): ReactNode {
  const name = message.author?.name ?? 'Unknown';
  return (
    <li>
      {dayOf(message) !== dayOf(previous) && <h2>{dayOf(message)}</h2>}
      <article id={message.messageId}>
        <Avatar name={name} />
        <div>
          <b>{name}</b> {message.sentAt && <time dateTime={message.sentAt}>{formatClock(message.sentAt)}</time>}
          <p>{message.text}</p>
        </div>
      </article>
    </li>
  );
}
