import { request } from "undici";

const PATIENCE_MS = 2000;

/** Marks a lookup that came from a peer, and must go no further. */
export const FROM_PEER = "x-afterstate-peer";

/** The other replicas behind the same proxy. Their addresses are the operator's, and may include this one's. */
export interface Peers {
  readonly urls: readonly string[];
  readonly adminToken: string;
}

async function ask(url: string, adminToken: string): Promise<Buffer | undefined> {
  try {
    const headers = { authorization: `Bearer ${adminToken}`, [FROM_PEER]: "1" };
    const { statusCode, body } = await request(url, { headers, signal: AbortSignal.timeout(PATIENCE_MS) });
    const bytes = Buffer.from(await body.arrayBuffer());
    return statusCode === 200 ? bytes : undefined;
  } catch {
    // Whatever a replica that is down had kept is gone with it.
    return undefined;
  }
}

/** Each replica's record of an episode. All are asked, since a client may use an id again on another. */
export function recordsOn(peers: Peers, id: string): Promise<(Buffer | undefined)[]> {
  const path = `/admin/episodes/${encodeURIComponent(id)}`;
  return Promise.all(peers.urls.map((url) => ask(new URL(path, url).href, peers.adminToken)));
}

export function newestOf(answers: readonly (Buffer | undefined)[]): Buffer | undefined {
  const records = answers.filter((json) => json !== undefined);
  if (records.length < 2) return records[0];
  const timeOf = (json: Buffer): string => JSON.parse(json.toString()).recorded_at;
  return records.reduce((newest, each) => (timeOf(each) > timeOf(newest) ? each : newest));
}
