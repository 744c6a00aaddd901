// The requests and the replies of `playground.js`. The Rust that reads or writes each is in `src/`.

export type Compiled = { ptx: string; warnings: string } | { error: string };

export interface Exercise {
  name: string;
  /** Its chapter's folder, such as `04-dot`. */
  chapter: string;
  title: string;
  kind: "write" | "fix" | "tune";
  /** Markdown, from the gentlest to the plainest. */
  hints: string[];
  /** Compile an answer under the name `file`. It is null if an answer is in Rust. */
  starter: { file: string; source: string } | null;
}

export interface Answer {
  /** The exercise's name. */
  exercise: string;
  source: string;
  ptx: string;
  /** A whole number from 0 up. It gives the inputs that `--seed` gives in the terminal. */
  seed: number;
  /** The compiler's, which begin what the reader is told. */
  warnings?: string;
}

export interface Case {
  /** From 1. */
  number: number;
  title: string;
}

export interface Verdict {
  /** Null if the answer passed. `kind` is as in `answers.toml`; a finding gives `title` and `lines`. */
  failure: { kind: string; message: string; title: string | null; lines: number[] } | null;
  /** How many cases began. */
  cases: number;
  /** What the terminal says, but for its last lines, which name files and commands. */
  told: string;
  findings: Finding[];
}

export interface Finding {
  /** Such as `race`. */
  kind: string;
  severity: "error" | "warning";
  title: string;
  /** The line of the source that made the mistake, from 1, and then any other that took part. */
  marks: { line: number; label: string }[];
  /** As the terminal prints it. */
  text: string;
}

/** A number, or arithmetic on the arguments' names, such as `"ceil(n / block.x)"`. */
export type Formula = number | string;

/** As in a teacher's exercise. An array with no `value`, `values` or `random` starts unwritten. */
export interface Argument {
  name: string;
  /** As in C, such as `const float *`. */
  type: string;
  length?: Formula;
  value?: Formula;
  values?: Formula[];
  random?: [Formula, Formula];
  whole?: boolean;
  sorted?: boolean;
}

export interface Run {
  /** The name that the source was compiled under. */
  file: string;
  source: string;
  ptx: string;
  launch: {
    kernel: string;
    grid: Formula | Formula[];
    block: Formula | Formula[];
    arguments?: Argument[];
  };
  /** Without this, an `extern __shared__` array gets all the shared memory that is left. */
  shared_bytes?: number;
  /** For the arguments that are `random`. */
  seed?: number;
}

export interface Ran {
  /** Whether every thread ran to its end. */
  completed: boolean;
  /** Why it was stopped, if that was not by a finding: a failed `assert`, for example. */
  failure: string | null;
  /** What each array holds afterwards. A value that nothing wrote is null. */
  arrays: { name: string; values: (string | null)[] }[];
  printed: string;
  /** How many more bytes it printed than were kept. */
  unprinted_bytes: number;
  findings: Finding[];
  profile: Line[];
}

/** What one line did, as in `DEVICEEMU_PROFILE_REPORT`. */
export interface Line {
  file: string;
  line: number;
  /** How many times a warp ran one of its instructions, and the lanes that were active in those. */
  instructions: number;
  lanes: number;
  /** Floating-point operations. */
  operations: number;
  accesses: Accesses[];
}

export interface Accesses {
  space: "global" | "shared" | "constant" | "local" | "texture";
  action: "load" | "store" | "atomic";
  requests: number;
  lanes: number;
  bytes: number;
  sectors: number;
  fewest_sectors: number;
  passes: number;
  conflicts: number;
  collisions: number;
}

/** What the WebAssembly module says. Every request ends with one that is not a `case`. */
export type Event = { case: Case } | { reply: unknown } | { refused: string } | { panicked: string };

/** What it exports. */
export type Exports = {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  serve(start: number, length: number): void;
};
