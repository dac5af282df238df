import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { lines, pick, read, until, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';
import { during } from '../support/servers.mjs';

withLab('signing in', {}, (lab) => {
  const logged = (pattern) => lines(read(`${lab.dir}/log/sshd.out`)).filter((line) => pattern.test(line)).length;
  const refusals = () => logged(/Connection closed by authenticating user/);
  const configure = (text) =>
    write(`${lab.home('laptop')}/.ssh/config`, `${text}\n${read(`${lab.home('laptop')}/.ssh/config`)}`);
  const revoke = (t, name) => {
    const keys = `${lab.home(name)}/.ssh/authorized_keys`;
    const restore = () => fs.existsSync(`${keys}.off`) && fs.renameSync(`${keys}.off`, keys);
    fs.renameSync(keys, `${keys}.off`);
    t.after(restore);
    return restore;
  };

  async function restartSshd(from, to) {
    await lab.stop('sshd');
    write(`${lab.dir}/etc/sshd_config`, read(`${lab.dir}/etc/sshd_config`).replace(from, to));
    const starts = logged(/Server listening/);
    await lab.start('sshd');
    await until('sshd', () => logged(/Server listening/) > starts);
  }

  it('tries a refused key once more after an hour, then only when the user asks', async (t) => {
    revoke(t, 'bob');
    const client = lab.client('SSH_HOST=hpc-bob');
    const tries = async (args) => {
      const before = refusals();
      assert.equal((await client.json(args)).error_kind, 'auth');
      return refusals() - before;
    };
    assert.deepEqual([await tries(), await tries()], [1, 0]);
    await lab.sh('laptop', 'touch .ssh/* .ssh/notes');
    for (const [seconds, expected] of [
      [3500, 0],
      [101, 1],
      [86400, 0],
    ]) {
      client.age(seconds);
      assert.equal(await tries(), expected, `after ${seconds} s`);
    }
    assert.deepEqual([await tries(['--refresh']), await tries(['--refresh'])], [1, 0]);
    client.age(301);
    assert.deepEqual([await tries(), await tries(['--refresh'])], [0, 1]);
    assert.match(await client.text(['--swiftbar']), /^Sign in.*param1=login param2=--window terminal=false$/m);
  });

  it('tries again once a key is added to the agent, but new keys never make a third failure', async (t) => {
    const home = lab.home('laptop');
    const agent = `SSH_AUTH_SOCK=${home}/agent`;
    during(t, lab.run('laptop', ['ssh-agent', '-D', '-a', `${home}/agent`]));
    await until('the agent', () => fs.existsSync(`${home}/agent`));
    configure('Host agent\n  User alice\n  HostName 127.0.0.1\n  Port 12222');
    const [lucky, unlucky] = [1, 2].map(() => lab.client(`SSH_HOST=agent\nexport ${agent}`));

    const before = refusals();
    for (let key = 0; key < 4; key++) {
      assert.equal((await unlucky.json()).error_kind, 'auth');
      await lab.sh('laptop', `ssh-keygen -q -t ed25519 -N '' -f wrong${key}; ${agent} ssh-add -q wrong${key}`);
    }
    assert.equal(refusals() - before, 2);

    await lab.sh('laptop', `${agent} ssh-add -qD`);
    assert.equal((await lucky.json()).error_kind, 'auth');
    await lab.sh('laptop', `${agent} ssh-add -q .ssh/key`);
    assert.equal((await lucky.json()).error, '');
  });

  it("takes an account that PAM turns away for a refusal, and shows the site's words", async (t) => {
    write(
      `${lab.dir}/etc/pam.d/sshd`,
      'auth required pam_permit.so\naccount optional pam_echo.so Your account has expired\naccount required pam_deny.so\n',
    );
    await lab.admin(`mount --bind ${lab.dir}/etc/pam.d /etc/pam.d`);
    await restartSshd('UsePAM no', 'UsePAM yes');
    t.after(() => restartSshd('UsePAM yes', 'UsePAM no'));
    configure('Host hpc-behind\n  User alice\n  ProxyJump hpc-bob');

    for (const host of ['hpc', 'hpc-behind']) {
      const before = logged(/by PAM account/);
      const client = lab.client(`SSH_HOST=${host}`);
      for (let minutes = 0; minutes < 120; minutes += 5) {
        const document = await client.json();
        assert.deepEqual(pick(document, 'error_kind', 'needs_sign_in'), ['auth', true]);
        if (host === 'hpc') assert.match(document.error, /Your account has expired/);
        client.age(300);
      }
      assert.equal(logged(/by PAM account/) - before, 2);
    }
  });

  it('leaves the connection that login opened alone through a stall', async () => {
    const others = lab.processes().map(({ pid }) => pid);
    const client = lab.client('SSH_ATTACH_ONLY=1\nQUERY_TIMEOUT=1');
    await client.text(['login']);
    const logins = lab.logins();
    for (const end of [/^sshd.*alice/, /\[mux\]/]) {
      const frozen = lab.processes().filter(({ pid, command }) => !others.includes(pid) && end.test(command));
      frozen.forEach(({ pid }) => process.kill(pid, 'SIGSTOP'));
      const stalled = await client.fresh();
      frozen.forEach(({ pid }) => process.kill(pid, 'SIGCONT'));
      assert.deepEqual([stalled.error_kind, (await client.fresh()).error, lab.logins()], ['link', '', logins]);
    }
  });

  it('stops at an unknown host key', async () => {
    configure('Host hpc-new\n  User alice\n  HostKeyAlias stranger');
    const client = lab.client('SSH_HOST=hpc-new');
    const before = logged(/preauth/);
    for (let poll = 0; poll < 3; poll++) {
      assert.equal((await client.json()).error_kind, 'host_key');
      client.age(100);
    }
    assert.equal(logged(/preauth/) - before, 1);
  });

  it('goes through jump hosts, and offers them no password', async (t) => {
    await restartSshd('PasswordAuthentication no', 'PasswordAuthentication yes');
    configure(
      'Host hpc-far\n  User alice\n  ProxyJump hpc-gate,bob@hpc:12222\nHost hpc-gate\n  User carol\n  ProxyJump hpc-zsh\nHost hpc-old\n  User alice\n  ProxyCommand ssh -W %h:%p hpc-zsh',
    );
    for (const host of ['hpc-far', 'hpc-old']) assert.equal((await lab.client(`SSH_HOST=${host}`).json()).error, '');
    revoke(t, 'zoe');
    for (const host of ['hpc-far', 'hpc-old'])
      assert.equal((await lab.client(`SSH_HOST=${host}`).json()).error_kind, 'auth');
    assert.equal(logged(/Failed (password|none)/), 0);
  });

  it("uses the user's own master, and leaves it open", async (t) => {
    configure('Host hpc-own\n  User carol\n  ControlMaster auto\n  ControlPath ~/.ssh/own\n  ControlPersist 600');
    await lab.sh('laptop', 'ssh hpc-own true');
    revoke(t, 'carol');
    const logins = lab.logins();
    const client = lab.client('SSH_HOST=hpc-own\nQUERY_TIMEOUT=1');
    assert.equal((await client.json()).error, '');
    const rc = write(`${lab.home('carol')}/.bashrc`, 'sleep 6');
    assert.equal((await client.fresh()).error_kind, 'slow_shell');
    fs.rmSync(rc);
    await until('the background', async () => (await client.json()).error === '');
    await lab.sh('laptop', 'ssh -O check hpc-own');
    assert.deepEqual([(await client.fresh()).error, lab.logins()], ['', logins]);
  });

  it('only attaches when told so, and login opens the way', async () => {
    const client = lab.client('SSH_ATTACH_ONLY=1');
    const logins = lab.logins();
    assert.deepEqual(
      [...pick(await client.fresh(), 'error_kind', 'needs_sign_in'), lab.logins()],
      ['login_required', true, logins],
    );
    assert.equal(await client.text(['login']), 'Signed in to hpc.\n');
    assert.deepEqual([(await client.json()).error, lab.logins()], ['', logins + 1]);
  });

  it('is not harmed by RemoteCommand, RequestTTY, LocalCommand or forwards', async () => {
    configure(
      'Host hpc-odd\n  User alice\n  RemoteCommand tmux\n  RequestTTY force\n  PermitLocalCommand yes\n  LocalCommand echo hi\n  LocalForward 12222 127.0.0.1:1\n  ExitOnForwardFailure yes',
    );
    assert.deepEqual(pick(await lab.client('SSH_HOST=hpc-odd').json(), 'error', 'gpu_total'), ['', 25]);
  });

  for (const name of ['a b%c 训', 'long'.repeat(40)]) {
    it(`shares its connection with the cache in ${name.slice(0, 12)}`, async (t) => {
      t.after(() => fs.rmSync(`/tmp/cluster-status-${lab.account('laptop')[2]}`, { recursive: true, force: true }));
      const client = lab.client(`CACHE_DIR="$HOME/${name}"`);
      const logins = lab.logins();
      assert.deepEqual([(await client.json()).error, (await client.fresh()).error, lab.logins() - logins], ['', '', 1]);
    });
  }
});
