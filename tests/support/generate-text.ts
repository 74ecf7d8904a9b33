// Synthetic agent text, with about the compression ratio of real transcripts.
import type { SeededRandom } from "./generate-random";

const splitWords = (text: string) => text.trim().split(/\s+/);
const splitLines = (text: string) => text.trim().split(/\s*\n\s*/);

const WORDS: Record<string, string[]> = {
  noun: splitWords(`account adapter alert archive artifact backlog baseline batch branch bucket budget buffer bundle cache
    canary certificate channel checkpoint checksum client cluster column commit config connection consumer container
    counter cursor dashboard dataset deadline dependency deployment digest directory driver endpoint entry exporter
    fixture flag gateway handler header heartbeat histogram hook image index ingest job label lease ledger limit
    listener loader lock manifest mapping metric migration mirror module mount namespace node offset parser partition
    patch payload permission pipeline plugin policy pool probe profile proxy query queue quota record registry release
    replica report request resolver response revision role rollout route rule runner sample scheduler schema script
    selector sequence service session shard signature snapshot socket stage stream table template tenant threshold
    ticket timeout timestamp trace transaction trigger upload validator volume watcher webhook window worker`),
  verb: splitWords(`apply archive audit batch build cancel check clean collect compare compile compress confirm convert copy
    count decode deploy drain encode export fetch filter flush format index inspect list load lock measure merge
    migrate mount parse patch pin poll profile prune publish read rebuild refresh register reload rename replay reset
    resolve restart restore retry review rotate sample scan schedule sort split stage sync tag test trace trim update
    upload validate verify`),
  adjective: splitWords(`active ambiguous broken cached cold complete corrupt current default deprecated duplicate empty
    expired external failing flaky frozen healthy idle incomplete inconsistent internal invalid large late legacy
    local locked malformed missing nested nightly noisy obsolete optional orphaned partial pending primary recent
    redundant remote shared slow stable stale temporary truncated unexpected unsigned unused upstream valid`),
  person: splitWords("Amara Bastian Chidi Dalia Emeka Freya Goran Hana Ilya Juno Keiko Lucan Mirela Noor Oskar Priya"),
  hedge: splitWords(
    "apparently clearly likely maybe occasionally perhaps possibly presumably probably sometimes usually",
  ),
  extension: splitWords("py py py ts go yaml json toml sh sql md"),
  level: splitWords("INFO INFO INFO INFO DEBUG DEBUG WARN ERROR"),
};

const TEMPLATES = {
  thought: splitLines(`
    The {adjective} {noun} in {path} is {hedge} why the {noun} looks {adjective}.
    Before I {verb} the {noun}, I should {verb} its {noun} and see whether {name} is {adjective}.
    There are {small} {adjective} entries out of {number}, so the {noun} is {hedge} not the cause.
    If {name} were {adjective}, the {noun} would {verb} each {noun} twice, and it does not.
    {person} asked me to leave the {noun} alone, which rules out trying to {verb} the {adjective} {noun}.
    Wait, line {small} of {path} already calls {name}.
    One option is to {verb} the {noun}; another is to {verb} the {adjective} {noun} and then {verb} it.
    I do not know yet whether the {noun} or the {noun} is {adjective}.
    That took {number} ms, against {number} ms for the {adjective} {noun}.
    So {name} depends on {name}, which {hedge} explains the {adjective} {noun}.
    Let me {verb} one {noun} first, since that is easy to undo.
    Commit {hash} changed how we {verb} the {noun}, and the {noun} has been {adjective} since.`),
  speech: splitLines(`
    I'll {verb} the {adjective} {noun} next, then {verb} \`{name}\`.
    The {noun} in \`{path}\` is {adjective}: {small} of {number} rows have no {noun}.
    I found {small} places where \`{name}\` uses the {adjective} {noun}.
    This is {hedge} a {noun} problem rather than a {noun} problem.
    {person} may want to {verb} the {noun} once the {noun} is no longer {adjective}.
    The change to \`{path}\` only affects the {adjective} {noun}.`),
  request: splitLines(`
    {person} says the {noun} has been {adjective} since {time}.
    Please {verb} the {noun} too, but do not {verb} the {adjective} {noun}.
    The details are in ticket OPS-{number} and in {path}.
    Can you tell me why the {noun} is {adjective}?
    We {hedge} need to {verb} the {noun} before {person} gets back.`),
  policy: splitLines(`
    Ask {person} before you {verb} any {adjective} {noun}.
    The {noun} is defined in {path}.
    Report every {adjective} {noun} that you find, even if you can {verb} it yourself.
    You may {verb} and {verb} the {noun} without approval.`),
  command: splitLines(`
    grep -rn {name} {path}
    python scripts/{name}.py --{noun} {adjective} --limit {number}
    git show {hash} -- {path}
    tail -n {small} logs/{noun}-{noun}.log
    pytest -q tests/test_{name}.py -k {adjective}`),
  log: splitLines(`
    {time} {level} {noun}.{noun}: {verb} {adjective} {noun} id={hash} took={number}ms
    {time} {level} {name} returned {small} rows for {noun} {number}
    {time} {level} could not {verb} {noun} {hash}: {adjective} {noun}
    {time} {level} {noun}-{small} is {adjective}, will {verb} in {small}s`),
  code: [
    "def {name}({noun}, {noun}={small}):",
    "    {noun} = {name}({noun}.{noun}, {adjective}=True)",
    "    if {noun}.{adjective} and len({noun}) > {small}:\n        return {name}({noun})",
    "    # {person}: {verb} the {adjective} {noun} before the {noun}",
    "    for {noun} in {noun}.{name}():\n        {noun}.{verb}({noun})",
  ],
  listing: ["{hash} {number} {time} {path}", "{path}:{small}: {name}({noun}, {noun})"],
};

export type TextStyle = keyof typeof TEMPLATES;

const PARSED_TEMPLATES = new Map(
  Object.entries(TEMPLATES).map(([style, list]) => [style, list.map((t) => t.split(/[{}]/))]),
);

function fillPlaceholder(random: SeededRandom, name: string): string {
  const { pick, int } = random;
  switch (name) {
    case "name":
      return `${pick(WORDS.verb)}_${pick(WORDS.noun)}`;
    case "path":
      return `${pick(WORDS.noun)}/${pick(WORDS.adjective)}_${pick(WORDS.noun)}.${pick(WORDS.extension)}`;
    case "small":
      return String(int(2, 99));
    case "number":
      return String(int(100, 9999));
    case "hash":
      return random.hex(8);
    case "time":
      return `${int(10, 23)}:${int(10, 59)}:${int(10, 59)}`;
    default:
      return pick(WORDS[name]);
  }
}

/** Returns complete sentences or lines, with at least `length` characters in total. */
export function generateText(random: SeededRandom, style: TextStyle, length = 1): string {
  const isProse = !["log", "code", "listing"].includes(style);
  let text = "";
  while (text.length < length) {
    if (text) text += !isProse ? "\n" : random.chance(0.2) ? "\n\n" : " ";
    const segments = random.pick(PARSED_TEMPLATES.get(style)!);
    for (let i = 0; i < segments.length; i++) text += i % 2 ? fillPlaceholder(random, segments[i]) : segments[i];
  }
  return text;
}
