// What the gate tells the desk. In whatever arrives as `Changes`, a null field is left out.

/** The fields of an action. */
type Given = Record<string, string | undefined>;

interface Changes {
  since: string;
  version: string;
  patches: object[];
}

interface SaidToDesk extends Said {
  me: string;
  role: "invigilator" | "jury" | "chief";
  may: string[];
  isRunning: boolean;
  isPaused: boolean;
  isDue: boolean;
  canExtend: boolean;
  stopped: string[];
  blackout: { since: number; until: number } | null;
  notClosed: string | null;
  next: { name: string; resets: boolean; prepared: boolean } | null;
  /** How many orders there have been. */
  seen: number;
  /** Whether more time for everyone would open a round that has ended. */
  reopens: boolean;
  resetting: boolean;
  /** The seats that work on after the round's own time is up, and the seconds that the last has left. */
  overtime: { seats: number; seconds: number } | null;
  deadline: number | null;
  /** The most characters in an announcement or an answer. */
  longest: number;
  longestVersions: number;
  rounds: string[];
  given: number;
  changes: { roster: Changes; board: Changes; floor: Changes | null };
}

interface Person {
  details?: string;
  sanction?: "suspended" | "disqualified";
  why?: string;
  location?: string;
  sheltered?: boolean;
  ip?: string;
  given?: number;
  /** If it is not the hall's. */
  deadline?: number;
  /** The seconds on their own clock, while that stands. */
  left?: number;
  stopped?: boolean;
}

interface Order {
  id: string;
  kind: string;
  at: number;
  by?: string;
  reason?: string;
  seat?: string;
  seconds?: number;
  /** After an extension or its taking back, all the seconds that this seat, or everyone, has been given. */
  total?: number;
  round?: string;
  location?: string;
}

interface Obeyed {
  waiting: boolean;
  order?: Order;
  seen?: number;
  deadline?: number | null;
  password?: string;
}

/** A refusal whose sender had missed something, with what they missed. */
interface Outdated {
  error: string;
  outdated: string;
  seen?: number;
  orders?: Order[];
  ticket?: Ticket;
  announcement?: Announcement;
}

/** The lists that only the steward knows are null while it is away. */
interface Checklist {
  prepared: boolean;
  uncollected: string[];
  closed: boolean;
  seats: number;
  tasks: string[] | null;
  down: string[] | null;
  absent: string[] | null;
}

interface Roster {
  places: string[];
  people: Record<string, Person>;
  hasExtra?: boolean;
  /** The codes of the hall's languages, if the event has any. */
  languages?: string[];
  orders?: Order[];
}

interface StaffAnswer {
  by: string;
  text: string;
  stock?: string;
  to_all?: boolean;
  replaced?: boolean;
}

interface Announcement {
  number: number;
  at: number;
  by: string;
  seat?: string;
  text: string;
  /** The same in other languages, by their codes. */
  versions?: Record<string, string>;
  /** The id that its sender gave it. */
  request?: string;
  withdrawn?: { by: string; at: number };
}

interface Ticket extends Asked {
  seat: string;
  claimed?: string;
  answers: StaffAnswer[];
}

interface StaffBoard {
  tickets: Record<string, Ticket>;
  announcements: Record<string, Announcement>;
}

interface SeatOnTheMap {
  down: boolean;
  /** Whether it is down while the final runs need the seats' places. */
  givesWay?: boolean;
  worker?: string;
  loggedIn?: number;
  seen?: number;
  saved?: number;
  browsers: string[];
  present: boolean;
  working: boolean;
  usage: Usage;
  near: string[];
  timed: boolean;
  extra: number;
  lost: number;
  owed: number;
}

interface Whose {
  seat: string;
  home: string;
  task: string;
}

interface HandInLine extends Whose, Ending {
  number: number;
  live: number | null;
  final: number | null;
  detail: string | null;
  worker: string | null;
  seconds: number | null;
  limit: number;
  dataSet: string;
  onExtra: boolean;
  liveParts: PartScore[];
  finalParts: PartScore[];
}

type PartScore = [
  name: string,
  raw: number | null,
  points: number,
  most: number,
  invalid: string | null,
  isOverruled: boolean,
];

type Mark = [
  verdict: string,
  raw: number | null,
  points: number | null,
  flags: string[],
  live: number | null,
  parts: PartScore[],
];

interface StandingsRow {
  seat: string;
  home: string;
  rank?: number;
  total?: number;
  unranked?: string;
  details: string;
  marks: Mark[];
}

interface Standings {
  round: string;
  rounds: string[];
  tasks: string[];
  isScaled: boolean[];
  /** The homes, the best first. */
  order: string[];
  rows: Record<string, StandingsRow>;
  isGrading: boolean;
  verdicts: Record<string, number>;
  holdup?: string;
  running: HandInLine[];
  faults: HandInLine[];
  notTaken: (Whose & { found: string })[];
}

interface Ruling {
  by: string;
  reason: string;
}

interface InspectedHandIn extends HandInLine {
  at: number;
  sha256: string;
  counts: boolean;
  log: string;
}

interface Inspection {
  attempts: InspectedHandIn[];
  verdict: string;
  points: number | null;
  detail: string | null;
  overruled: (Ruling & { score: number }) | null;
  counted: Ruling | null;
  parts: PartScore[];
  overruledParts: Record<string, Ruling & { score: number }>;
}
