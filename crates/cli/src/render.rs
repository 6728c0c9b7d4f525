//! `offsetlab render`.

use crate::failure::{Failure, bad_input};
use crate::input::{acted_out, read_scenario, stretch};
use crate::progress::{Progress, SLICE};
use crate::words::Language;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use offsetlab_scene::film::{Filming, Order, Scheme, USUAL_WIDTH, WIDTHS};
use offsetlab_sim::Scenario;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::{Micros, SECOND};
use std::path::Path;

#[derive(clap::Args)]
pub struct Options {
    /// The scene, if not the one that the scenario's view names.
    #[arg(long, value_parser = named(&Scene::NAMES))]
    scene: Option<Scene>,
    /// Animate from this time, such as 15s. Without it the picture is a still.
    #[arg(long, value_parser = crate::input::duration)]
    from: Option<Micros>,
    /// The time of the still, or the end of the animation, instead of the scenario's end.
    #[arg(long, value_parser = crate::input::duration)]
    until: Option<Micros>,
    /// Animate the stretch that the scenario's view.loop gives.
    #[arg(long = "loop", conflicts_with_all = ["from", "until"])]
    repeats: bool,
    /// The group, if not the one that the scenario shows first.
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// Keep to one theme instead of following the viewer's.
    #[arg(long, value_parser = named(&[("light", Scheme::Light), ("dark", Scheme::Dark)]))]
    theme: Option<Scheme>,
    /// The language of the picture's words.
    #[arg(long, default_value = "en")]
    lang: Language,
    /// In pixels.
    #[arg(long, default_value_t = USUAL_WIDTH,
        value_parser = clap::value_parser!(u32).range(i64::from(*WIDTHS.start())..=i64::from(*WIDTHS.end())))]
    width: u32,
}

fn named<T: Copy + Send + Sync>(names: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    let value = |name: String| names.iter().find(|known| known.0 == name).expect("only these names get here").1;
    PossibleValuesParser::new(names.iter().map(|known| known.0)).map(value)
}

/// Without a `duration` a scenario ends at its last timeline entry, when nothing has come of that yet.
fn ending(scenario: &Scenario) -> Micros {
    const AFTERMATH: Micros = 10 * SECOND;
    let document = scenario.document();
    let ends_abruptly = document.get("duration").is_none() && document["timeline"].get(0).is_some();
    (scenario.duration() + if ends_abruptly { AFTERMATH } else { 0 }).min(limits::DURATION)
}

pub fn render(file: &Path, options: Options, out: &mut String) -> Result<(), Failure> {
    let Options { scene, from, until, repeats, group, theme, lang, width } = options;
    let written = read_scenario(file)?;
    let (scenario, end) = acted_out(file, &written)?.unwrap_or((written.clone(), ending(&written)));
    let view = scenario.presentation();
    let stretch = match repeats {
        true => view.repeat.clone().ok_or_else(|| bad_input(file, "--loop needs a loop in the scenario's view."))?,
        false => stretch(file, from.or(until).unwrap_or(end), until, end)?,
    };
    let order = Order { scene: scene.unwrap_or(view.scene), group, stretch, width, theme };
    let words = lang.catalogue();
    let refused = |cause| bad_input(file, Language::En.catalogue().text(&cause));
    let mut filming = Filming::new(&scenario, order).map_err(refused)?;
    let progress = Progress::bar("Drawing", 100);
    while !filming.work(SLICE, &words) {
        progress.set(filming.percent());
    }
    *out = filming.finish(&words);
    Ok(())
}
