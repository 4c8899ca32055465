//! Keeps the work on one value's patterns within a multiple of its length.
//!
//! Even without backtracking, a match can take the text's length times the pattern's. The validator
//! gives a keyword no context, so what is left to spend is kept on the thread.

use std::cell::Cell;

const BASE: usize = 1 << 24;
const FOR_EACH_BYTE: usize = 64;

thread_local! {
    /// `None` once it has not been enough.
    static LEFT: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Also tells whether every pattern could be matched.
pub fn bounded<T>(bytes: usize, validate: impl FnOnce() -> T) -> (T, bool) {
    LEFT.set(Some(
        bytes.saturating_mul(FOR_EACH_BYTE).saturating_add(BASE),
    ));
    (validate(), LEFT.take().is_some())
}

/// False if there is not so much left.
pub fn spend(width: usize, text: &str) -> bool {
    let cost = width.saturating_mul(text.len());
    LEFT.set(LEFT.get().and_then(|left| left.checked_sub(cost)));
    LEFT.get().is_some()
}

/// About how many places in `pattern` a match can be at, at once.
pub fn width(pattern: &str) -> usize {
    // The places of each group that is open, and of the latest atom or group.
    let (mut outer, mut sum, mut last) = (Vec::new(), 0usize, 0usize);
    let (mut rest, mut forks) = (pattern.chars(), usize::from(!pattern.starts_with('^')));
    while let Some(sign) = rest.next() {
        match sign {
            '(' => outer.push(std::mem::take(&mut sum)),
            ')' => {
                last = sum;
                sum = sum.saturating_add(outer.pop().unwrap_or_default());
            }
            '*' | '+' | '?' | '|' => forks += 1,
            '{' if rest.as_str().starts_with(|it: char| it.is_ascii_digit()) => {
                let counts = String::from_iter(rest.by_ref().take_while(|it| *it != '}'));
                let most = counts
                    .split(',')
                    .filter_map(|it| it.trim().parse().ok())
                    .max();
                let repeated = last.saturating_mul(most.unwrap_or(1));
                (sum, last) = (sum.saturating_add(repeated), repeated);
                forks += usize::from(counts.contains(',')) + usize::from(most.is_none());
            }
            _ => {
                skip_rest_of_atom(sign, &mut rest);
                (sum, last) = (sum.saturating_add(1), 1);
            }
        }
    }
    // As `^.{1,2000}$`, it begins at one place, and only its one count can vary.
    match forks <= 1
        && pattern.starts_with('^')
        && pattern.matches(['{', '(', '*', '+']).count() <= 1
    {
        true => pattern.len(),
        false => outer.into_iter().fold(sum, usize::saturating_add),
    }
}

fn skip_rest_of_atom(first: char, rest: &mut std::str::Chars<'_>) {
    let mut is_escaped = first == '\\';
    while is_escaped || first == '[' {
        match rest.next() {
            Some(']') if !is_escaped => break,
            Some(sign) => is_escaped = !is_escaped && sign == '\\',
            None => break,
        }
    }
}
