// The quantile function of the beta distribution, which confidence intervals need.
/**
 * ln Γ(x) by Stirling's series. A small argument is first raised to where the series is exact to about twelve digits.
 */
function logGamma(x: number): number {
  if (x < 12) return logGamma(x + 1) - Math.log(x);
  const series = 1 / (12 * x) - 1 / (360 * x ** 3) + 1 / (1260 * x ** 5) - 1 / (1680 * x ** 7);
  return (x - 0.5) * Math.log(x) - x + 0.5 * Math.log(2 * Math.PI) + series;
}

const MAX_TERMS = 10_000;
const awayFromZero = (value: number): number => (Math.abs(value) < 1e-300 ? 1e-300 : value);

/** The incomplete beta function's continued fraction, by Lentz's method. It converges fast left of the mode. */
function leftTail(x: number, a: number, b: number): number {
  let fraction = 1;
  let above = 1;
  let below = 0;
  for (let term = 1; term < MAX_TERMS; term++) {
    const m = Math.floor(term / 2);
    const part = (x * (term % 2 ? -(a + m) * (a + b + m) : m * (b - m))) / ((a + term - 1) * (a + term));
    above = awayFromZero(1 + part / above);
    below = 1 / awayFromZero(1 + part * below);
    fraction *= above * below;
    if (Math.abs(above * below - 1) < 1e-14) break;
  }
  const logBeta = logGamma(a) + logGamma(b) - logGamma(a + b);
  return Math.exp(a * Math.log(x) + b * Math.log1p(-x) - logBeta) / (a * fraction);
}

function betaCdf(x: number, a: number, b: number): number {
  return x < (a + 1) / (a + b + 2) ? leftTail(x, a, b) : 1 - leftTail(1 - x, b, a);
}

/** The value that a Beta(a, b) variable stays below with probability `p`. */
export function betaQuantile(p: number, a: number, b: number): number {
  let [low, high] = [0, 1];
  while (high - low > 1e-13) {
    const middle = (low + high) / 2;
    if (betaCdf(middle, a, b) < p) low = middle;
    else high = middle;
  }
  return (low + high) / 2;
}
