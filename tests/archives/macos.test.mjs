// Nothing here can run a macOS binary, so these tests read it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { unpack } from '../support/archives.mjs';

const CPU_TYPES = { 'macos-arm64': 0x0100000c, 'macos-x86_64': 0x01000007 };
const [LOAD_DYLIB, CODE_SIGNATURE, BUILD_VERSION] = [0x0c, 0x1d, 0x32];

function loadCommands(bytes) {
  const commands = [];
  for (let at = 32; commands.length < bytes.readUInt32LE(16); at += bytes.readUInt32LE(at + 4)) {
    commands.push({ kind: bytes.readUInt32LE(at), body: bytes.subarray(at, at + bytes.readUInt32LE(at + 4)) });
  }
  return commands;
}

for (const target of process.env.ARCHIVE_TARGETS?.split(' ') ?? Object.keys(CPU_TYPES)) {
  it(`${target} is for macOS 13, has SQLite, hiredis, HTTP and TLS in it, and loads only the system's library`, async () => {
    const dir = await unpack(target);
    const bytes = fs.readFileSync(`${dir}/bin/cluster-status`);
    assert.deepEqual([bytes.readUInt32LE(0), bytes.readUInt32LE(4)], [0xfeedfacf, CPU_TYPES[target]]);

    const bodiesOf = (kind) => loadCommands(bytes).flatMap((command) => (command.kind === kind ? [command.body] : []));
    assert.deepEqual(
      bodiesOf(LOAD_DYLIB).map((body) => body.toString('utf8', body.readUInt32LE(8)).split('\0')[0]),
      ['/usr/lib/libSystem.B.dylib'],
    );
    assert.equal(bodiesOf(BUILD_VERSION)[0].readUInt16LE(14), 13);
    // Apple silicon kills a program that has none.
    if (target === 'macos-arm64') assert.equal(bodiesOf(CODE_SIGNATURE).length, 1);

    for (const text of [
      'SQLite format 3',
      'as reply type byte',
      'Request Header Fields Too Large',
      '/etc/ssl/cert.pem',
    ]) {
      assert.ok(bytes.includes(text), text);
    }
    fs.accessSync(`${dir}/install.sh`, fs.constants.X_OK);
  });
}
