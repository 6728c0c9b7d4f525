//! Matching a question, as a person would type it, against a few short texts.

/// Words that any question may have.
const STOP_WORDS: &str = "a about after all an and are as at be been between but by can could did difference do does \
    doesn don for from get gets happen happens has have how i if in into is isn it its kafka me mean means my not of \
    on or s should so t than that the their them there they this to use versus vs was we what when where which who \
    why will with work works would you your \
    а без будет бы в во все где делать для до его если есть же за зачем и из или к как какая какие какой кафка кафке \
    когда кто ли между меня мне мое мои мой моя на не ни нужен нужно о об от отличается по после почему при работает \
    разница с со такое то у чем что чтобы это я";
/// The first that fits is cut off, so the longer ones come first.
const ENDINGS: &str = "ing ies ied ed es s e y \
    ируются ируется ениями ениях ением ения ение ений ении аются яются ается яется ются ется ятся ится ться ами ями \
    ого его ому ему ыми ими ает яет ают яют ать ять ить еть ах ях ам ям ов ев ом ем ой ей ый ий ая яя ое ее ые ие ую \
    ых их ия ию ии ет ит ут ют ят ок ка ки ке ку а я ы и о е у ю ь";
const SHORTEST_STEM: usize = 3;
/// What a word counts for when it only begins another, as it does while it is being typed.
const PARTLY: f64 = 0.4;
/// A text that scores less than this share of the best is noise.
const CUT_OFF: f64 = 0.5;
const MOST_FOUND: usize = 5;

fn stem<'a>(word: &'a str) -> String {
    let is_long = |stem: &&str| stem.chars().count() >= SHORTEST_STEM;
    // Until none is left, since a noun may end as a verb does: «офсет», «офсеты».
    let shorter = |word: &&'a str| ENDINGS.split(' ').find_map(|ending| word.strip_suffix(ending).filter(is_long));
    let mut letters: Vec<char> = std::iter::successors(Some(word), shorter).last().unwrap_or(word).chars().collect();
    // So that "committed" is "commit", and «оффсет» is «офсет».
    letters.dedup_by(|next, letter| next == letter && letter.is_alphabetic());
    letters.into_iter().collect()
}

/// With a name such as `max.poll.records` as one word.
fn whole_words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('ё', "е");
    let words = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '_'));
    words.map(|word| word.trim_matches(['.', '_']).to_owned()).filter(|word| !word.is_empty()).collect()
}

fn is_telling(word: &str) -> bool {
    !STOP_WORDS.split(' ').any(|stop| stop == word)
}

/// Each name counts whole, and by its parts too.
fn stems(text: &str) -> Vec<String> {
    let words = whole_words(text);
    let parts = words.iter().filter(|word| word.contains(['.', '_'])).flat_map(|name| name.split(['.', '_']));
    let all = words.iter().map(String::as_str).chain(parts);
    let mut stems: Vec<_> = all.filter(|word| !word.is_empty() && is_telling(word)).map(stem).collect();
    stems.sort();
    stems.dedup();
    stems
}

fn likeness(asked: &str, known: &str) -> f64 {
    let begins = |long: &str, short: &str, least| short.chars().count() >= least && long.starts_with(short);
    match asked == known {
        true => 1.0,
        false if begins(known, asked, SHORTEST_STEM) || begins(asked, known, 2 * SHORTEST_STEM) => PARTLY,
        false => 0.0,
    }
}

/// The stems of each of its parts, and how much that part counts.
pub struct Text(Vec<(Vec<String>, f64)>);

impl Text {
    pub fn new(parts: &[(&str, f64)]) -> Self {
        Self(parts.iter().map(|&(text, weight)| (stems(text), weight)).collect())
    }

    /// The best part counts in full. The others add a little, since a text that repeats a word is about it.
    fn score(&self, asked: &str) -> f64 {
        let best = |stems: &[String]| stems.iter().map(|known| likeness(asked, known)).fold(0.0, f64::max);
        let scores = self.0.iter().map(|(stems, weight)| best(stems) * weight);
        0.8 * scores.clone().fold(0.0, f64::max) + 0.2 * scores.sum::<f64>()
    }
}

pub struct Query(Vec<String>);

impl Query {
    /// None if it has no word to go by yet.
    pub fn new(typed: &str) -> Option<Self> {
        Some(stems(typed)).filter(|stems| stems.iter().any(|stem| stem.chars().count() >= SHORTEST_STEM)).map(Self)
    }

    /// The places of the texts that match, the best first. A word counts for more the fewer of them have it.
    pub fn rank(&self, texts: &[Text]) -> Vec<usize> {
        let mut totals: Vec<(usize, f64)> = (0..texts.len()).map(|place| (place, 0.0)).collect();
        for asked in &self.0 {
            let scores: Vec<f64> = texts.iter().map(|text| text.score(asked)).collect();
            let having = scores.iter().filter(|&&score| score > 0.0).count().max(1);
            let rarity = (1.0 + texts.len() as f64 / having as f64).ln();
            totals.iter_mut().zip(scores).for_each(|((_, total), score)| *total += rarity * score);
        }
        totals.sort_by(|a, b| b.1.total_cmp(&a.1));
        let least = totals.first().map_or(0.0, |best| best.1 * CUT_OFF);
        totals.iter().take(MOST_FOUND).filter(|(_, total)| *total > least).map(|(place, _)| *place).collect()
    }

    pub fn names(&self, term: &str) -> bool {
        let is_asked = |known: String| self.0.iter().any(|asked| likeness(asked, &known) > 0.0);
        // Otherwise every question about a consumer would bring up `__consumer_offsets`.
        whole_words(term).iter().any(|word| match word.contains('_') {
            true => self.0.contains(&stem(word)),
            false => is_asked(stem(word)),
        })
    }

    /// One word is in too many explanations to choose among them.
    pub fn is_answered_by(&self, text: &str) -> bool {
        let known = stems(text);
        self.0.len() > 1 && self.0.iter().all(|asked| known.contains(asked))
    }
}
