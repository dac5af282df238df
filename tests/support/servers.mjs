// Real Redis and Prometheus, and the binary's own servers, all on loopback.
import http from 'node:http';
import net from 'node:net';
import { folder, launch, succeed, until } from './cli.mjs';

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

/** OpenMetrics text in which each line, "SERIES VALUE", has held for the last 20 minutes. */
export function steady(series) {
  const now = Math.floor(Date.now() / 1000);
  const times = Array.from({ length: 41 }, (_, i) => now - (40 - i) * 30);
  return [...series]
    .sort()
    .flatMap((line) => times.map((time) => `${line} ${time}\n`))
    .join('');
}

/** A new authority, and its certificate for these names: {ca, cert, key}, as paths that anyone can read. */
export async function certificates(names) {
  const cwd = folder();
  const make = (name, ...flags) =>
    succeed(
      launch(
        [
          'openssl',
          'req',
          '-x509',
          '-newkey',
          'ec',
          '-pkeyopt',
          'ec_paramgen_curve:P-256',
          '-nodes',
          '-days',
          '1',
          '-subj',
          `/CN=${name}`,
          '-keyout',
          `${name}.key`,
          '-out',
          `${name}.pem`,
          ...flags,
        ],
        { cwd },
      ),
    );
  await make('ca');
  await make(
    'server',
    '-CA',
    'ca.pem',
    '-CAkey',
    'ca.key',
    '-addext',
    `subjectAltName=${names}`,
    '-addext',
    'basicConstraints=CA:FALSE',
  );
  return { ca: `${cwd}/ca.pem`, cert: `${cwd}/server.pem`, key: `${cwd}/server.key` };
}

/**
 * `past` is OpenMetrics text to load first; `target` is a port to scrape each second; `tls` is from `certificates`.
 * `start` may start it elsewhere.
 */
export async function prometheus(t, { past, target, tls, start = launch }) {
  const jobs = target
    ? `[{job_name: gpus, scrape_interval: 1s, static_configs: [{targets: ['127.0.0.1:${target}']}]}]`
    : '[]';
  const web = tls ? `tls_server_config: {cert_file: ${tls.cert}, key_file: ${tls.key}}` : '{}';
  const cwd = folder({ config: `scrape_configs: ${jobs}\n`, web, past: `${past}# EOF\n` });
  if (past) await launch(['promtool', 'tsdb', 'create-blocks-from', 'openmetrics', 'past', 'data'], { cwd });
  const address = `127.0.0.1:${await freePort()}`;
  const files = [`--config.file=${cwd}/config`, `--web.config.file=${cwd}/web`, `--storage.tsdb.path=${cwd}/data`];
  const server = during(t, start(['prometheus', ...files, `--web.listen-address=${address}`]));
  await until(
    'Prometheus',
    () => /ready to receive/.test(server.output.stderr) && /msg="TLS is/.test(server.output.stderr),
  );
  return `${tls ? 'https' : 'http'}://${address}`;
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
