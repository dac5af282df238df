// Real Redis and Prometheus, and the binary's own servers, all on loopback.
import http from 'node:http';
import net from 'node:net';
import { folder, launch, until } from './cli.mjs';

/** Ends the process when the test does. */
export function during(t, running) {
  t.after(() => (running.child.kill(), running));
  return running;
}

export async function freePort() {
  const server = net.createServer();
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export async function redis(t, password, port) {
  port ??= await freePort();
  const flags = ['--bind', '127.0.0.1', '--port', port, '--save', '', '--requirepass', password];
  const server = during(t, launch(['redis-server', ...flags], { cwd: folder() }));
  const env = { ...process.env, REDISCLI_AUTH: password };
  const ask = async (words, input) => (await launch(['redis-cli', '-p', port, ...words], { env, input })).stdout.trim();
  await until('Redis', async () => (await ask(['ping'])) === 'PONG');
  return {
    port,
    ask,
    url: `redis://:${encodeURIComponent(password)}@127.0.0.1:${port}`,
    stop: () => (server.child.kill(), server),
  };
}

/** `past` is OpenMetrics text to load first; `target` is a port to scrape each second. */
export async function prometheus(t, { past, target }) {
  const jobs = target
    ? `[{job_name: gpus, scrape_interval: 1s, static_configs: [{targets: ['127.0.0.1:${target}']}]}]`
    : '[]';
  const cwd = folder({ config: `scrape_configs: ${jobs}\n`, past: `${past}# EOF\n` });
  if (past) await launch(['promtool', 'tsdb', 'create-blocks-from', 'openmetrics', 'past', 'data'], { cwd });
  const address = `127.0.0.1:${await freePort()}`;
  during(
    t,
    launch(['prometheus', '--config.file=config', '--storage.tsdb.path=data', `--web.listen-address=${address}`], {
      cwd,
    }),
  );
  await until('Prometheus', () =>
    get(`http://${address}/-/ready`).then(
      (reply) => reply.status === 200,
      () => false,
    ),
  );
  return `http://${address}`;
}

/** Unlike fetch, it sends the Host header that it is given. */
export const get = (url, options = {}) =>
  new Promise((resolve, reject) => {
    const take = (response) => {
      let body = '';
      response.setEncoding('utf8').on('data', (text) => (body += text));
      response.on('end', () => resolve({ status: response.statusCode, headers: response.headers, body }));
    };
    http
      .request(url, { agent: false, ...options }, take)
      .on('error', reject)
      .end();
  });

/** The address that a started `serve` or `agent --listen` prints. */
export const addressOf = (running) =>
  until('the address', () => (running.output.stdout + running.output.stderr).match(/http:\/\/[\d.:]+\//)?.[0]);
