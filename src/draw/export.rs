//! The run as files: a picture for slides, and tables for a spreadsheet.

use super::chart::{self, Frame};
use super::tape::{self, Metrics, look_class};
use super::{Shape, curve, hue, text_width};
use crate::state::State;
use crate::{t, ui, words};
use offsetlab_sim::Run;
use offsetlab_sim::view::{GroupView, Look, Picture, Seat};

const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 24.0;
const CARDS_X: f64 = 860.0;
const MOST_ROWS: usize = 24;

fn cut(text: String, length: usize) -> String {
    if text.chars().count() <= length { text } else { text.chars().take(length - 1).chain(['…']).collect() }
}

pub fn svg(state: &State) -> String {
    let (picture, situation) = (state.run.picture(state.group()), state.situation());
    let mut shapes = vec![
        Shape::text("heading", MARGIN, 36.0, cut(words::text(&situation.message), 120)),
        Shape::text("body", MARGIN, 58.0, cut(words::detail(&situation.message), 170)),
    ];
    let (rows, tapes_end) = tapes(state, &picture, &mut shapes);
    let mut y = picture.group.as_ref().map_or(0.0, |group| cards(group, &rows, &mut shapes)).max(tapes_end);
    if let Some(group) = state.group() {
        let (timeline, end) = (state.run.timeline(group, 400, 12), state.run.frontier());
        let peak = timeline.lag.iter().map(|point| point.1).max().unwrap_or(0);
        let frame = Frame {
            width: WIDTH - 2.0 * MARGIN,
            height: 180.0,
            left: chart::margin_for(&timeline),
            span: chart::span_for(end),
            end,
            peak,
        };
        shapes.push(
            Shape::group("", [frame.draw(&timeline), vec![frame.playhead(state.run.now())]].concat())
                .moved(MARGIN, y + 16.0),
        );
        y += 200.0;
    }
    let height = y + MARGIN;
    shapes.insert(0, Shape::rect("paper", [0.0, 0.0, WIDTH, height], 0.0));
    shapes.insert(0, Shape { text: ui::DRAWING_STYLES.into(), ..Shape::new("style", "", &[]) });
    let root = Shape::svg(if state.is_dark() { "lab dark" } else { "lab" }, WIDTH, height, shapes);
    let mut out = String::new();
    root.with("xmlns", "http://www.w3.org/2000/svg".into())
        .with("viewBox", format!("0 0 {WIDTH} {}", super::number(height)))
        .write_xml(&mut out);
    out
}

/// Returns each drawn partition's owner and height, and where the drawing ends.
fn tapes(state: &State, picture: &Picture, shapes: &mut Vec<Shape>) -> (Vec<(Seat, f64)>, f64) {
    let (mut y, mut rows, mut looks, mut room) = (76.0, Vec::new(), ui::USUAL_LOOKS.to_vec(), MOST_ROWS);
    for topic in &picture.topics {
        if room == 0 {
            break;
        }
        let mut partitions: Vec<_> = topic.partitions.iter().collect();
        if partitions.len() > room {
            partitions.sort_by_key(|partition| std::cmp::Reverse(partition.behind));
            partitions.truncate(room);
        }
        room -= partitions.len();
        let count = t!("topic.partitions", count = topic.partitions.len());
        shapes.push(Shape::text("heading", MARGIN, y + 22.0, format!("{} · {count}", cut(topic.name.clone(), 50))));
        shapes.push(Shape::text("note end", 760.0, y + 22.0, t!("chart.lag")));
        y += 30.0;
        for partition in partitions {
            let metrics = Metrics::fit(630.0, partition.end, true);
            let records = state.run.tape(state.group(), partition.part, metrics.slots(), None);
            looks.extend(records.cells.iter().map(|cell| cell.look));
            let middle = y + tape::TOP + metrics.cell_height / 2.0;
            shapes.push(Shape::text("heading", MARGIN, middle + 5.0, format!("P{}", partition.number)));
            shapes.push(
                Shape::group(&partition.owner.map(hue).unwrap_or_default(), tape::tape(&records, metrics))
                    .moved(MARGIN + 44.0, y),
            );
            shapes.push(Shape::text("heading end", 760.0, middle + 5.0, ui::lag_text(partition.lag)));
            rows.extend(partition.owner.map(|owner| (owner, middle)));
            y += metrics.height();
        }
    }
    looks.sort();
    looks.dedup();
    let mut x = MARGIN;
    for look in looks.into_iter().filter(|&look| look != Look::Replicated) {
        let label = t!(look.label());
        if x + text_width(&label) > 740.0 {
            (x, y) = (MARGIN, y + 20.0);
        }
        shapes.push(Shape::group(
            &format!("cell {}", look_class(look)),
            vec![Shape::rect("", [x, y + 8.0, 18.0, 13.0], 3.0)],
        ));
        shapes.push(Shape::text("note", x + 24.0, y + 19.0, label.clone()));
        x += 44.0 + text_width(&label);
    }
    (rows, y + 28.0)
}

fn cards(group: &GroupView, rows: &[(Seat, f64)], shapes: &mut Vec<Shape>) -> f64 {
    shapes.push(Shape::text(
        "heading",
        CARDS_X,
        98.0,
        format!("{} · {}", cut(group.name.clone(), 20), group.state.name()),
    ));
    let mut y = 112.0;
    let drawn = |seat: Seat| group.consumers.len() <= MOST_ROWS || rows.iter().any(|row| row.0 == seat);
    for consumer in group.consumers.iter().filter(|consumer| drawn(consumer.seat)) {
        let links = rows.iter().filter(|row| row.0 == consumer.seat);
        let wire = if consumer.running { "wire" } else { "wire unread" };
        let mut parts: Vec<Shape> =
            links.map(|row| Shape::path(wire, curve((775.0, row.1), (CARDS_X, y + 24.0)))).collect();
        parts.push(Shape::rect(
            if consumer.running { "card-outline" } else { "card-outline down" },
            [CARDS_X, y, WIDTH - MARGIN - CARDS_X, 48.0],
            8.0,
        ));
        parts.push(Shape::text(
            "heading",
            CARDS_X + 12.0,
            y + 20.0,
            cut(
                format!("{}: {}", consumer.name, consumer.partitions.join(" ")).trim_end_matches([':', ' ']).into(),
                34,
            ),
        ));
        parts.push(Shape::text("note", CARDS_X + 12.0, y + 38.0, cut(words::text(&consumer.status), 48)));
        shapes.push(Shape::group(&hue(consumer.seat), parts));
        y += 56.0;
    }
    y
}

/// Quoted, and defused if a spreadsheet would take it for a formula.
fn csv_text(text: &str) -> String {
    let guard =
        if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

pub fn lag_csv(run: &Run) -> String {
    let rows = run.lag_samples().map(|(at, group, lag)| format!("{},{},{lag}\r\n", at / 1000, csv_text(group)));
    ["time_ms,group,lag\r\n".into()].into_iter().chain(rows).collect()
}

pub fn events_csv(run: &Run) -> String {
    let rows = run.events().map(|event| {
        let group = event.group.map_or("", |group| run.group_name(group));
        let texts = [group, &words::text(&event.message), &words::detail(&event.message)].map(csv_text);
        format!("{},{},{}\r\n", event.at / 1000, event.message.key.trim_start_matches("event."), texts.join(","))
    });
    ["time_ms,kind,group,event,detail\r\n".into()].into_iter().chain(rows).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(csv_text("=SUM(A1)"), "\"'=SUM(A1)\"");
        assert_eq!(csv_text(" @x, \"y\""), "\"' @x, \"\"y\"\"\"");
        let mut xml = String::new();
        Shape::text("", 0.0, 0.0, "<script>&\u{1}".into()).write_xml(&mut xml);
        assert_eq!(xml, "<text x=\"0\" y=\"0\">&lt;script&gt;&amp; </text>");
    }
}
