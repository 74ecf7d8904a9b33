/** Records a notice about a choice that the import made. */
export type AddNote = (text: string) => void;
