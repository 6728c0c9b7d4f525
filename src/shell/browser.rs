//! The browser's services. Storage and the clipboard may be refused, and the page works without them.

use crate::blob::read_text;
use crate::state::{Bookmark, Refused, Stamp, Storage};
use gloo::utils::{document, window};
use js_sys::{Array, Intl, Object, Reflect};
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use offsetlab_sim::scenario::limits;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, BlobPropertyBag, CanvasRenderingContext2d, HtmlCanvasElement, HtmlElement, HtmlImageElement, Response,
};

/// Milliseconds on the page's own clock.
pub fn now() -> f64 {
    // Looking it up costs more than reading it.
    thread_local!(static CLOCK: Option<web_sys::Performance> = window().performance());
    CLOCK.with(|clock| clock.as_ref().map_or(0.0, web_sys::Performance::now))
}

/// Milliseconds since 1970.
pub fn date() -> u64 {
    js_sys::Date::now() as u64
}

pub fn prefers_stillness() -> bool {
    window().match_media("(prefers-reduced-motion: reduce)").ok().flatten().is_some_and(|query| query.matches())
}

#[derive(Clone, Copy)]
pub enum WebStorage {
    Local,
    Session,
}

impl WebStorage {
    /// Asked for at each use, so that a figure never asks at all.
    fn area(self) -> Option<web_sys::Storage> {
        match self {
            Self::Local => window().local_storage().ok()?,
            Self::Session => window().session_storage().ok()?,
        }
    }
}

impl Storage for WebStorage {
    fn get(&self, key: &str) -> Option<String> {
        self.area()?.get_item(key).ok()?
    }

    fn set(&self, key: &str, value: &str) -> Result<(), Refused> {
        self.area().and_then(|area| area.set_item(key, value).ok()).ok_or(Refused)
    }

    fn remove(&self, key: &str) {
        _ = self.area().map(|area| area.remove_item(key));
    }

    fn keys(&self) -> Vec<String> {
        self.area().iter().flat_map(|area| Object::keys(area)).filter_map(|key| key.as_string()).collect()
    }
}

pub fn stamp(how: Stamp, address: Option<&str>, bookmark: &Bookmark) {
    let state = JsValue::from(serde_json::to_string(bookmark).expect("it is plain data"));
    _ = window().history().and_then(|history| match how {
        Stamp::Push => history.push_state_with_url(&state, "", address),
        Stamp::Replace => history.replace_state_with_url(&state, "", address),
    });
}

pub fn bookmark() -> Bookmark {
    let state = window().history().and_then(|history| history.state()).unwrap_or_default();
    state.as_string().and_then(|state| serde_json::from_str(&state).ok()).unwrap_or_default()
}

/// Plural forms are written in CLDR's order, leaving out those that the language lacks.
pub fn use_words(language: &str, translation: &str) {
    let rules = Intl::PluralRules::new(&Array::of1(&language.into()), &Object::new());
    let used = Array::from(&Reflect::get(&rules.resolved_options(), &"pluralCategories".into()).unwrap_or_default());
    let mut forms = vec!["zero", "one", "two", "few", "many", "other"];
    forms.retain(|form| used.includes(&(*form).into(), 0));
    let plural_form = move |count: u64| {
        let category = String::from(rules.select(count as f64));
        forms.iter().position(|form| *form == category).unwrap_or(0)
    };
    crate::words::switch_to(translation, Box::new(plural_form));
}

pub async fn fetch_text(url: &str) -> Result<String, Message> {
    let failed = |status: u16| msg!("notice.fetch_failed", url = url, status = status.to_string());
    let response =
        JsFuture::from(window().fetch_with_str(url)).await.map_err(|_| msg!("notice.unreachable", url = url))?;
    let response: Response = response.unchecked_into();
    let body = response.blob().ok().filter(|_| response.ok()).ok_or_else(|| failed(response.status()))?;
    read_text(&JsFuture::from(body).await.map_err(|_| failed(response.status()))?.unchecked_into(), limits::FILE_BYTES)
        .await
}

pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

fn address_of(text: &str, media_type: &str) -> Result<String, JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    web_sys::Url::create_object_url_with_blob(&Blob::new_with_str_sequence_and_options(
        &Array::of1(&text.into()),
        &options,
    )?)
}

fn download(name: &str, address: &str) -> Result<(), JsValue> {
    let link: HtmlElement = document().create_element("a")?.unchecked_into();
    link.set_attribute("href", address)?;
    link.set_attribute("download", name)?;
    link.click();
    Ok(())
}

pub fn save(name: &str, media_type: &str, text: &str) {
    _ = address_of(text, media_type).and_then(|address| download(name, &address));
}

/// At twice its size, for sharp slides.
pub async fn save_png(name: &str, svg: &str) -> Result<(), JsValue> {
    let image = HtmlImageElement::new()?;
    image.set_src(&address_of(svg, "image/svg+xml")?);
    JsFuture::from(image.decode()).await?;
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    let (width, height) = (f64::from(image.width()), f64::from(image.height()));
    let ratio = offsetlab_scene::poster::pixel_ratio(width, height);
    canvas.set_width((width * ratio) as u32);
    canvas.set_height((height * ratio) as u32);
    let context: CanvasRenderingContext2d = canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    context.scale(ratio, ratio)?;
    context.draw_image_with_html_image_element(&image, 0.0, 0.0)?;
    download(name, &canvas.to_data_url()?)
}
