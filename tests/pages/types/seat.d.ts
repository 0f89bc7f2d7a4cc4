// What the gate and the seat's server tell a contestant's page and the wall.

/** What may be put into an element. Whatever is false, null or empty is left out. */
type Child = Node | string | number | false | null | undefined;

/** The gate's answer to the question that every page asks each second. */
interface Said {
  phase: string;
  seconds: number | null;
  round: string | null;
  isAppeal: boolean;
  now: number;
  timezone: string;
  language: string;
  direction: "ltr" | "rtl";
  /** It changes whenever `words` do. */
  edition: string;
  /** The languages in which the reader wants statements and announcements, the best first. */
  reads: string[];
  words: Record<string, string>;
  /** To a seat: it changes when the files that an open page holds are no longer the home's. */
  home?: string;
  /** To a seat: the versions of its messages and of its hand-ins. */
  board?: string;
  handIns?: string | null;
  /** To a seat that is on an extra slice: its speed there, in per cent. */
  slowedTo?: number;
  /** To a seat, if the event has references. */
  references?: { title: string; url: string }[];
  /** To a seat: whether its role and the round have an assistant. */
  assistant?: boolean;
  /** To the wall. */
  announcement?: { at: number; text: string } | null;
}

interface Banner {
  text: string;
  /** A banner that has an id stays until it is dismissed, and the browser then remembers that. */
  id?: string;
  kind?: "alarm" | "warning" | "news";
  title?: string;
  choices?: [label: string, action: () => unknown][];
}

/** An announcement or an answer. */
interface Notice {
  id: string;
  at: number;
  text: string;
  /** Of an announcement whose `text` is a version in the reader's language. */
  original?: string;
  stock?: string;
  question?: string;
  task?: string;
  personal?: boolean;
  /** Of an answer: whether a later one takes its place, and whether it takes an earlier one's. */
  replaced?: boolean;
  corrects?: boolean;
}

interface Asked {
  ticket: string;
  kind: "question" | "call";
  at: number;
  task?: string;
  text?: string;
  why?: string;
  language?: string;
}

interface OwnTicket extends Asked {
  claimed: boolean;
  answers: Notice[];
}

interface OwnBoard {
  announcements: Notice[];
  tickets: OwnTicket[];
}

/** How a hand-in's run ended. */
interface Ending {
  verdict: string;
  error: string | null;
  cell: number | null;
}

/** What a contestant is told of a hand-in or a trial. */
interface Result extends Ending {
  number: number;
  at: number;
  live: string | null;
  message: string | null;
  on_extra: boolean;
  parts: { name: string; live: string | null; points: number; most: number; invalid: string | null }[];
}

/** A trial, or a failed hand-in on the public data. */
interface PublicRun extends Result {
  detail: string | null;
  seconds: number | null;
  has_log: boolean;
  is_unjudged: boolean;
}

interface Attempt extends Result {
  sha256: string;
  undecided: string | null;
  public: PublicRun | null;
  /** In a receipt: copies that hold another tab's edits, which were not handed in. */
  copies?: string[];
}

interface Declined {
  at: number;
  refusal: string;
}

/** A hand-in that has no receipt yet. If it is `inDoubt`, no gate is known to have it. */
interface Delayed {
  waiting: string;
  inDoubt?: boolean;
}

interface TaskAttempts {
  name: string;
  title: string | null;
  files: string[];
  left: number;
  /** How many hand-ins the contestant may choose. If none, the `rule` says which counts. */
  choose: number;
  rule: "chosen" | "best" | "last";
  all_chosen: number[];
  /** The hand-ins of which the best final score counts. */
  finalists: number[];
  /** The best live score in the hall. */
  best_live: string | null;
  attempts: Attempt[];
  declined: Declined[];
  trials_left: number | null;
  trial: PublicRun | null;
}

/** What a tab could not save for a hand-in, and by path the copies that its edits went into. */
interface SavedForHandIn {
  unsaved: string[];
  copies: Record<string, string>;
}

/** A notebook on disk that is not the one that a tab last saw. It has no cells if it is damaged. */
interface NewerNotebook {
  hash: string;
  cells: { cell_type: string; source: string }[] | null;
}

interface Version {
  id: string;
  saved: number;
  size: number;
  blank?: boolean;
  deleted?: boolean;
}

interface FileHistory {
  path: string;
  versions: Version[];
}

interface Restored {
  copy: string;
  late?: boolean;
}

type Usage = Partial<Record<"memory" | "disk" | "gpu", [used: number, limit: number]>> & { memoryKills?: number };

interface SeatTask {
  name: string;
  folder: string;
  /** It changes when a version of the statement is added or taken away. */
  stamp: string;
  beside: string[];
  restored: [copy: string, file: string][];
  trouble?: string;
}

/** A version of a task's statement. */
interface StatementVersion {
  path: string;
  /** As in its file's or folder's name. */
  name: string;
  language: string;
  isOfficial: boolean;
  isBehind: boolean;
  /** It changes whenever the file does. */
  stamp: string;
}

interface StatementVersions {
  /** The official one comes first. */
  all: StatementVersion[];
  /** The path of the one that suits the reader. */
  own: string | null;
}

interface SeatRound {
  name: string;
  isOwn: boolean;
  tasks: SeatTask[];
  corrections: string[][];
}

/** What the assistant's proxy tells a seat of its share and its chat. */
interface OwnAccount {
  limits: { messages: number; prompt: number; api: boolean };
  left: number;
  /** In how many seconds there is one message more. */
  wait: number;
  chat: { text: string; reply: string; ending: string; continues: boolean }[];
}
