const MANTISSA_BITS = 53;
// A division keeps this many bits, so that only the final conversion to a double rounds noticeably.
const WORKING_BITS = 160;

/** A sum of integers or finite doubles that rounds only once, so the order in which rows arrive cannot change it. */
export class ExactSum {
  /** The sum is `total * 2 ** exponent`. For integers the exponent stays 0. */
  total = 0n;
  private exponent = 0;

  add(value: bigint | number): void {
    const isWhole = typeof value === 'bigint' || Number.isInteger(value);
    // The exponent leaves one spare bit, because the logarithm can round up.
    const exponent = isWhole ? 0 : Math.floor(Math.log2(Math.abs(value))) - MANTISSA_BITS;
    if (exponent < this.exponent) {
      this.total <<= BigInt(this.exponent - exponent);
      this.exponent = exponent;
    }
    const whole = BigInt(isWhole ? value : timesPowerOfTwo(value, -exponent));
    this.total += exponent === this.exponent ? whole : whole << BigInt(exponent - this.exponent);
  }

  /** Returns an infinity if the quotient is too large for a double. */
  dividedBy(divisor: number): number {
    const excess = this.total.toString(2).length - WORKING_BITS;
    return timesPowerOfTwo(Number((this.total >> BigInt(excess)) / BigInt(divisor)), this.exponent + excess);
  }
}

// Multiplies in two steps, because the power of two alone may be outside the range of a double.
function timesPowerOfTwo(value: number, power: number): number {
  const half = power >> 1;
  return value * 2 ** half * 2 ** (power - half);
}
