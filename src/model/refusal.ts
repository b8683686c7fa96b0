/** Redproof cannot answer. The message gives the cause and its place; `next` says what to do. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  /** Stable, in kebab case, for programs. */
  readonly code: string;
  readonly next: string;

  constructor(code: string, message: string, next: string) {
    super(message);
    this.code = code;
    this.next = next;
  }
}
