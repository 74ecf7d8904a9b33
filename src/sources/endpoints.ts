import * as z from "zod/mini";

/** The base URLs of the services, without a trailing slash. They come from the environment, never from a link. */
export const sourceEndpointsSchema = z.object({
  githubApi: z._default(z.string(), "https://api.github.com"),
  githubRaw: z._default(z.string(), "https://raw.githubusercontent.com"),
  githubMedia: z._default(z.string(), "https://media.githubusercontent.com/media"),
  hub: z._default(z.string(), "https://huggingface.co"),
});

export type SourceEndpoints = z.infer<typeof sourceEndpointsSchema>;

export type TokenService = "github" | "hub";

export const SERVICE_LABELS: Record<TokenService, string> = { github: "GitHub", hub: "Hugging Face" };

/** The only origin that receives the token of `service`. */
export function getTokenOrigin(service: TokenService, { githubApi, hub }: SourceEndpoints): string {
  return new URL(service === "github" ? githubApi : hub).origin;
}
