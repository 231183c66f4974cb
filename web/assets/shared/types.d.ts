// The types of the data that the API and the report give the pages, and of the part of dygraphs that they use.
type Value = number | null;
type Child = Node | string | null | false | undefined;

interface Suspect { sensor: string; fault: string | null; reading: Value; estimate: Value; uncertainty: Value; size: Value }
interface Mark { time: string; by: string; note?: string; until?: string; verdict?: string }
interface StoryEntry { time: string; what: string; summary: string; by?: string; note?: string }
interface AlertRecord {
  id: string; asset: string; time: string; onset: string; raised: string; cleared: string | null;
  cause: string; severity: string; condition?: string; summary: string; suspects: Suspect[];
  model: string | null; provisional: boolean;
  review: { acknowledged?: Mark; shelved?: Mark; verdict?: Mark }; story?: StoryEntry[]; trend?: Onset | null;
}

interface SensorTrend { name: string; description: string; unit: string; uncertainty: Value; readings: Value[]; estimates: Value[] }
interface Onset { time: number[]; score: Value[]; sensors: SensorTrend[] }
interface Trend extends Onset {
  t2: Value[]; spe: Value[]; t2_limit: Value[]; spe_limit: Value[]; components: [Value, Value][]; ellipse: [number, number];
}

interface ModelSummary {
  model: string; provisional: boolean; rows: number; modes: number; components: number; explained: number;
  false_alarm_rate: number; period_seconds: number; from: string | null; to: string | null; sources: string[];
  notes: string[]; variance_shares: number[]; loadings: number[][];
  sensors: { name: string; role: string; description: string; unit: string; explained_by_others: Value }[];
}

interface Progress { samples: number; of: number; accepted?: boolean; paused?: boolean }
interface AssetStatus {
  asset: string; condition: string; urgency: number; samples: number; model: string | null; score?: number;
  provisional?: boolean; last_sample: string | null; peaks: number[]; alerts: AlertRecord[]; can_roll_back?: boolean;
  maintenance: { sensor: string | null; until: string | null }[]; damaged?: string; trouble?: string;
  learning?: Progress; gathering?: Progress | null;
  candidate?: { model: string; accepted: boolean; angle: number; shift: number; widening: number; new_modes: boolean; objection: string | null } | null;
}
interface Fleet { name: string; daemon: string; daemons: string[]; elsewhere: Record<string, string | null> }
interface SensorNow { sensor: string; description: string; unit: string; health: string; reading: Value; estimate: Value; uncertainty: Value;
                      offset: Value; offset_uncertainty: Value; drift_per_day: Value }
interface AssetDetail extends AssetStatus { sensors: SensorNow[]; trend: Trend | null; stride?: number }

interface ReportData {
  asset: string; version: string; timed: boolean; from: string; to: string; read_notes: string[];
  samples: number; idle: number; anomalous: number; under_alert: number; raised: number; stride: number;
  labels: { episodes: { from: string; to: string }[]; faults: number; alerted: number; injected: number; named: number; faulty: number;
            detected: number; normal: number; false_alarms: number } | null;
  load: { days: [string, number][]; covered_days: number; busiest: number; floods: number; stale: number } | null;
  health: { alerts: number; faulty: number; missing: number }[];
  model: ModelSummary; trend: Trend; alerts: AlertRecord[]; onsets: Record<string, string>;
}

interface Span { from: number; to: number; tone: string }
interface Line { values: Value[]; tone?: string; dashed?: boolean; width?: number }
interface View { node: HTMLElement; title: string; refresh(): Promise<void> }
interface Field { name: string; label: string; choices?: [string, string][]; type?: string; value?: string; optional?: boolean }

interface Area { x: number; y: number; w: number; h: number }
interface PlotterEvent { drawingContext: CanvasRenderingContext2D; dygraph: Dygraph; points: { xval: number; yval: number; canvasx: number; canvasy: number }[] }
declare class Dygraph {
  constructor(node: HTMLElement, rows: Value[][], options: object);
  updateOptions(options: object): void;
  toDomXCoord(x: number): number;
  toDomYCoord(y: number): number;
  isZoomed(axis: string): boolean;
  destroy(): void;
  static dateTicker: Function;
  static dateAxisLabelFormatter: Function;
  static PLUGINS: object[];
  static Plugins: { Legend: object };
}
