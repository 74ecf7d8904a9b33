/** Prices entered by the user, in US dollars per million tokens. Stored in batch journals under these keys. */
export interface CustomPrice {
  input: number;
  output: number;
  /** Defaults to `input`. */
  cacheRead?: number;
  /** Defaults to 1.25 times `input`, which is what providers that report cache writes charge. */
  cacheWrite?: number;
}

const PRICE_FORMAT = "MODEL=INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]] in US dollars per million tokens";

/** Accepts `2`, `0.25`, `.25` and `$2.50`. */
export function parseDollars(text: string): number {
  const [, amount] = /^\$?\s*(\d+\.?\d*|\.\d+)$/.exec(text.trim()) ?? [];
  if (!amount) throw new Error(`The price "${text}" must be a number of US dollars per million tokens, such as 2.50.`);
  return Number(amount);
}

/** Parses one value of `--price`. */
export function parsePriceFlag(text: string): { name: string; price: CustomPrice } {
  const [, name, list] = /^(.+)=([^=]*)$/.exec(text) ?? [];
  const amounts = list?.split(",") ?? [];
  if (amounts.length < 2 || amounts.length > 4) {
    throw new Error(`--price "${text}" must be ${PRICE_FORMAT}, such as openai/gpt-6.2-sol=2,10.`);
  }
  const [input, output, cacheRead, cacheWrite] = amounts.map(parseDollars);
  return { name, price: { input, output, cacheRead, cacheWrite } };
}
