/** A request to open the editor of a message, or of the whole trajectory, with the focus in `field`. */
export interface EditorRequest {
  message: number;
  field: "tag" | "note";
}
