//! The selectors that the drawings' style sheets use: tags, classes, `[attribute]`, `:is`, `:not`, `:where`, and the
//! child and descendant combinators.

/// All that a selector can tell about a shape.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Element {
    pub tag: &'static str,
    pub class: String,
    pub attributes: Vec<&'static str>,
}

enum Test<'a> {
    Tag(&'a str),
    Class(&'a str),
    Attribute(&'a str),
    Is(Vec<Selector<'a>>),
    Where(Vec<Selector<'a>>),
    Not(Vec<Selector<'a>>),
    Parent(Selector<'a>),
    Ancestor(Selector<'a>),
}

pub(super) struct Selector<'a>(Vec<Test<'a>>);

/// Cuts at each `separator` that is outside all parentheses.
pub(super) fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_cut = move |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == separator && depth == 0
    };
    text.split(is_cut).map(str::trim).filter(|piece| !piece.is_empty())
}

/// For text that begins after an opening bracket: what is inside, and what follows.
pub(super) fn enclosed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let mut depth = 1;
    text.split_once(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    })
}

fn name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '-' && c != '_').unwrap_or(text.len()))
}

impl<'a> Selector<'a> {
    /// None if it has anything that is not understood.
    pub fn list(text: &'a str) -> Option<Vec<Self>> {
        split(text, ',').map(Self::parse).collect()
    }

    fn parse(text: &'a str) -> Option<Self> {
        let mut context = None;
        for piece in split(text, ' ') {
            context = Some(match (piece, context) {
                (">", Some(Test::Ancestor(parent))) => Test::Parent(parent),
                (_, context) => Test::Ancestor(Self(Self::tests(piece)?.into_iter().chain(context).collect())),
            });
        }
        if let Some(Test::Ancestor(whole)) = context { Some(whole) } else { None }
    }

    fn tests(compound: &'a str) -> Option<Vec<Test<'a>>> {
        let (tag, mut rest) = name(compound.trim_start_matches('*'));
        let mut tests = Vec::from_iter((!tag.is_empty()).then_some(Test::Tag(tag)));
        while let Some((sign, after)) = rest.split_at_checked(1) {
            let (word, after) = name(after);
            rest = after;
            tests.push(match sign {
                "." => Test::Class(word),
                "[" => {
                    rest = after.strip_prefix(']')?;
                    Test::Attribute(word)
                }
                ":" => {
                    let (inside, after) = enclosed(after.strip_prefix('(')?, '(', ')')?;
                    rest = after;
                    match word {
                        "is" => Test::Is(Self::list(inside)?),
                        "where" => Test::Where(Self::list(inside)?),
                        "not" => Test::Not(Self::list(inside)?),
                        _ => return None,
                    }
                }
                _ => return None,
            });
        }
        Some(tests)
    }

    pub fn specificity(&self) -> u32 {
        let weight = |test: &Test<'a>| match test {
            Test::Where(_) => 0,
            Test::Tag(_) => 1,
            Test::Class(_) | Test::Attribute(_) => 100,
            Test::Is(any) | Test::Not(any) => any.iter().map(Self::specificity).max().unwrap_or(0),
            Test::Parent(outer) | Test::Ancestor(outer) => outer.specificity(),
        };
        self.0.iter().map(weight).sum()
    }

    /// `path` leads from the root to the element.
    pub fn matches(&self, path: &[Element]) -> bool {
        let Some((element, above)) = path.split_last() else { return false };
        self.0.iter().all(|test| match test {
            Test::Tag(tag) => element.tag == *tag,
            Test::Class(class) => element.class.split(' ').any(|own| own == *class),
            Test::Attribute(name) => element.attributes.contains(name),
            Test::Is(any) | Test::Where(any) => any.iter().any(|one| one.matches(path)),
            Test::Not(any) => !any.iter().any(|one| one.matches(path)),
            Test::Parent(parent) => parent.matches(above),
            Test::Ancestor(ancestor) => (1..=above.len()).any(|depth| ancestor.matches(&above[..depth])),
        })
    }
}
