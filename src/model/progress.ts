export interface Progress {
  /** What is being counted, such as `Proving defects`. */
  activity: string;
  done: number;
  total: number;
}

export type ProgressListener = (progress: Progress) => void;
