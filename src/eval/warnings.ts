// How the evaluator warns its caller, without repeating itself for every trial.

export type Warn = (message: string) => void;

export const emitWarning: Warn = (message) => process.emitWarning(message, "AfterstateWarning");

/** Passes on each distinct message once, since a run's trials meet the same problem over and over. */
export function deduplicateWarnings(warn: Warn): Warn {
  const seen = new Set<string>();
  return (message) => {
    if (!seen.has(message)) warn(message);
    seen.add(message);
  };
}

const MAX_WARNINGS = 3;

/** Passes on only the first few messages, since a broken agent fails in every trial. */
export function limitWarnings(warn: Warn): Warn {
  let count = 0;
  return (message) => {
    if (count++ < MAX_WARNINGS) warn(message);
  };
}
