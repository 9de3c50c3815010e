/** Passes each distinct message on once: a run's trials meet the same trouble over and over. */
export function onceEach(warn: (message: string) => void): (message: string) => void {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) warn(message);
    said.add(message);
  };
}
