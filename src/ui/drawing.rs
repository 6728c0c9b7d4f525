//! The scene's shapes as elements. A keyed shape stays one element, so the browser can take it to its new place.

use offsetlab_scene::{Rect, Shape, number};
use yew::prelude::*;
use yew::virtual_dom::VTag;
use yew_autoprops::autoprops;

pub fn elements(shapes: &[Shape]) -> Html {
    shapes.iter().map(element).collect()
}

fn element(shape: &Shape) -> Html {
    let mut tag = VTag::new(shape.tag);
    tag.key = shape.key.as_deref().map(Into::into);
    for (name, value) in &shape.attributes {
        tag.add_attribute(name, value.clone());
    }
    // The property, since a strict content security policy forbids the attribute.
    if let Some((point, scale)) = shape.place {
        let (x, y) = (number(point.x), number(point.y));
        tag.add_property("style", format!("transform:translate({x}px,{y}px) scale({})", number(scale)));
    }
    if !shape.text.is_empty() {
        tag.add_child(shape.text.clone().into());
    }
    tag.add_children(shape.children.iter().map(element));
    tag.into()
}

/// The style that puts an element at a place in its area.
pub fn placed(rect: Rect) -> String {
    let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(number);
    format!("left:{x}px;top:{y}px;width:{width}px;height:{height}px")
}

/// Shapes in the coordinates of the element that they fill. Whatever they say is also said in text.
#[autoprops]
#[component]
pub fn Layer(shapes: &Vec<Shape>, #[prop_or_default] class: &Classes) -> Html {
    html! { <svg class={classes!("layer", class.clone())} aria-hidden="true">{elements(shapes)}</svg> }
}

/// Shapes that take room of their own.
#[autoprops]
#[component]
pub fn Picture(shapes: &Vec<Shape>, width: f64, height: f64, #[prop_or_default] label: &Option<AttrValue>) -> Html {
    html! {
        <svg width={number(width)} height={number(height)} role={label.is_some().then_some("img")}
            aria-label={label.clone()}
            aria-hidden={label.is_none().then_some("true")}>
            {elements(shapes)}
        </svg>
    }
}
