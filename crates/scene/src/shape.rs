//! SVG elements as plain values.

use std::fmt::Write;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }
}

impl Rect {
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width, height }
    }

    pub fn right(&self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(&self) -> f64 {
        self.y + self.height
    }

    pub fn middle(&self) -> f64 {
        self.y + self.height / 2.0
    }

    pub fn corner(&self) -> Point {
        Point::new(self.x, self.y)
    }

    pub fn contains(&self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    pub(crate) fn inset(&self, by: f64) -> Self {
        Self::new(self.x + by, self.y + by, self.width - 2.0 * by, self.height - 2.0 * by)
    }

    /// The same size at the origin.
    pub(crate) fn local(&self) -> Self {
        Self::new(0.0, 0.0, self.width, self.height)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    pub tag: &'static str,
    /// Says which shape of the previous frame this one is.
    pub key: Option<String>,
    /// Its position and scale, to which it is seen to move.
    pub place: Option<(Point, f64)>,
    pub attributes: Vec<(&'static str, String)>,
    pub text: String,
    pub children: Vec<Shape>,
}

/// To a hundredth, which no screen can tell from exact.
pub fn number(value: f64) -> String {
    ((value * 100.0).round() / 100.0 + 0.0).to_string()
}

/// Any text as XML's text, or as an attribute's value.
pub(crate) fn escape(text: &str) -> String {
    let legal = text.replace(|c: char| (c.is_control() && c != '\n') || c == '\u{fffe}' || c == '\u{ffff}', " ");
    legal.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Path data: each command with its numbers.
pub(crate) fn path_data(commands: &[(char, &[f64])]) -> String {
    let mut data = String::new();
    for (command, numbers) in commands {
        data.push(*command);
        numbers.iter().for_each(|value| _ = write!(data, "{} ", number(*value)));
    }
    data
}

impl Shape {
    pub(crate) fn new(tag: &'static str, class: &str, numbers: &[(&'static str, f64)]) -> Self {
        let numbers = numbers.iter().map(|&(name, value)| (name, number(value)));
        let attributes = (!class.is_empty()).then(|| ("class", class.to_owned())).into_iter().chain(numbers).collect();
        Self { tag, attributes, ..Self::default() }
    }

    pub(crate) fn rect(class: &str, Rect { x, y, width, height }: Rect, radius: f64) -> Self {
        Self::new("rect", class, &[("x", x), ("y", y), ("width", width.max(0.0)), ("height", height), ("rx", radius)])
    }

    pub(crate) fn circle(class: &str, centre: Point, radius: f64) -> Self {
        Self::new("circle", class, &[("cx", centre.x), ("cy", centre.y), ("r", radius)])
    }

    pub(crate) fn text(class: &str, x: f64, y: f64, text: String) -> Self {
        Self { text, ..Self::new("text", class, &[("x", x), ("y", y)]) }
    }

    pub(crate) fn path(class: &str, data: String) -> Self {
        Self::new("path", class, &[]).with("d", data)
    }

    /// A tooltip for the group that it is in.
    pub(crate) fn title(text: String) -> Self {
        Self { text, ..Self::new("title", "", &[]) }
    }

    pub(crate) fn group(class: &str, children: Vec<Self>) -> Self {
        Self { children, ..Self::new("g", class, &[]) }
    }

    pub(crate) fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.attributes.push((name, value.to_string()));
        self
    }

    pub(crate) fn keyed(self, key: impl ToString) -> Self {
        Self { key: Some(key.to_string()), ..self }
    }

    pub(crate) fn at(self, point: Point) -> Self {
        self.scaled_at(point, 1.0)
    }

    pub(crate) fn scaled_at(self, point: Point, scale: f64) -> Self {
        Self { place: Some((point, scale)), ..self }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.0 == name).map(|attribute| &*attribute.1)
    }

    pub(crate) fn write_xml(&self, out: &mut String) {
        _ = write!(out, "<{}", self.tag);
        self.attributes.iter().for_each(|(name, value)| _ = write!(out, " {name}=\"{}\"", escape(value)));
        if let Some((Point { x, y }, scale)) = self.place {
            _ = write!(out, " transform=\"translate({} {}) scale({})\"", number(x), number(y), number(scale));
        }
        _ = write!(out, ">{}", escape(&self.text));
        self.children.iter().for_each(|child| child.write_xml(out));
        _ = write!(out, "</{}>", self.tag);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        let mut xml = String::new();
        Shape::text("", 0.0, -0.001, "<script>&\u{1}".into()).with("data-owner", "\"").write_xml(&mut xml);
        assert_eq!(xml, "<text x=\"0\" y=\"0\" data-owner=\"&quot;\">&lt;script&gt;&amp; </text>");
    }
}
