// The parts of sweep.json that the page reads. docs/experiments.md describes the figures.

type Metric = "seconds" | "rows_a_second" | "cpu_seconds" | "late" | "p99_ms" | "worst_ms";

interface Run {
  folder: string; result: "passed" | "unjudged" | "late" | "wrong" | "failed"; validated: boolean; cause: string;
  figures: Record<Metric, number> | null; deadline_ms: number;
  minutes: {minute: number; worst_ms: number}[];
  stages: {name: string; nodes: number; cpu_seconds: number}[];
}

interface GridPoint { values: string[]; label: string; figures: Partial<Record<Metric, {median: number}>>; runs: Run[] }
interface GridAxis { name: string; values: string[] }
interface Sweep extends Provenance { status: string; repeats: number; axes: GridAxis[]; points: GridPoint[] }
