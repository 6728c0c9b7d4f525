export interface PartitionReport {
  log_start: number;
  log_end: number;
  high_watermark: number;
  last_stable: number;
  leader: number | null;
  leader_epoch: number;
  isr: number[];
}

export interface ProducerReport {
  sent: number;
  acked: number;
  failed: number;
  acked_lost: number;
  written_twice: number;
}

export interface OffsetReport {
  /** In a share group, the start offset. */
  committed: number | null;
  position: number | null;
  lag: number | null;
  /** Null too while several members of a share group have the partition. */
  owner: string | null;
}

export interface GroupReport {
  state: "Empty" | "PreparingRebalance" | "CompletingRebalance" | "Assigning" | "Reconciling" | "Stable" | "Dead";
  generation: number;
  assignor: string | null;
  coordinator: number | null;
  member_count: number;
  idle: number;
  /** Member, then topic. */
  members: Record<string, Record<string, number[]>>;
  /** Topic, then partition. */
  offsets: Record<string, Record<string, OffsetReport>>;
  lag: number;
  rebalances: number;
  partitions_moved: number;
  partitions_revoked: number;
  paused_ms: number;
  processed: number;
  duplicates: number;
  lost: number;
  skipped: number;
  /** In a share group, the archived records. */
  dead_lettered: number;
  pending: number;
  /** Times that a record was handed to an application beyond its first. */
  redelivered: number;
  /** Records that were first finished after a later record of the same partition. */
  out_of_order: number;
  /** In a share group, the times that a partition's acknowledgements failed. */
  commits_failed: number;
  /** From a record's append to its first finish. Null before any. */
  latency_ms: { mean: number; p50: number; p99: number; max: number } | null;
  /** Records whose latency was over the group's `slo`. */
  late: number;
}

export interface Report {
  time_ms: number;
  topics: Record<string, { partitions: Record<string, PartitionReport> }>;
  producers: Record<string, ProducerReport>;
  groups: Record<string, GroupReport>;
}

/** A timeline entry without `at`, such as `{ add_consumer: { group: "billing" } }`. */
export type Action = Record<string, Record<string, unknown>>;

export interface GroupEventDetail {
  group: string;
  time_ms: number;
  /** How many the group has completed so far. */
  count: number;
}

export interface OffsetLabEventMap {
  rebalance: CustomEvent<GroupEventDetail>;
  commit: CustomEvent<GroupEventDetail>;
  error: CustomEvent<{ message: string }>;
}

/** What the element reads. `paused`, `loop`, `framed` and `app` count by being there, whatever their value. */
export interface OffsetLabAttributes {
  src?: string;
  lesson?: string;
  link?: string;
  controls?: "simple" | "full" | "none";
  scene?: "offsets" | "assignment" | "protocol" | "brokers";
  theme?: "light" | "dark";
  lang?: string;
  paused?: "" | true;
  /** Repeats the scenario's `view.loop`. `act` suspends that, and so does a `seek` beyond its end. */
  loop?: "" | true;
  /** Fills the window, as a figure does inside an iframe. */
  framed?: "" | true;
  app?: "" | true;
}

export interface OffsetLabElement extends HTMLElement {
  /** Settles once the scenario is on show. Reading it loads the figure even while it is off screen. */
  readonly ready: Promise<void>;
  /** Replaces the scenario, after which `ready` resolves. If the text is refused, the old one stays. */
  load(text: string): Promise<void>;
  play(): void;
  pause(): void;
  /** Goes to any time, and leaves the figure playing or paused as it was. */
  seek(ms: number): Promise<void>;
  act(action: Action): Promise<void>;
  /** Throws before `ready`, and if the scenario has failed. */
  report(): Report;
  /** The scenario's text, with the actions taken so far. Throws when `report` does. */
  scenario(): string;
  addEventListener<K extends keyof OffsetLabEventMap>(
    type: K,
    listener: (this: OffsetLabElement, event: OffsetLabEventMap[K]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(
    type: string,
    listener: EventListenerOrEventListenerObject,
    options?: boolean | AddEventListenerOptions,
  ): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "offset-lab": OffsetLabElement;
  }
}
