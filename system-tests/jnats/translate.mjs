// Usage: node translate.mjs DIRECTORY OPTION...
// Writes DIRECTORY/weft.yaml for these options of nats-server, or prints what Weft lacks and exits 1.
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';

const [directory, ...options] = process.argv.slice(2);

function refuse(what) {
  console.log(`Weft has no ${what}`);
  process.exit(1);
}

/** Refuses the keys of a section that nothing has taken. */
function refuseAny(rest) {
  if (Object.keys(rest).length > 0) refuse(Object.keys(rest).join(', '));
}

/** Reads the format of nats-server's files: maps, lists, variables, and strings with or without quotes. */
function parse(text) {
  const tokens = text.match(/(#|\/\/).*|"[^"]*"|'[^']*'|[{}[\]]|[^\s{}[\],;:=][^\s{}[\],;=]*/g)?.filter((token) => !/^(#|\/\/)/.test(token)) ?? [];
  const variables = {};
  const used = new Set();
  const hasMore = (end) => tokens.length > 0 && (tokens[0] !== end || !tokens.shift());
  function map() {
    const entries = {};
    while (hasMore('}')) {
      const [, key, attached] = tokens.shift().match(/^([^:]*):?(.*)$/);
      if (attached) tokens.unshift(attached);
      variables[key] = entries[key] = value();
    }
    return Object.fromEntries(Object.entries(entries).filter(([key]) => !used.has(key)));
  }
  function value() {
    const token = tokens.shift() ?? '';
    if (token === '{') return map();
    if (token === '[') {
      const list = [];
      while (hasMore(']')) list.push(value());
      return list;
    }
    if (!token.startsWith('$')) return token.replace(/^(["'])(.*)\1$/s, '$2');
    used.add(token.slice(1));
    return variables[token.slice(1)] ?? refuse(`variable ${token}`);
  }
  return map();
}

function readOptions() {
  let file = {};
  const flags = {};
  const login = {};
  while (options.length > 0) {
    const option = options.shift();
    if (option === '--config' || option === '-c') file = parse(readFileSync(options.shift(), 'utf8'));
    else if (option === '--port' || option === '-p') flags.port = options.shift();
    else if (option === '--user') login.user = options.shift();
    else if (option === '--pass') login.password = options.shift();
    else if (option === '--auth') login.token = options.shift();
    else if (option === '-js' || option === '--jetstream') flags.jetstream = file.jetstream ?? {};
    else if (!/^-[DV]+$/.test(option)) refuse(`option ${option}`);
  }
  return { ...file, ...flags, ...(Object.keys(login).length > 0 && { authorization: login }) };
}

/** Weft takes only bcrypt hashes. Perl makes one without the start of another JVM. */
function hash(secret) {
  if (secret === undefined || /^\$2[aby]\$/.test(secret)) return secret;
  return execFileSync('perl', ['-e', 'print crypt(shift, q($2b$04$) . q(.) x 22)', '--', secret], { encoding: 'utf8' });
}

function logins({ users, ...single }) {
  if (users) refuseAny(single);
  const all = (users ?? [single]).map(({ user, password, token, nkey, permissions = {}, ...rest }) => {
    const { publish = { allow: ['>'] }, subscribe = { allow: ['>'] }, ...others } = permissions;
    refuseAny({ ...rest, ...others });
    const name = user ?? nkey ?? 'token';
    if (/[\s*]/.test(name)) refuse('user names with a space or a star');
    return [{ name, password: hash(password), token: hash(token), nkey }, { identity: `nats:${name}`, publish, subscribe, 'manage-streams': ['*'] }];
  });
  return { 'nats-users': all.map(([user]) => user), permissions: all.map(([, permission]) => permission) };
}

/** Weft's TLS covers both ports, and wants a certificate of each client that has no login, as if "verify" were set. */
function certificates({ cert_file, key_file, ca_file, verify, timeout, ...rest }) {
  refuseAny(rest);
  copyFileSync(cert_file, `${directory}/tls.crt`);
  copyFileSync(key_file, `${directory}/tls.key`);
  copyFileSync(ca_file ?? refuse('TLS without a CA for clients'), `${directory}/ca.crt`);
  return { 'tls-dir': directory };
}

const { port = 4222, net, host, server_name, max_payload, jetstream, authorization, tls, ws, websocket = ws, ...rest } = readOptions();
const { port: webSocketPort, no_tls, tls: webSocketTls, ...webSocketRest } = websocket ?? {};
const { store_dir, ...jetStreamRest } = typeof jetstream === 'object' ? jetstream : {};
refuseAny({ ...rest, ...webSocketRest, ...jetStreamRest });
const secure = tls ?? webSocketTls;
if (secure && no_tls) refuse('plain WebSocket beside TLS');
const weft = {
  // A server that is started again has its port, and finds its streams.
  name: server_name ?? `nats-${port}`,
  data: jetstream && `/dev/shm/weft-nats-data.${port}`,
  dir: `${directory}/ipc`,
  nats: `127.0.0.1:${port}`,
  'nats-websocket': webSocketPort && `127.0.0.1:${webSocketPort}`,
  'nats-max-payload': max_payload,
  ...(secure ? certificates(secure) : { insecure: true }),
  ...(authorization && logins(authorization)),
};
writeFileSync(`${directory}/weft.yaml`, JSON.stringify({ weft }));
