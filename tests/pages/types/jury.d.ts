// What the steward tells the jury's pages, and a contestant in review. marking/model/replies.py is the other end.

interface Pile {
  round: string;
  task: string;
  marked: number;
  left: number;
  unexamined: number;
  isOnPaper: boolean;
}

interface AppealLine extends Whose {
  id: string;
  at: number;
  round: string;
  text: string;
  by?: string | null;
  answer?: { id: string; at: number; by: string; outcome: string; text: string } | null;
}

interface Standings {
  piles: Pile[];
  appeals?: Record<string, AppealLine>;
  hasTotal: boolean;
  decimals: number;
  rules: string;
  sealed?: number;
  hasChanged: boolean;
}

interface StandingsRow {
  medal?: string;
  division: string;
}

interface RulingLine {
  at: number;
  by: string | null;
  reason: string | null;
  kind: string;
  what: number | string;
  part: string | null;
}

interface Case extends Inspection {
  version: string;
  seen: string;
  rulings: RulingLine[];
  appeals: AppealLine[];
  script: string | null;
  takesHandIns: boolean;
}

interface PartMark {
  name: string;
  least: number;
  most: number | null;
  score: number | string | null;
  comment: string;
  by: string | null;
  at: number | null;
  seen: string;
}

interface TypedMark {
  part: string;
  score: string;
  comment: string;
  seen: string;
}

interface ScriptLine {
  id: string;
  number: number;
  seat: string | null;
  isMarked: boolean;
}

interface Script extends ScriptLine {
  details: string;
  isOnPaper: boolean;
  handIn: string | null;
  files: Record<string, number>;
  parts: PartMark[];
  alsoOpen: string[];
  pile: ScriptLine[];
  isSealed: boolean;
  isOverruled: boolean;
}

interface NotebookCell {
  cell_type: string;
  source: string | string[];
  attachments?: Record<string, Record<string, string | string[]>>;
  outputs?: { data?: Record<string, string | string[]>; text?: string | string[]; ename?: string; evalue?: string }[];
}

interface Phrase {
  word: string;
  values: Record<string, string>;
}

interface OwnAttempt {
  at: number;
  heading: Phrase[];
  counts: boolean;
  lines: Phrase[][];
}

interface OwnAppeal {
  at: number;
  text: string;
  outcome: string | null;
  answer: string | null;
}

interface OwnTask {
  name: string;
  title: string;
  result: Phrase[];
  how: Phrase[][];
  attempts: OwnAttempt[];
  appeals: OwnAppeal[];
  mayAppeal: boolean;
}

interface OwnResults {
  round: string;
  total: Phrase[];
  tasks: OwnTask[];
}
