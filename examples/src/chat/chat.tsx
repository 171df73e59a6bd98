import { type ReactNode, useState } from 'react';
import { useQuery } from 'urql';
import { graphql } from '../generated/index.js';
import { Failure, Loading, Notice } from '../ui/notices.js';
import { Messages } from './messages.js';

const ROOMS = graphql(`
  query Rooms {
    rooms { nodes { id roomId title topic } }
  }
`);

export function Chat(): ReactNode {
  const [{ data, fetching, error }, retry] = useQuery({ query: ROOMS });
  const [chosen, setChosen] = useState<string>();
  const rooms = data?.rooms?.nodes ?? [];
  const roomId = chosen ?? rooms[0]?.roomId;

  if (!roomId) {
    const outcome = error ? <Failure error={error} onRetry={retry} /> : <Notice>There are no rooms.</Notice>;
    return <section className="card">{fetching ? <Loading /> : outcome}</section>;
  }
  return (
    <section className="card chat">
      <nav aria-label="Rooms">
        {rooms.map((room) => (
          <button
            key={room.id}
            type="button"
            aria-pressed={room.roomId === roomId}
            onClick={() => setChosen(room.roomId)}
          >
            {room.title}
            <small>{room.topic}</small>
          </button>
        ))}
      </nav>
      <Messages key={roomId} roomId={roomId} />
    </section>
  );
}
