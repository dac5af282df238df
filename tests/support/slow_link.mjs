// A ProxyCommand that lets only so many bytes a second come from the server: slow_link.mjs HOST PORT BYTES.
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const [host, port, bytesPerSecond] = process.argv.slice(2);
const PIECE = 4096;
const server = net.connect(Number(port), host);
process.stdin.pipe(server);
for await (const chunk of server) {
  for (let at = 0; at < chunk.length; at += PIECE) {
    const piece = chunk.subarray(at, at + PIECE);
    process.stdout.write(piece);
    await sleep((1000 * piece.length) / bytesPerSecond);
  }
}
process.exit();
