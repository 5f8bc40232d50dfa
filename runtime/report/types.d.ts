// Types that all pages share: provenance and chart components.

interface Provenance {
  version: string; commit: string; command: string[];
  hardware: {host: string; system: string; cpu_model: string; cpus: number; memory_bytes: number};
}

interface Axis { name?: string; scale: object; format: (value: number) => string; formatTooltip?: (value: number) => string }
interface Point { x: number; y: number; ms?: number }
interface Span { min: number; max: number }
interface TooltipItem { raw: Point; dataset: {label: string} }

type Attributes = Record<string, string | number>;
type Child = Node | string;

declare const Chart: new (canvas: Element, configuration: object) => object;
