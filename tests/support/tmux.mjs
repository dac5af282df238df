// A real terminal for a program, by tmux.
import { launch, succeed, until, user } from './cli.mjs';

/** After the shell's `command` it prints "restored", if the terminal is as it was before. */
export async function inTerminal(t, command, { env, columns = 100, rows = 70 } = {}) {
  const me = user(env);
  const tmux = (...words) =>
    succeed(launch(['tmux', '-u', '-S', `${me.home}/tmux`, '-f', '/dev/null', ...words], { env: me.env }));
  const script = `trap : INT; before=$(stty -g); echo earlier; ${command}; [ "$(stty -g)" = "$before" ] && echo restored; sleep 60`;
  await tmux('new', '-d', '-x', `${columns}`, '-y', `${rows}`, 'sh', '-c', script);
  t.after(() => tmux('kill-server'));
  const shows = (pattern, ...flags) =>
    until(String(pattern), async () => (await tmux('capture-pane', '-p', ...flags)).match(pattern)?.input, 20);
  const press = async (keys, pattern) => {
    await tmux('send-keys', ...keys.split(' '));
    return shows(pattern);
  };
  return { tmux, shows, press };
}
