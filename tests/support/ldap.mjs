// A real LDAP server inside the lab, which the lab's C library then asks for users and groups.
import { folder, until, write } from './cli.mjs';
import { during } from './servers.mjs';

export const DORA = { uid: 62001, project: 62100, home: '/nfs/home/dora' };

const ENTRIES = `dn: o=lab
objectClass: organization
o: lab

dn: uid=dora,o=lab
objectClass: account
objectClass: posixAccount
cn: Dora
uid: dora
uidNumber: ${DORA.uid}
gidNumber: ${DORA.uid}
homeDirectory: ${DORA.home}

dn: cn=project,o=lab
objectClass: posixGroup
cn: project
gidNumber: ${DORA.project}
memberUid: dora
`;

export async function startDirectory(t, lab) {
  const dir = folder({
    entries: ENTRIES,
    'nslcd.conf': 'uri ldap://127.0.0.1\nbase o=lab\n',
    'nsswitch.conf': 'passwd: files ldap\ngroup: files ldap\nhosts: files\n',
  });
  const schemas = ['core', 'cosine', 'nis'].map((name) => `include /etc/ldap/schema/${name}.schema\n`);
  const config = write(`${dir}/slapd.conf`, `${schemas.join('')}database ldif\nsuffix o=lab\ndirectory ${dir}\n`);
  // The lab has its own mounts, so the machine's files stay as they are.
  await lab.admin(`slapadd -f ${config} -l ${dir}/entries; mkdir /run/nslcd
    for name in nslcd.conf nsswitch.conf; do mount --bind ${dir}/$name /etc/$name; done`);
  during(t, lab.run('root', ['slapd', '-d', '0', '-f', config, '-h', 'ldap://127.0.0.1']));
  during(t, lab.run('root', ['nslcd', '--nofork']));
  await until('the directory', async () => (await lab.run('root', ['getent', 'passwd', 'dora'])).status === 0);
}
