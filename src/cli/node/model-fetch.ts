import { type Dispatcher, fetch, getGlobalDispatcher } from "undici";
import type { Fetch } from "../../models/bound-fetch";

/** Composed onto the global dispatcher, so that NODE_USE_ENV_PROXY still applies. */
const disableTimeouts: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (options, handler) =>
  dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);

/** Node's fetch aborts after 300 s without headers or body data. Model calls have their own idle timeout. */
export const modelFetch = ((url: string, init: object) =>
  fetch(url, { ...init, dispatcher: getGlobalDispatcher().compose(disableTimeouts) })) as unknown as Fetch;
