// Tunnelblick and notifications, with stand-ins for osascript and notify-send in front of a real cluster.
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

  it('explains a denied permission and an unknown name, and still asks the cluster', async () => {
    for (const [code, vpn, advice] of [
      ['-1743', 'UNKNOWN', /Automation/],
      ['-1719', 'NO_CONFIG', /correct TB_CONFIG/],
    ]) {
      const mac = desktop('TB_CONFIG=Uni');
      mac.set(code);
      const document = await mac.json([], mac.env);
      assert.deepEqual(pick(document, 'vpn', 'error'), [vpn, '']);
      assert.match(document.warnings[0], advice);
    }
  });

  for (const program of ['osascript', 'notify-send']) {
    it(`gives ${program} a job's name only as text`, async () => {
      const client = desktop('NOTIFY=1', program);
      await client.json([], client.env);
      const id = await lab.running('alice', `-J '" & do shell script "x'`);
      await client.fresh(client.env);
      const [call] = await until('the notification', () => client.calls().length && client.calls());
      assert.deepEqual(
        call.filter((word) => word.includes('shell')),
        [`Job ${id} (" & do shell script "x) started`],
      );
    });
  }
});
