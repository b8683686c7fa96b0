import { once } from 'node:events';
import { chmodSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  addressOf,
  checkLength,
  makePrivate,
  readDaemonInfo,
  type Address,
} from '../../src/daemon/socket/address.ts';
import { Journal } from '../../src/daemon/journal.ts';
import {
  MAX_REQUEST_BYTES,
  MAX_UNANSWERED,
  proofOf,
  PROTOCOL,
  type Line,
} from '../../src/daemon/socket/protocol.ts';
import type { TestResult } from '../../src/freshness/results/result.ts';
import { buildDigest } from '../../src/process/entry.ts';
import { ownSockets, settled, startDaemon } from '../support/daemon.ts';
import { folderWith } from '../support/folder.ts';
import { posixTest } from '../support/platform.ts';
import type { Project } from '../support/project.ts';
import { refusalOf } from '../support/refusal.ts';
import { shopOf } from '../support/shop.ts';

function addressIn(project: Project): Address {
  vi.stubEnv('REDPROOF_SOCKET_DIR', ownSockets(project));
  const address = addressOf(project.root);
  vi.unstubAllEnvs();
  return address;
}

interface Talk {
  socket: Socket;
  say(line: Line | string): void;
  next(): Promise<Line | undefined>;
}

async function greeted(
  address: Address,
  key = readDaemonInfo(address)!.key,
  version = `${PROTOCOL} ${buildDigest()}`,
): Promise<Talk> {
  const socket = connect(address.socket).on('error', () => undefined);
  onTestFinished(() => void socket.destroy());
  const lines = createInterface({ input: socket })
    .on('error', () => undefined)
    [Symbol.asyncIterator]();
  const talk: Talk = {
    socket,
    say: (line) => void socket.write(`${typeof line === 'string' ? line : JSON.stringify(line)}\n`),
    next: () =>
      lines.next().then(
        ({ value }) => (value ? (JSON.parse(value) as Line) : undefined),
        () => undefined,
      ),
  };
  talk.say({ nonce: 'n' });
  talk.say({ proof: proofOf(key, 'client', (await talk.next())?.nonce), version });
  return talk;
}

test('a client that is wrong, too talkative or stalled is turned away, and harms no other', async () => {
  const project = shopOf();
  await startDaemon(project);
  const address = addressIn(project);
  const replyTo = async (talk: Talk, ...lines: (Line | string)[]): Promise<Line | undefined> => (
    talk.say(lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n')),
    talk.next()
  );
  const padded = (bytes: number): string => '{"request":"ping"}'.padEnd(bytes);

  expect(await replyTo(await greeted(address, 'wrong key'), { request: 'ping' })).toBeUndefined();
  expect(await replyTo(await greeted(address, undefined, '0 old'), { request: 'ping' })).toMatchObject({
    refusal: { code: 'daemon-version' },
  });
  expect(await replyTo(await greeted(address), '{ not json')).toMatchObject({
    refusal: { code: 'bad-request' },
  });
  expect(await replyTo(await greeted(address), padded(MAX_REQUEST_BYTES))).toEqual({ answer: {} });
  expect((await replyTo(await greeted(address), padded(MAX_REQUEST_BYTES + 1)))?.answer).toBeUndefined();
  const pings = (count: number): Line[] => Array.from({ length: count }, () => ({ request: 'ping' }));
  expect(await replyTo(await greeted(address), ...pings(MAX_UNANSWERED))).toEqual({ answer: {} });
  expect(await replyTo(await greeted(address), ...pings(MAX_UNANSWERED + 1))).toMatchObject({
    refusal: { code: 'bad-request' },
  });

  const stalled = await greeted(address);
  stalled.socket.pause().write('{"request":"summary","params":{}}\n{"requ');
  const ordered = await greeted(address);
  expect(await replyTo(ordered, { request: 'wait', params: {} }, { request: 'ping' })).toMatchObject({
    answer: { outcome: 'settled' },
  });
  expect(await ordered.next()).toEqual({ answer: {} });
  await settled(project);
});

test('an impostor on the socket is told nothing and is not believed', async () => {
  const project = shopOf();
  const address = addressIn(project);
  let heard = '';
  const impostor = createServer((socket) =>
    socket
      .on('error', () => undefined)
      .on(
        'data',
        (data) => (
          (heard += String(data)),
          socket.write('{"nonce":"n","proof":"guess"}\n{"answer":{"passing":true}}\n')
        ),
      ),
  );
  onTestFinished(() => void impostor.close());
  await once(impostor.listen(address.socket), 'listening');
  writeFileSync(address.daemonInfo, JSON.stringify({ pid: process.pid, key: 'secret' }));

  expect(await project.json('wait')).toMatchObject({ exit: 3, code: 'daemon-impostor' });
  expect(await project.json('summary')).toMatchObject({ passing: false, warnings: [{ kind: 'daemon' }] });
  expect(heard).toMatch(/^(?:\{"nonce":"\w+"\}\n)+$/);
  await startDaemon(project);
  await settled(project);
});

posixTest('a folder for sockets that others can enter, or that is a link, is refused', () => {
  const folder = folderWith();
  makePrivate(join(folder, 'own'));
  symlinkSync(join(folder, 'own'), join(folder, 'link'));
  expect(refusalOf(() => makePrivate(join(folder, 'link'))).code).toBe('unsafe-socket-folder');
  chmodSync(join(folder, 'own'), 0o750);
  expect(refusalOf(() => makePrivate(join(folder, 'own'))).code).toBe('unsafe-socket-folder');
});

test('a socket whose path the system would cut short is refused', () => {
  const socket = `/${'deep/'.repeat(21)}a.sock`;
  expect(refusalOf(() => checkLength({ ...addressOf('/shop'), socket })).code).toBe('socket-path-too-long');
});

test('an address is short for any root, and under Windows rules ignores case', () => {
  expect(addressOf(`/${'deep/'.repeat(100)}`, 'linux').socket.length).toBeLessThan(100);
  expect(addressOf('C:\\Work\\Shop', 'win32').socket).toBe(addressOf('c:\\work\\shop', 'win32').socket);
  expect(addressOf('\\\\host\\share\\shop', 'win32').socket).toMatch(/^\\\\\.\\pipe\\redproof-\w+$/);
  expect(addressOf('/Shop', 'linux').socket).not.toBe(addressOf('/shop', 'linux').socket);
});

test('the journal lists only the difference, and says why a cursor cannot be followed', () => {
  const journal = new Journal(4);
  const set = (states: Record<string, boolean>): void =>
    journal.set(
      'f',
      { workspace: '.', project: '', file: 'f' },
      Object.entries(states).map(([title, passes]): TestResult => ({
        name: [title],
        occurrence: 1,
        state: passes ? 'passed' : 'failed',
        failure: passes ? undefined : { message: 'first\nsecond' },
      })),
    );
  const since = (cursor: string): string[] =>
    journal.since(cursor).changes.map(({ name, kind, message }) => [name, kind, message].join(' ').trim());
  set({ a: true, b: false });
  const { cursor } = journal;
  set({ a: false, b: true });
  set({ a: true, b: true, c: true });
  expect(since(cursor)).toEqual(['b recovered', 'c added']);
  expect(journal.since(cursor).reset).toBeUndefined();
  set({ a: false, b: true, c: true });
  expect([since(cursor), journal.since(cursor).reset]).toEqual([
    ['a failed first'],
    expect.stringContaining('changes old'),
  ]);
  expect(journal.since(new Journal().cursor).reset).toContain('not from this run');
});
