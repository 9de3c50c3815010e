// Looks up a finished episode on the other replicas, for `/admin/episodes`.
import { request } from "undici";

const TIMEOUT_MS = 2000;

/** This header marks a lookup that came from a peer, and must not be passed on again. */
export const FROM_PEER = "x-afterstate-peer";

/** The other replicas behind the same proxy. The operator gives their URLs, which may include this replica's own. */
export interface Peers {
  readonly urls: readonly string[];
  readonly adminToken: string;
}

async function fetchRecord(url: string, adminToken: string): Promise<Buffer | undefined> {
  try {
    const headers = { authorization: `Bearer ${adminToken}`, [FROM_PEER]: "1" };
    const { statusCode, body } = await request(url, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const bytes = Buffer.from(await body.arrayBuffer());
    return statusCode === 200 ? bytes : undefined;
  } catch {
    // A replica that is down has lost its records, so it counts as having none.
    return undefined;
  }
}

/** Each replica's record of an episode. All are asked, since a client may have reused the id on several. */
export function fetchPeerRecords(peers: Peers, id: string): Promise<(Buffer | undefined)[]> {
  const path = `/admin/episodes/${encodeURIComponent(id)}`;
  return Promise.all(peers.urls.map((url) => fetchRecord(new URL(path, url).href, peers.adminToken)));
}

export function newestOf(answers: readonly (Buffer | undefined)[]): Buffer | undefined {
  const records = answers.filter((json) => json !== undefined);
  if (records.length < 2) return records[0];
  const timeOf = (json: Buffer): string => JSON.parse(json.toString()).recorded_at;
  return records.reduce((newest, each) => (timeOf(each) > timeOf(newest) ? each : newest));
}
