// Types for the element's own use. They stand apart from it, since it is served as it is written.

/** The functions of src/api.rs. */
export interface Engine {
  default(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  /** Loads the deferred part, in a build that has one. */
  complete?(): Promise<void>;
  styles(): string;
  mount(root: Element, base: string, emit: (type: string, json: string) => void): void;
  unmount(): void;
  halt(): void;
  stack_position(): number;
  configure(json: string): void;
  open(kind: string, value: string): Promise<void>;
  load(text: string): Promise<void>;
  set_playing(playing: boolean): void;
  seek(ms: number): Promise<void>;
  act(json: string): Promise<void>;
  report(): string;
  scenario(): string;
  run_job(job: string): string;
}

/** What to offer after a failure. */
export type Rescue = Record<"scenario" | "bug" | "memory" | "save" | "restart", string>;
