//! Markup that is made again only when what it shows has changed.

use std::any::Any;
use std::rc::Rc;
use yew::prelude::*;

/// One component serves every use, since each kind of Yew component adds several kilobytes to the download.
pub fn memo<T: PartialEq + 'static>(shown: T, draw: fn(&T) -> Html) -> Html {
    fn build(drawing: Rc<dyn Drawing>) -> Html {
        html! { <Memo {drawing} edition={crate::words::edition()} /> }
    }
    build(Rc::new((shown, draw)))
}

trait Drawing: Any {
    fn is_same(&self, other: &dyn Any) -> bool;
    fn draw(&self) -> Html;
}

impl<T: PartialEq + 'static> Drawing for (T, fn(&T) -> Html) {
    fn is_same(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| other.0 == self.0)
    }

    fn draw(&self) -> Html {
        self.1(&self.0)
    }
}

#[derive(Properties)]
struct Props {
    drawing: Rc<dyn Drawing>,
    edition: u32,
}

impl PartialEq for Props {
    fn eq(&self, other: &Self) -> bool {
        self.edition == other.edition && self.drawing.is_same(&*other.drawing)
    }
}

struct Memo;

impl Component for Memo {
    type Message = ();
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self
    }

    fn view(&self, context: &Context<Self>) -> Html {
        context.props().drawing.draw()
    }
}
