import { randomUUID } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';
import { type FileHandle, open, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { TextDecoder } from 'node:util';
import { createGunzip } from 'node:zlib';
import { ImportError, quote } from './reporting.js';

const CHUNK_BYTES = 64 * 1024;
const GZIP_MAGIC = 0x1f8b;
export const LINE_BREAK = /\r\n|\r|\n/g;

export const countLineBreaks = (text: string): number => text.match(LINE_BREAK)?.length ?? 0;

export const withoutGzip = (path: string): string => path.replace(/\.gz$/i, '');

/** A text file that can be read several times, even if it is gzipped or came through a pipe. */
export class TextFile {
  private constructor(
    readonly path: string,
    private readonly handle: FileHandle,
    private readonly opened: Stats,
    private readonly encoding: string,
  ) {}

  /** The path `-` is standard input. */
  static async open(path: string, encoding: string): Promise<TextFile> {
    try {
      new TextDecoder(encoding);
    } catch {
      throw new ImportError(`There is no encoding ${quote(encoding)}. Try utf-8, gbk, utf-16le or windows-1252.`);
    }
    try {
      const isFile = path !== '-' && (await stat(path)).isFile();
      const handle = isFile ? await open(path) : await spool(path === '-' ? process.stdin : createReadStream(path));
      return new TextFile(path, handle, await handle.stat(), encoding);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === 'ENOENT') throw new ImportError('There is no such file. Check the path.');
      throw new ImportError(
        code === 'EISDIR' ? 'It is a folder. Name a file in it.' : `It cannot be read (${message}).`,
      );
    }
  }

  /** Yields the text from the start of the file, without a byte order mark. */
  async *chunks(): AsyncGenerator<string> {
    let decodedLength = 0;
    try {
      for await (const text of this.decode(true)) {
        decodedLength += text.length;
        yield text;
      }
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code?.startsWith('Z_')) throw new ImportError(`The gzip file is damaged (${message}). Get a complete copy.`);
      if (code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
      throw new ImportError(
        `The text is not ${this.encoding}. Save the file as UTF-8 CSV, or give its --encoding: ` +
          `gbk for Chinese Excel, windows-1252 for Western Excel, utf-16le for Excel's "Unicode Text".`,
        await this.lineOfBadBytes(decodedLength),
      );
    }
  }

  async assertUnchanged(): Promise<void> {
    const { size, mtimeMs } = await this.handle.stat();
    if (size !== this.opened.size || mtimeMs !== this.opened.mtimeMs) {
      throw new ImportError('The file changed after its check began. Import it again once it is complete.');
    }
  }

  close(): Promise<void> {
    return this.handle.close();
  }

  private async *decode(fatal: boolean): AsyncGenerator<string> {
    const decoder = new TextDecoder(this.encoding, { fatal });
    for await (const bytes of await this.content()) yield decoder.decode(bytes, { stream: true });
    yield decoder.decode();
  }

  private async content(): Promise<AsyncIterable<Buffer>> {
    const { buffer } = await this.handle.read(Buffer.alloc(2), 0, 2, 0);
    if (buffer.readUInt16BE() !== GZIP_MAGIC) return this.stored();
    // The callback can ignore an error, because pipeline also passes the error to the reader of the last stream.
    return pipeline(this.stored(), createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined);
  }

  private async *stored(): AsyncGenerator<Buffer> {
    for (let position = 0; ; ) {
      const { buffer, bytesRead } = await this.handle.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }

  // A strict decoder does not say where it failed, so this decodes again leniently and looks for U+FFFD.
  private async lineOfBadBytes(validLength: number): Promise<number> {
    let line = 1;
    let skip = validLength;
    let previous = '';
    for await (const text of this.decode(false)) {
      const bad = text.indexOf('\ufffd', skip);
      line += countLineBreaks(bad < 0 ? text : text.slice(0, bad));
      if (previous.endsWith('\r') && text.startsWith('\n')) line--;
      if (bad >= 0) break;
      skip -= text.length;
      previous = text;
    }
    return line;
  }
}

/** Copies a stream into a temporary file. The file is unlinked at once, so even a crash leaves nothing behind. */
async function spool(stream: AsyncIterable<Buffer>): Promise<FileHandle> {
  const path = join(tmpdir(), `tablestore-import-${randomUUID()}`);
  const handle = await open(path, 'wx+', 0o600);
  try {
    await rm(path);
    await writeFile(handle, stream);
    return handle;
  } catch (error) {
    await handle.close();
    throw error;
  }
}
