/** A score, with digits to suit its size: an error of 0.00002 must not read as 0.0000. */
export function figure(score: number): string {
  return Math.abs(score) < 1000 ? score.toPrecision(4) : Math.round(score).toLocaleString("en-US");
}
