/** Counts in Prometheus's text format. Every label's value comes from a fixed set, so none holds a sender's text. */

const COUNTERS = {
  trustchain_requests_total: "Requests answered, by route and HTTP status.",
  trustchain_request_seconds_total: "Time from a request's arrival to its answer, by route.",
  trustchain_verdicts_total: "Verdicts on calls, and whether each is on record.",
  trustchain_connections_dropped_total: "Connections closed to stay within the limit.",
  trustchain_notifications_total: "Runs of the on-request command, by result.",
} as const;

export class Metrics {
  private readonly series = new Map<keyof typeof COUNTERS, Map<string, number>>();
  connections = 0;

  add(name: keyof typeof COUNTERS, labels: Readonly<Record<string, string | number | boolean>> = {}, amount = 1): void {
    const pairs = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
    const key = pairs.length > 0 ? `{${pairs.join()}}` : "";
    const values = this.series.get(name) ?? new Map<string, number>();
    this.series.set(name, values.set(key, (values.get(key) ?? 0) + amount));
  }

  text(): string {
    const counters = Object.entries(COUNTERS).flatMap(([name, help]) => [
      `# HELP ${name} ${help}`,
      `# TYPE ${name} counter`,
      ...[...(this.series.get(name as keyof typeof COUNTERS) ?? [])].map(
        ([labels, value]) => `${name}${labels} ${value}`,
      ),
    ]);
    const gauge = "trustchain_connections";
    return [
      ...counters,
      `# HELP ${gauge} Open connections.`,
      `# TYPE ${gauge} gauge`,
      `${gauge} ${this.connections}`,
      "",
    ].join("\n");
  }
}
