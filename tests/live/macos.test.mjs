// Tunnelblick and notifications, with stand-ins for the desktop's programs in front of a real cluster.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { lines, pick, read, until, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';

withLab('desktop programs', {}, (lab) => {
  /** The stand-in logs each call's arguments, and acts on the file `vpn`: a state, or an error number. */
  function desktop(config, program = 'osascript') {
    const client = lab.client(`${config}\nPATH=$DIR/bin:$PATH`);
    const { dir } = client;
    write(
      `${dir}/bin/${program}`,
      `#!/bin/sh
      { printf '%s\\037' "$@"; echo; } >>${dir}/calls; state=$(cat ${dir}/vpn)
      case $state$* in
        UNKNOWN*'to connect wanted'*) echo CONNECTED >${dir}/vpn ;;
        UNKNOWN*) exit 1 ;;
        PROMPT*) until [ -e ${dir}/allowed ]; do sleep 0.1; done; echo CONNECTED >${dir}/vpn; echo CONNECTED ;;
        ABSENT*) echo '3:4: syntax error: application id "net.tunnelblick.tunnelblick" fehlt. (-1728)' >&2; exit 1 ;;
        -*) echo "12:34: execution error: Nicht berechtigt. ($state)" >&2; exit 1 ;;
        *'to connect wanted'*) [ -e ${dir}/stuck ] || echo CONNECTED >${dir}/vpn ;;
        *) echo "$state" ;;
      esac`,
    );
    const set = (state) => fs.chmodSync(write(`${dir}/vpn`, state), 0o666);
    const calls = () => lines(read(`${dir}/calls`)).map((line) => line.split('\x1f').slice(0, -1));
    const env = { DIR: dir };
    set('CONNECTED');
    return { ...client, set, calls, env, connects: () => calls().filter((call) => /to connect/.test(call)).length };
  }

  it('connects an idle Tunnelblick by itself, passing the name only as an argument', async () => {
    const name = 'Uni "VPN" & do shell script';
    const mac = desktop(`TB_CONFIG='${name}'`);
    mac.set('EXITING');
    assert.deepEqual(pick(await mac.json([], mac.env), 'vpn', 'error'), ['CONNECTED', '']);
    assert.equal(mac.connects(), 1);
    for (const call of mac.calls())
      assert.deepEqual(
        call.filter((word) => word.includes('Uni')),
        [name],
      );
    const asked = mac.calls().length;
    await mac.json([], mac.env);
    assert.equal(mac.calls().length, asked, 'the cache answers');
  });

  it('leaves ssh alone while the VPN is down, until --connect', async () => {
    const mac = desktop('TB_CONFIG=Uni\nAUTO_CONNECT=0');
    const logins = lab.logins();
    mac.set('NOT_RUNNING');
    assert.deepEqual(pick(await mac.json([], mac.env), 'vpn', 'error_kind'), ['NOT_RUNNING', 'vpn']);
    assert.deepEqual([mac.connects(), lab.logins()], [0, logins]);
    assert.equal(await mac.text(['--connect'], mac.env), '');
    assert.equal((await mac.json([], mac.env)).error, '');
  });

  it('does not open one prompt after another, and --connect fails when it stays down', async () => {
    const mac = desktop('TB_CONFIG=Uni\nCONNECT_TIMEOUT=1');
    mac.set('EXITING');
    write(`${mac.dir}/stuck`, '');
    for (let run = 0; run < 3; run++) assert.equal((await mac.json([], mac.env)).error_kind, 'vpn');
    assert.equal(mac.connects(), 1);
    assert.equal((await mac.run(['--connect'], mac.env)).status, 1);
  });

  it('explains a denied permission, an unknown name and a missing app, and still asks the cluster', async () => {
    for (const [code, vpn, advice] of [
      ['-1743', 'UNKNOWN', /Automation. Übersicht .* VPN_CHECK_COMMAND/],
      ['-1719', 'NO_CONFIG', /^Tunnelblick has no configuration named "Uni": correct TB_CONFIG/],
      ['-1728', 'NO_CONFIG', /^Tunnelblick is not installed, or has no configuration named "Uni"/],
      ['ABSENT', 'NO_CONFIG', /^Tunnelblick is not installed: /],
    ]) {
      const mac = desktop('TB_CONFIG=Uni');
      mac.set(code);
      const document = await mac.json([], mac.env);
      assert.deepEqual(pick(document, 'vpn', 'error'), [vpn, '']);
      assert.match(document.warnings[0], advice);
    }
  });

  it('connects from an unknown state when told to, and only then', async () => {
    const mac = desktop('TB_CONFIG=Uni');
    mac.set('UNKNOWN');
    assert.deepEqual([(await mac.json([], mac.env)).vpn, mac.connects()], ['UNKNOWN', 0]);
    await mac.text(['--connect'], mac.env);
    assert.deepEqual([(await mac.fresh(mac.env)).vpn, mac.connects()], ['CONNECTED', 1]);
  });

  it('connects in a Terminal window for an app that macOS does not let ask', async () => {
    const mac = desktop('TB_CONFIG=Uni');
    mac.set('-1743');
    write(`${mac.dir}/bin/open`, `#!/bin/sh\necho "$1 $2" >${mac.dir}/opened; tail -n 1 "$3" >>${mac.dir}/opened`);
    assert.equal((await mac.run(['--connect'], mac.env)).status, 1);
    assert.match(read(`${mac.dir}/opened`), /^-a Terminal\nexec env .*cluster-status --connect\n$/);
  });

  it("leaves macOS's consent prompt up, opens no second one, and asks the cluster meanwhile", async () => {
    const mac = desktop('TB_CONFIG=Uni');
    mac.set('PROMPT');
    for (let run = 0; run < 2; run++) {
      const document = await mac.fresh(mac.env);
      assert.deepEqual(pick(document, 'vpn', 'error'), ['UNKNOWN', '']);
      assert.match(document.warnings[0], /If macOS asks whether an app may control it/);
      mac.age(600);
    }
    assert.equal(mac.calls().length, 1);
    write(`${mac.dir}/allowed`, '');
    await until('the prompt to take its answer', () => read(`${mac.dir}/vpn`) === 'CONNECTED\n');
    assert.equal((await mac.fresh(mac.env)).vpn, 'CONNECTED');
    await until('the errand to end', () => !lab.processes().some(({ command }) => command.includes('_tunnelblick')));
  });

  for (const program of ['osascript', 'terminal-notifier', 'notify-send']) {
    it(`gives ${program} a job's name only as text`, async () => {
      const client = desktop('NOTIFY=1', program);
      await client.json([], client.env);
      const id = await lab.running('alice', `-J '" & do shell script "x'`);
      await client.fresh(client.env);
      const [call] = await until('the notification', () => client.calls().length && client.calls());
      assert.deepEqual(
        call.filter((word) => word.includes('shell')),
        [`${program === 'terminal-notifier' ? '\\' : ''}Job ${id} (" & do shell script "x) started`],
      );
    });
  }

  it("gives SwiftBar nothing of a job's name that it would read as a parameter", async () => {
    const client = desktop('NOTIFY=1', 'open');
    const env = { ...client.env, SWIFTBAR_PLUGIN_PATH: '/my plugins/gpus.15s.sh' };
    await client.json([], env);
    const id = await lab.running('alice', `-J 'c++" bash=/x &href=y'`);
    await client.fresh(env);
    const [[flag, address]] = await until('the notification', () => client.calls().length && client.calls());
    const { host, searchParams } = new URL(address);
    assert.deepEqual([flag, host, [...searchParams.keys()]], ['-g', 'notify', ['plugin', 'title', 'body']]);
    assert.deepEqual(
      [searchParams.get('plugin'), searchParams.get('title')],
      ['gpus', `Job ${id} (c＋＋” bash＝/x &href＝y) started`],
    );
  });
});
