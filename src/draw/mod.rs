//! Drawings as plain shapes, so that the page and an exported file show the same thing.

pub mod chart;
pub mod export;
pub mod tape;

use offsetlab_sim::view::Seat;
use std::fmt::Write;
use yew::Html;
use yew::virtual_dom::{VTag, VText};

const HUES: usize = 12;

/// The class that gives a consumer's things its colour.
pub fn hue(seat: Seat) -> String {
    format!("hue-{}", seat.hue % HUES)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    tag: &'static str,
    attributes: Vec<(&'static str, String)>,
    text: String,
    children: Vec<Shape>,
}

/// To a tenth, without the floating-point formatter's cost.
pub fn number(value: f64) -> String {
    let tenths = (value * 10.0).round() as i64;
    let sign = if tenths < 0 { "-" } else { "" };
    match tenths.abs() % 10 {
        0 => format!("{sign}{}", tenths.abs() / 10),
        tenth => format!("{sign}{}.{tenth}", tenths.abs() / 10),
    }
}

/// Path data: each command with its numbers.
pub fn path_data(commands: &[(char, &[f64])]) -> String {
    let mut data = String::new();
    for (command, numbers) in commands {
        data.push(*command);
        numbers.iter().for_each(|value| _ = write!(data, "{} ", number(*value)));
    }
    data
}

/// A link that leaves and arrives level.
pub fn curve(from: (f64, f64), to: (f64, f64)) -> String {
    let middle = (from.0 + to.0) / 2.0;
    path_data(&[('M', &[from.0, from.1]), ('C', &[middle, from.1, middle, to.1, to.0, to.1])])
}

/// Near enough for placing labels, in a proportional font at 11 px.
pub fn text_width(text: &str) -> f64 {
    text.chars().map(|c| if c.is_ascii() { 6.1 } else { 6.7 }).sum()
}

impl Shape {
    pub fn new(tag: &'static str, class: &str, numbers: &[(&'static str, f64)]) -> Self {
        let numbers = numbers.iter().map(|&(name, value)| (name, number(value)));
        let attributes = (!class.is_empty()).then(|| ("class", class.to_owned())).into_iter().chain(numbers).collect();
        Self { tag, attributes, text: String::new(), children: Vec::new() }
    }

    pub fn rect(class: &str, [x, y, width, height]: [f64; 4], radius: f64) -> Self {
        Self::new("rect", class, &[("x", x), ("y", y), ("width", width.max(0.0)), ("height", height), ("rx", radius)])
    }

    pub fn text(class: &str, x: f64, y: f64, text: String) -> Self {
        Self { text, ..Self::new("text", class, &[("x", x), ("y", y)]) }
    }

    pub fn path(class: &str, data: String) -> Self {
        Self::new("path", class, &[]).with("d", data)
    }

    /// A tooltip for the group that it is in.
    pub fn title(text: String) -> Self {
        Self { text, ..Self::new("title", "", &[]) }
    }

    pub fn group(class: &str, children: Vec<Self>) -> Self {
        Self { children, ..Self::new("g", class, &[]) }
    }

    pub fn svg(class: &str, width: f64, height: f64, children: Vec<Self>) -> Self {
        Self { children, ..Self::new("svg", class, &[("width", width), ("height", height)]) }
    }

    pub fn with(mut self, name: &'static str, value: String) -> Self {
        self.attributes.push((name, value));
        self
    }

    pub fn moved(self, x: f64, y: f64) -> Self {
        self.with("transform", format!("translate({} {})", number(x), number(y)))
    }

    pub fn into_html(self) -> Html {
        let mut tag = VTag::new(self.tag);
        self.attributes.into_iter().for_each(|(name, value)| tag.add_attribute(name, value));
        if !self.text.is_empty() {
            tag.add_child(VText::new(self.text).into());
        }
        self.children.into_iter().for_each(|child| tag.add_child(child.into_html()));
        tag.into()
    }

    pub fn write_xml(&self, out: &mut String) {
        let escape = |text: &str| {
            let legal =
                text.replace(|c: char| (c.is_control() && c != '\n') || c == '\u{fffe}' || c == '\u{ffff}', " ");
            legal.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
        };
        _ = write!(out, "<{}", self.tag);
        self.attributes.iter().for_each(|(name, value)| _ = write!(out, " {name}=\"{}\"", escape(value)));
        _ = write!(out, ">{}", escape(&self.text));
        self.children.iter().for_each(|child| child.write_xml(out));
        _ = write!(out, "</{}>", self.tag);
    }
}
