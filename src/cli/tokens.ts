// Tokens come from the environment alone, since any user of a machine can read a command line.

export const harnessToken = (): string | undefined => process.env.AFTERSTATE_TOKEN?.trim() || undefined;

export const adminToken = (): string | undefined => process.env.AFTERSTATE_ADMIN_TOKEN?.trim() || undefined;
