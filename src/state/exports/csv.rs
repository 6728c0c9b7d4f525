//! Tables for a spreadsheet.

use crate::words;
use offsetlab_sim::Run;

/// Quoted, and defused if a spreadsheet would take it for a formula.
pub(super) fn csv_text(text: &str) -> String {
    let guard =
        if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

/// The latencies are of what was finished since the row before, and blank if nothing was.
pub(super) fn lag_csv(run: &Run) -> String {
    let rows = run.lag_samples().zip(run.latency_samples()).map(|((at, group, lag), latency)| {
        let times =
            latency.map(|point| [point.p50, point.p99, point.max].map(|time| (time as f64 / 1000.0).to_string()));
        format!("{},{},{lag},{}\r\n", at / 1000, csv_text(group), times.unwrap_or_default().join(","))
    });
    ["time_ms,group,lag,latency_p50_ms,latency_p99_ms,latency_max_ms\r\n".into()].into_iter().chain(rows).collect()
}

pub(super) fn events_csv(run: &Run) -> String {
    let rows = run.events().map(|event| {
        let group = event.group.map_or("", |group| run.group_name(group));
        let texts = [group, &words::text(&event.message), &words::detail(&event.message)].map(csv_text);
        format!("{},{},{}\r\n", event.at / 1000, event.message.key.trim_start_matches("event."), texts.join(","))
    });
    ["time_ms,kind,group,event,detail\r\n".into()].into_iter().chain(rows).collect()
}
