/** An error in the set-up's `sources`, which ends the import. An error in a file is only a notice. */
export class MappingError extends Error {}
