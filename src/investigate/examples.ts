import replacement from "../../data/environments/replacement.yaml?raw";
import ticketClock from "../../data/environments/ticket-clock.yaml?raw";

/** The text of each file, by the environment's name. */
export const EXAMPLE_ENVIRONMENTS = new Map([
  ["replacement", replacement],
  ["ticket-clock", ticketClock],
]);
