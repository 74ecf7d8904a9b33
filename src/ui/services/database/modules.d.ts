declare module "virtual:engine" {
  export const url: string;
  /** In bytes, gzipped. */
  export const size: number;
}
