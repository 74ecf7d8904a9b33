/** For cross-products of indicator columns, an independent column's pivot is far above this, and rounding error far below. */
const PIVOT_TOLERANCE = 1e-5;
const COEFFICIENT_TOLERANCE = 1e-6;

export interface GeneralizedInverse {
  /** Row-major. The rows and columns of dependent columns are zero. */
  inverse: Float64Array;
  /** The sets of linearly dependent columns. A coefficient is estimable if its column is in none of them. */
  dependencies: number[][];
}

/** Inverts the row-major `size` × `size` matrix XᵀX with the sweep operator, which also reveals its rank. */
export function computeGeneralizedInverse(crossProducts: Float64Array, size: number): GeneralizedInverse {
  const inverse = crossProducts.slice();
  const sweptColumns: number[] = [];
  const dependentColumns: number[] = [];
  for (let k = 0; k < size; k++) {
    const pivot = inverse[k * size + k];
    if (pivot < PIVOT_TOLERANCE) {
      dependentColumns.push(k);
      continue;
    }
    sweptColumns.push(k);
    inverse[k * size + k] = 1;
    for (let j = 0; j < size; j++) inverse[k * size + j] /= pivot;
    for (let i = 0; i < size; i++) {
      const multiplier = inverse[i * size + k];
      if (i === k || multiplier === 0) continue;
      inverse[i * size + k] = 0;
      for (let j = 0; j < size; j++) inverse[i * size + j] -= multiplier * inverse[k * size + j];
    }
  }

  // A column that was not swept now holds its regression on the swept columns.
  const dependencies = dependentColumns.map((k) => [
    k,
    ...sweptColumns.filter((i) => Math.abs(inverse[i * size + k]) > COEFFICIENT_TOLERANCE),
  ]);
  for (const k of dependentColumns) {
    for (let i = 0; i < size; i++) inverse[i * size + k] = inverse[k * size + i] = 0;
  }
  return { inverse, dependencies };
}
