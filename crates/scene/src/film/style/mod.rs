//! Applies the page's style sheets to shapes here, so that a file needs only plain classes and plain colours.
//!
//! Editors, slide programs and converters know neither variables nor `:is`, and would draw the sheets' shapes black.

mod selector;
mod value;

use crate::{STYLES, Shape, number};
use selector::{Element, Selector, enclosed, split};
use std::collections::BTreeMap;
use value::{Values, resolve};

/// Those that mean something only in the page. The font is the same throughout, and is written once.
const LEFT_OUT: [&str; 6] = ["color", "color-scheme", "font-family", "font-variant-numeric", "line-height", "overflow"];
const NOT_INHERITED: [&str; 1] = ["scale"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheme {
    Light,
    Dark,
}

/// What a shape looks like in each scheme, as properties and their values.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Paint([Values; 2]);

impl Paint {
    pub fn values(&self, scheme: Scheme) -> &Values {
        &self.0[scheme as usize]
    }
}

struct Rule {
    selector: Selector<'static>,
    declarations: &'static str,
}

/// A place in a drawing, as far as styles can tell places apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Context(usize);

struct Styled {
    path: Vec<Element>,
    values: [Values; 2],
    /// Once it has been asked for.
    paint: Option<usize>,
}

pub(super) struct Cascade {
    /// The weakest first.
    rules: Vec<Rule>,
    styled: Vec<Styled>,
    /// By the parent, the element and its own `font-size`.
    known: BTreeMap<(Context, Element, Option<String>), Context>,
    pub paints: Vec<Paint>,
}

/// Each rule's selectors and declarations. At-rules are left out: they are about motion, which a film has its own of.
fn blocks(mut sheet: &str) -> impl Iterator<Item = (&str, &str)> {
    let all = std::iter::from_fn(move || {
        let (head, rest) = sheet.split_once('{')?;
        let (body, rest) = enclosed(rest, '{', '}')?;
        sheet = rest;
        Some((uncommented(head), body))
    });
    all.filter(|(head, _)| !head.starts_with('@'))
}

/// Comments stand on lines of their own, before what they explain.
fn uncommented(text: &str) -> &str {
    text.rsplit("*/").next().unwrap_or_default().trim()
}

fn declarations(body: &str) -> impl Iterator<Item = (&str, &str)> {
    split(body, ';').filter_map(|line| uncommented(line).split_once(':')).map(|(name, value)| (name, value.trim()))
}

impl Cascade {
    /// Outside everything.
    pub const OUTSIDE: Context = Context(0);

    pub fn new() -> Self {
        let mut rules = Vec::new();
        for (selectors, declarations) in blocks(STYLES) {
            for selector in Selector::list(selectors).unwrap_or_default() {
                let weight = selector.specificity();
                let place = rules.partition_point(|rule: &Rule| rule.selector.specificity() <= weight);
                rules.insert(place, Rule { selector, declarations });
            }
        }
        let outside = Styled { path: Vec::new(), values: Default::default(), paint: None };
        Self { rules, styled: vec![outside], known: BTreeMap::new(), paints: Vec::new() }
    }

    pub fn enter(&mut self, parent: Context, shape: &Shape) -> Context {
        let element = Element {
            tag: shape.tag,
            class: shape.attribute("class").unwrap_or_default().into(),
            attributes: shape.attributes.iter().map(|attribute| attribute.0).collect(),
        };
        let key = (parent, element, shape.attribute("font-size").map(|size| format!("{size}px")));
        if let Some(&context) = self.known.get(&key) {
            return context;
        }
        let above = &self.styled[parent.0];
        let path: Vec<Element> = above.path.iter().chain([&key.1]).cloned().collect();
        let rules = self.rules.iter().filter(|rule| rule.selector.matches(&path));
        let own: Vec<_> = rules.flat_map(|rule| declarations(rule.declarations)).collect();
        let values = [Scheme::Light, Scheme::Dark].map(|scheme| {
            let mut values = above.values[scheme as usize].clone();
            values.retain(|name, _| !NOT_INHERITED.contains(name));
            values.extend(key.2.clone().map(|size| ("font-size", size)));
            declare(&mut values, &own, scheme);
            values
        });
        let context = Context(self.styled.len());
        self.styled.push(Styled { path, values, paint: None });
        self.known.insert(key, context);
        context
    }

    /// An index into `paints`. None for what is not to be seen.
    pub fn paint(&mut self, context: Context) -> Option<usize> {
        let Styled { path, values, paint } = &mut self.styled[context.0];
        let is = |name, value: &str| values[0].get(name).is_some_and(|own| own == value);
        let is_stroked = values[0].contains_key("stroke") && !is("stroke", "none");
        if is("visibility", "hidden") || (is("fill", "none") && !is_stroked) {
            return None;
        }
        let is_text = path.last().is_some_and(|element| element.tag == "text");
        let matters = |name: &str| match name.split('-').next().unwrap_or_default() {
            "" => false,
            "font" | "text" if !is_text => false,
            "stroke" => is_stroked,
            _ => !LEFT_OUT.contains(&name),
        };
        let plain = |values: &Values| {
            let colour = |value| values.get("color").filter(|_| value == "currentcolor").unwrap_or(value).clone();
            values.iter().filter(|(name, _)| matters(name)).map(|(name, value)| (*name, colour(value))).collect()
        };
        Some(*paint.get_or_insert_with(|| super::index_in(&mut self.paints, Paint(values.each_ref().map(plain)))))
    }

    pub fn value(&self, context: Context, name: &str) -> &str {
        self.styled[context.0].values[0].get(name).map_or("", String::as_str)
    }
}

/// Variables come first, since a weaker rule may use one that a stronger rule sets.
fn declare(values: &mut Values, declared: &[(&'static str, &str)], scheme: Scheme) {
    let opacity = |values: &Values| values.get("opacity").and_then(|value| value.parse::<f64>().ok());
    let outer = opacity(values);
    for are_variables in [true, false] {
        for (name, value) in declared.iter().filter(|(name, _)| name.starts_with("--") == are_variables) {
            values.extend(resolve(value, values, scheme).map(|value| (*name, value)));
        }
    }
    // A file's groups have no styles, so each shape takes its share of their opacity.
    if let Some((outer, own)) = outer.zip(opacity(values)).filter(|_| declared.iter().any(|own| own.0 == "opacity")) {
        values.insert("opacity", number(outer * own));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of the last of these tags and classes, each inside the one before.
    fn paint(path: &[(&'static str, &str)]) -> Option<Paint> {
        let mut cascade = Cascade::new();
        let shapes = [("svg", "lab")].iter().chain(path).map(|&(tag, class)| Shape::new(tag, class, &[]));
        let context = shapes.fold(Cascade::OUTSIDE, |context, shape| cascade.enter(context, &shape));
        cascade.paint(context).map(|index| cascade.paints[index].clone())
    }

    fn light_and_dark(path: &[(&'static str, &str)], name: &str) -> [String; 2] {
        paint(path).unwrap().0.map(|values| values[name].clone())
    }

    #[test]
    fn everything_in_the_style_sheets_is_understood() {
        let mut cascade = Cascade::new();
        let root = cascade.enter(Cascade::OUTSIDE, &Shape::new("svg", "lab", &[]));
        for (selectors, body) in blocks(STYLES) {
            assert!(Selector::list(selectors).is_some(), "{selectors}");
            for (name, value) in declarations(body) {
                let plain = resolve(value, &cascade.styled[root.0].values[0], Scheme::Light);
                let is_plain =
                    |plain: String| !plain.contains('(') || plain.starts_with("rgba") || plain == "url(#nobody)";
                assert!(plain.is_some_and(is_plain), "{selectors} {name}: {value}");
            }
        }
    }

    #[test]
    fn a_shape_gets_what_a_browser_would_give_it() {
        let body = ("rect", "body");
        assert_eq!(light_and_dark(&[("g", "chip hue-1"), body], "fill"), ["#0a7d56", "#4fcf9c"]);
        assert_eq!(light_and_dark(&[("g", "chip heir hue-1"), body], "fill"), ["#ddede7", "#21393a"]);
        assert_eq!(light_and_dark(&[("g", "arrow bad"), ("path", "shaft")], "stroke"), ["#b92f17", "#ff9a85"]);
        assert_eq!(light_and_dark(&[("text", "said strong")], "font-size"), ["12px", "12px"]);
        assert_eq!(light_and_dark(&[("text", "said")], "font-size"), ["11.5px", "11.5px"]);
        assert_eq!(light_and_dark(&[("g", "offline"), ("g", "tape"), ("text", "")], "opacity"), ["0.45", "0.45"]);
        assert_eq!(paint(&[("g", "earlier"), ("text", "")]), None);
    }
}
