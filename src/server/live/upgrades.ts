// Some HTTP clients, such as Java's, offer an upgrade to h2c with every request. A server may ignore the offer, but
// Node gives each such request to the `upgrade` listener and not to the request handler.
import { type IncomingMessage, Server } from 'node:http';
import { Duplex, Readable } from 'node:stream';

export type UpgradeHandler = (request: IncomingMessage, socket: Duplex, head: Buffer) => void;

// Node drops the names and values beyond these, and a request rebuilt without its length would be read as two.
const MAX_RAW_HEADERS = 2000;

// From version 26, Node parses the body of an upgrade request. Earlier versions leave the body's bytes in the socket.
const PARSES_UPGRADE_BODIES = Number.parseInt(process.versions.node, 10) >= 26;

/** As the option `shouldUpgradeCallback`, this makes a server ignore other offers. Node 20 does not have that option. */
export function asksForWebSocket({ headers }: IncomingMessage): boolean {
  return headers.upgrade?.toLowerCase() === 'websocket';
}

/** Makes a listener for a server's `upgrade` event, which gives any other offer back to the server as a plain request. */
export function onlyForWebSockets(upgrade: UpgradeHandler): UpgradeHandler {
  return function (this: unknown, request, socket, head) {
    if (asksForWebSocket(request) || !(this instanceof Server)) return upgrade(request, socket, head);
    if (request.rawHeaders.length >= MAX_RAW_HEADERS) return void socket.destroy();
    if (PARSES_UPGRADE_BODIES) return void this.emit('connection', connectionReplaying(request, socket));
    socket.unshift(Buffer.concat([encodeHead(request, ['upgrade']), head]));
    this.emit('connection', socket);
  };
}

/** Encodes the request line and the headers again, without the `dropped` headers and with the `added` lines. */
function encodeHead(request: IncomingMessage, dropped: string[], added = ''): Buffer {
  const { method, url, httpVersion, rawHeaders } = request;
  const lines = rawHeaders.flatMap((name, at) =>
    at % 2 === 0 && !dropped.includes(name.toLowerCase()) ? `${name}: ${rawHeaders[at + 1]}\r\n` : [],
  );
  return Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${lines.join('')}${added}\r\n`, 'latin1');
}

/**
 * Makes a connection from which a server reads the request again, with its body as that arrives. The connection closes
 * after the answer, because each further offer would wrap it in one more stream.
 */
function connectionReplaying(request: IncomingMessage, socket: Duplex): Duplex {
  async function* replay(): AsyncGenerator<Buffer | string> {
    yield encodeHead(request, ['upgrade', 'connection'], 'Connection: close\r\n');
    if (request.headers['transfer-encoding'] === undefined) yield* request;
    else {
      for await (const chunk of request) yield* [`${chunk.length.toString(16)}\r\n`, chunk, '\r\n'];
      yield '0\r\n\r\n';
    }
    // The server takes the end of this stream to mean that the client has gone.
    for await (const _ of socket);
  }
  const connection = Duplex.from({ readable: Readable.from(replay(), { objectMode: false }), writable: socket });
  connection.once('finish', () => socket.destroy());
  // Callers with no token are told apart by their address.
  const { remoteAddress, localAddress } = request.socket;
  return Object.assign(connection, { remoteAddress, localAddress });
}
