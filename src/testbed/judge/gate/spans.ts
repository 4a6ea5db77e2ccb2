/** Runs whose lengths differ by more than this are not alike over time. */
const harmlessShare = 0.05;

export const differInLength = (shortest: number, longest: number): boolean =>
  shortest < longest * (1 - harmlessShare);
