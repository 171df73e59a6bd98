import { mkdir, readdir, realpath, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ClassicLevel } from 'classic-level';
import { type Bytes, type Level, Store } from './store.js';

const FORMAT = 1;
// The format's number is in the name of an empty file, so a crash cannot leave it half written.
const MARKER_PREFIX = 'tablestore-local-format-';
// File managers, git and new volumes leave these files in a folder that is otherwise empty.
const IGNORED_FILES = new Set(['.DS_Store', 'Thumbs.db', 'desktop.ini', '.gitkeep', '.gitignore', 'lost+found']);

const ONE_BYTE_PER_CHARACTER = {
  name: 'latin1',
  format: 'buffer',
  encode: (text: Bytes): Buffer => Buffer.from(text, 'latin1'),
  decode: (bytes: Buffer): Bytes => bytes.toString('latin1'),
} as const;

// If one process opens a folder twice, LevelDB refuses, but also releases the lock that keeps other processes out. So
// the second attempt must be stopped before it reaches LevelDB.
const openFolders = new Set<string>();

/** Opens a data folder. A folder that is missing or empty becomes a new data folder. */
export async function openDataFolder(folder: string): Promise<Store> {
  const path = await prepareFolder(folder).catch((cause: NodeJS.ErrnoException) => {
    if (!cause.code) throw cause;
    const fault = cause.code === 'EEXIST' ? 'it is a file' : cause.message;
    throw new Error(`Cannot keep data in ${folder}: ${fault}. Choose a folder that you can write to.`, { cause });
  });
  if (openFolders.has(path)) throw inUse(folder);
  openFolders.add(path);
  const level = new ClassicLevel<Bytes, Bytes>(join(path, 'rows'), {
    keyEncoding: ONE_BYTE_PER_CHARACTER,
    valueEncoding: ONE_BYTE_PER_CHARACTER,
  });
  try {
    await level.open();
  } catch (error) {
    openFolders.delete(path);
    const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    if (cause.code === 'LEVEL_LOCKED') throw inUse(folder);
    throw new Error(
      `Cannot open the data in ${folder}: ${cause.message}. Free some space if the disk is full, restore the data, or choose another folder.`,
      { cause },
    );
  }
  level.once('closed', () => openFolders.delete(path));
  return new Store(level as Level);
}

/** Creates the folder or checks its format, and returns its real path. */
async function prepareFolder(folder: string): Promise<string> {
  await mkdir(folder, { recursive: true });
  const names = (await readdir(folder)).filter((name) => !IGNORED_FILES.has(name));
  const formats = names
    .filter((name) => name.startsWith(MARKER_PREFIX))
    .map((name) => name.slice(MARKER_PREFIX.length));
  const unknownFormat = formats.find((format) => format !== String(FORMAT));
  if (unknownFormat !== undefined) {
    throw new Error(
      `The data folder ${folder} has format ${unknownFormat}, and this release reads format ${FORMAT}. Upgrade tablestore-graphql to open it.`,
    );
  }
  if (names.length === 0) await writeFile(join(folder, MARKER_PREFIX + FORMAT), '');
  else if (formats.length === 0) {
    throw new Error(`${folder} holds other files and is not a local Tablestore's data. Choose a new or empty folder.`);
  }
  return realpath(folder);
}

function inUse(folder: string): Error {
  return new Error(
    `The data folder ${folder} is in use by another local Tablestore. Stop it, or choose another folder.`,
  );
}
