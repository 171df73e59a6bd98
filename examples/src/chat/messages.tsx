import { type ReactNode, useState } from 'react';
import { useSubscription } from 'urql';
import type { MessageFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { Avatar } from '../ui/avatar.js';
import { formatClock, formatDay } from '../ui/format.js';
import { LoadMore } from '../ui/load-more.js';
import { Failure, Loading, Notice } from '../ui/notices.js';
import { useRead } from '../ui/read.js';
import { useKept } from '../ui/use-kept.js';

export const MESSAGES = graphql(`
  query Messages($roomId: String!, $before: String) {
    messages(key: { roomId: { eq: $roomId } }, last: 30, before: $before) {
      list places
      nodes { ...Message }
      pageInfo { hasPreviousPage startCursor }
    }
  }
`);

// The client's set-up fills in $since, puts each row in its place, and subscribes again after a break.
const CHANGES = graphql(`
  subscription MessageChanges($list: String, $since: String) {
    messagesChanges(list: $list, since: $since) { places node { ...Message } }
  }
`);

graphql(`
  fragment Message on MessagesRow {
    id messageId authorId sentAt text
    author { id name }
  }
`);

export function Messages({ roomId }: { roomId: string }): ReactNode {
  const [before, setBefore] = useState<string>();
  const { data, isLoading } = useRead(MESSAGES, { roomId, before });
  const messages = useKept(data?.messages);
  const [{ error }] = useSubscription({ query: CHANGES, variables: { list: messages?.list } });

  function beginning(): ReactNode {
    if (isLoading) return <Loading />;
    if (!data?.messages) return null;
    const cursor = messages?.pageInfo.hasPreviousPage && messages.pageInfo.startCursor;
    if (cursor) return <LoadMore cursor={cursor} onLoad={setBefore} />;
    return <Notice>{messages?.nodes.length ? 'This is where the room begins.' : 'No messages yet.'}</Notice>;
  }

  return (
    <div className="scroller messages">
      <Failure error={error} />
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
  const name = message.author?.name ?? message.authorId ?? '';
  return (
    <>
      {dayOf(message) !== dayOf(previous) && (
        <li className="day">
          <h2>{dayOf(message)}</h2>
        </li>
      )}
      <li>
        <article id={message.messageId}>
          <Avatar name={name} />
          <div>
            <b>{name}</b> {message.sentAt && <time dateTime={message.sentAt}>{formatClock(message.sentAt)}</time>}
            <p>{message.text}</p>
          </div>
        </article>
      </li>
    </>
  );
}
