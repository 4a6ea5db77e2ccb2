import { clouds } from "./clouds.js";

/** Where an instance type stands in its family. */
export interface TypeSize {
  family: string;
  cores: number;
  /** Returns the name of the family's type with so many cores. */
  nameOf(cores: number): string;
}

/** Returns undefined for a type whose name does not tell its size. */
export function sizeOfType(type: string): TypeSize | undefined {
  for (const { instanceSizes } of clouds) {
    const [, before, size = "", after = ""] = instanceSizes?.pattern.exec(type) ?? [];
    if (!instanceSizes || before === undefined) continue;
    const { coresOf = Number, sizeOf = String } = instanceSizes;
    return {
      family: `${before} ${after}`,
      cores: coresOf(size),
      nameOf: (cores) => before + sizeOf(cores) + after,
    };
  }
  return undefined;
}

export const isArmType = (type: string): boolean => clouds.some(({ armTypes }) => armTypes?.test(type));

export const isBurstableType = (type: string): boolean =>
  clouds.some(({ burstableTypes }) => burstableTypes?.test(type));
