// Mock clusters with jobs and measurements, and what the history makes of them.
import { launch, lines, succeed } from './cli.mjs';

export const now = () => Math.floor(Date.now() / 1000);

/** A line of `scontrol -d -o show job`, for the mock file `jobdetail`. */
export function detail({
  id,
  name = 'j',
  user = 'bob',
  state = 'RUNNING',
  submit,
  start = submit,
  node = 'n1',
  cards = '0',
  more = '',
}) {
  const place =
    state === 'PENDING'
      ? 'NodeList=(null) NumNodes=1'
      : `NodeList=${node} NumNodes=1 Nodes=${node} GRES=gpu:a100:1(IDX:${cards})`;
  return `JobId=${id} JobName=${name} UserId=${user}(1) GroupId=lab(1) ${more} Account=physics QOS=normal JobState=${state} SubmitTime=${submit} StartTime=${start} Partition=gpu ${place} MinCPUsNode=1\n`;
}

export const sql = async (file, text) =>
  lines(await succeed(launch(['sqlite3', '-cmd', '.timeout 20000', file], { input: text })));

/** The rows of a CSV file whose cells hold no line break, as objects. */
export function csv(text) {
  const cells = (line) =>
    [...`${line},`.matchAll(/(?:"((?:[^"]|"")*)"|([^,]*)),/g)].map(
      (match) => match[2] ?? match[1].replaceAll('""', '"'),
    );
  const [head, ...rows] = lines(text).map(cells);
  return rows.map((row) => Object.fromEntries(head.map((name, i) => [name, row[i]])));
}

/** By case, its activities in order. */
export function traces(text) {
  const found = {};
  for (const row of csv(text)) (found[row['case:concept:name']] ??= []).push(row['concept:name']);
  return found;
}
