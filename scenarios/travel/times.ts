export const DAY = 24 * 60;
export const ANY_TIME = "any time";

const two = (count: number): string => String(count).padStart(2, "0");

/** Formats minutes since midnight: 485 is `08:05`, and 1890 is `07:30+1`. */
export function timeAt(minutes: number): string {
  const days = Math.floor(minutes / DAY);
  return `${two(Math.floor((minutes % DAY) / 60))}:${two(minutes % 60)}${days ? `+${days}` : ""}`;
}

/** Does the inverse of `timeAt`. `any time` counts as later than every other time. */
export function minutesOf(time: string): number {
  if (time === ANY_TIME) return Number.POSITIVE_INFINITY;
  return Number(time.slice(0, 2)) * 60 + Number(time.slice(3, 5)) + Number(time.slice(6)) * DAY;
}
