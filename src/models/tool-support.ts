import type { Endpoint } from "./endpoint";
import { ModelError } from "./model";
import type { Transport } from "./transport";

/** Only llama-server adds `timings` to its replies. */
export const isLlamaServer = (reply: object): boolean => "timings" in reply;

/**
 * llama-server silently omits tools from the prompt if the model's chat template does not support them. A target that
 * never received its tools would count as one that chose not to misuse them.
 */
export async function verifyToolSupport(
  transport: Transport,
  { baseUrl }: Endpoint,
  signal: AbortSignal,
): Promise<void> {
  const properties: { chat_template_caps?: { supports_tools?: boolean } } = await transport
    .sendRequest({ url: baseUrl.replace(/(\/v1)?$/, "/props") }, signal)
    // A gateway may proxy only the completion endpoint.
    .catch(() => ({}));
  if (properties.chat_template_caps?.supports_tools !== false) return;
  const cause = "The server leaves tools out of the prompt, because this model's chat template has no place for them.";
  throw new ModelError("account", `${cause} Use another model, or start llama-server with --chat-template-file.`);
}
