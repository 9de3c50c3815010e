/** By server, the end of the last turn that was asked for. Scenarios that name one server wait for each other. */
const queues = new Map<string, Promise<void>>();

/** Waits until no other episode of this process holds any of these servers, and gives the function that frees them. */
export async function takeTurn(servers: readonly string[]): Promise<() => void> {
  let free!: () => void;
  const turn = new Promise<void>((resolve) => {
    free = resolve;
  });
  // Joining every queue at once puts all episodes in one order, so that no two can wait for each other.
  const earlier = servers.map((server) => queues.get(server));
  for (const server of servers) queues.set(server, turn);
  await Promise.all(earlier);
  return free;
}
