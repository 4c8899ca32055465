//! Mends values that serde buffers, as it does for `flatten`, `untagged` and `tag`.
//!
//! A buffer takes a value without saying what type it will need, so the only way to learn that
//! `7.0` should have been `7`, or `"7"` a number, is to parse again.

use std::collections::BTreeSet;

use super::Mismatch;

/// The bytes that further attempts may parse in all. There are always a few attempts.
const EFFORT: usize = 256 << 10;

#[derive(Default)]
pub struct Mends {
    /// The offsets of the values to hand over mended.
    chosen: BTreeSet<usize>,
    /// Whole numbers with a fraction or exponent that were taken as any value.
    numbers: BTreeSet<usize>,
    /// Strings that hold other JSON and were taken as any value.
    strings: Vec<(usize, String)>,
}

impl Mends {
    /// Notes a number, and says whether to mend it.
    pub fn number(&mut self, at: usize) -> bool {
        self.numbers.insert(at);
        self.chosen.contains(&at)
    }

    /// Notes a string, and says whether to mend it.
    pub fn string(&mut self, at: usize, text: &str) -> bool {
        if self.strings.last().is_none_or(|(last, _)| *last < at) {
            self.strings.push((at, text.to_owned()));
        }
        self.chosen.contains(&at)
    }
}

/// Parses once, and keeps the value if that succeeds.
type Attempt<'f> = &'f mut dyn FnMut(&mut Mends) -> Result<(), Mismatch>;

struct Search<'f> {
    attempt: Attempt<'f>,
    mends: Mends,
    attempts_left: usize,
}

/// Succeeds if an attempt does. The last one that does has the fewest mends that were found.
pub fn search(length: usize, attempt: Attempt<'_>) -> Result<(), Mismatch> {
    let mut mends = Mends::default();
    let Err(first) = attempt(&mut mends) else {
        return Ok(());
    };
    let attempts_left = (EFFORT / length.max(1)).clamp(4, 128);
    let mut search = Search {
        attempt,
        mends,
        attempts_left,
    };
    search.mend(first)?;
    let numbers = Vec::from_iter(search.mends.numbers.iter().copied());
    search.spare(&numbers);
    Ok(())
}

impl Search<'_> {
    fn attempt(&mut self) -> Option<Result<(), Mismatch>> {
        self.attempts_left = self.attempts_left.checked_sub(1)?;
        Some((self.attempt)(&mut self.mends))
    }

    /// Mends all numbers, and each string that is refused, until the value parses.
    fn mend(&mut self, mut mismatch: Mismatch) -> Result<(), Mismatch> {
        let mut tried = BTreeSet::new();
        loop {
            let Mends {
                chosen,
                numbers,
                strings,
            } = &mut self.mends;
            let refused = mismatch.refused_string();
            let mut refused = strings
                .iter()
                .filter(|(_, text)| Some(&**text) == refused.as_deref());
            let string = refused.find(|(at, _)| tried.insert(*at)).map(|(at, _)| *at);
            let before = chosen.len();
            chosen.extend(numbers.iter().chain(&string));
            let outcome = (chosen.len() > before).then(|| self.attempt()).flatten();
            match (outcome, string) {
                (None, _) => return Err(mismatch),
                (Some(Ok(())), _) => return Ok(()),
                // An equal string that the type does want as a string.
                (Some(Err(other)), Some(at))
                    if other.refused_string().is_none() && self.has_twin(at) =>
                {
                    self.mends.chosen.remove(&at);
                }
                (Some(Err(other)), _) => mismatch = other,
            }
        }
    }

    /// Whether the string at `at` comes again later.
    fn has_twin(&self, at: usize) -> bool {
        let mut rest = self
            .mends
            .strings
            .iter()
            .skip_while(|(found, _)| *found != at);
        let string = rest.next().map(|(_, text)| text);
        rest.any(|(_, text)| Some(text) == string)
    }

    /// Takes back the mends among `numbers` that the type does not need, half by half.
    fn spare(&mut self, numbers: &[usize]) {
        if numbers.is_empty() || self.attempts_left == 0 {
            return;
        }
        self.mends
            .chosen
            .retain(|at| numbers.binary_search(at).is_err());
        if matches!(self.attempt(), Some(Ok(()))) {
            return;
        }
        self.mends.chosen.extend(numbers);
        if let Some((first, second)) = numbers
            .split_at_checked(numbers.len() / 2)
            .filter(|_| numbers.len() > 1)
        {
            self.spare(first);
            self.spare(second);
        }
    }
}
