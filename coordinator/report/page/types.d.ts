// The parts of report.json that the page reads, and the types derived from them. docs/topology.md describes the report.

interface Minute { minute: number; rows: number }

interface TimeAxis { bucket_minutes: number; calendar: boolean }

interface SideOutput { stage: string; rows: number; destination: string; required_lateness?: string }

interface Output {
  file: string; rows: number; late: number; deadline_ms: number; time_axis: TimeAxis;
  response_ms: Record<"p50" | "p99" | "max", number>;
  minutes: (Minute & Record<"p99_ms" | "max_ms", number>)[];
}

interface RunNode {
  name: string; stage: string; verb: string; host: string; rows_in: number; rows_out: number;
  busy: number; awaiting_input: number; awaiting_credit: number; cpu_seconds: number; peak_rss_bytes: number;
}

interface RunReport extends Provenance {
  status: string; failure?: string; drained: boolean;
  late_rows: SideOutput[]; partial_results: SideOutput[]; time_axis: TimeAxis;
  parameters: Record<string, unknown>; facts: Record<string, string>; counters: Record<string, number>;
  multiply: number; pace: number; pace_from: number; seconds: number; rows_in: number; rows_by_minute: Minute[];
  inputs: {path: string; bytes: number; xxh3: string}[];
  outputs: Record<string, Output>;
  nodes: RunNode[];
  plan: {nodes: {role: {value: {writer?: {file: string}; shard_node: number}}}[]; links: {from: number; to: number}[]};
}

interface Stage { name: string; verb: string; nodes: RunNode[]; sources: Set<Stage>; column?: number; x: number; y: number }
