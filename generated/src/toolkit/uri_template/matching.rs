//! Matches without backtracking. A pass from the right notes, for each step, the offsets from
//! which the rest of the template can finish. A pass from the left then never takes a wrong turn.

use super::UriTemplate;
use super::found::Found;
use super::syntax::{Expression, Modifier, Part, Variable};
use crate::json::JsonMap;
use crate::syntax::percent;

enum Step<'t> {
    /// Either spelling.
    Literal([&'t str; 2]),
    Run(Run<'t>),
}

/// `lead` and then characters that are not in `stops`. With a lead it may be empty or absent.
struct Run<'t> {
    lead: &'t str,
    stops: String,
    holds: Holds<'t>,
}

#[derive(Clone, Copy)]
enum Holds<'t> {
    Value(&'t Variable),
    /// `name=value` pairs with this separator.
    Pairs(&'t str),
}

/// A set of offsets into the URI.
struct Offsets(Vec<u64>);

impl Offsets {
    #[inline]
    fn none(uri: &str) -> Self {
        Self(vec![0; uri.len() / 64 + 1])
    }

    #[inline]
    fn has(&self, at: usize) -> bool {
        self.0
            .get(at / 64)
            .is_some_and(|word| word >> (at % 64) & 1 == 1)
    }

    #[inline]
    fn set(&mut self, at: usize, is_in: bool) {
        if let Some(word) = self.0.get_mut(at / 64) {
            *word |= u64::from(is_in) << (at % 64);
        }
    }
}

#[inline]
pub fn values(template: &UriTemplate, uri: &str) -> Option<JsonMap<String>> {
    let steps = steps(&template.parts);
    if let Some(Step::Literal(spellings)) = steps.first() {
        spellings.iter().find(|start| uri.starts_with(**start))?;
    }
    let mut starts = Offsets::none(uri);
    starts.set(uri.len(), true);
    let mut ends_by_step = Vec::new();
    for step in steps.iter().rev() {
        let earlier = step.starts(uri, &starts);
        ends_by_step.push(std::mem::replace(&mut starts, earlier));
    }
    starts.has(0).then_some(())?;

    let (mut found, mut at) = (Found::default(), 0);
    for (index, step) in steps.iter().enumerate() {
        let ends = ends_by_step.pop()?;
        match step {
            Step::Literal(spellings) => at = literal_end(spellings, uri, at, &ends)?,
            Step::Run(run) => {
                let next_lead = match steps.get(index + 1) {
                    Some(Step::Run(next)) => next.lead,
                    _ => "",
                };
                if let Some(end) = run.end(uri, at, &ends, next_lead) {
                    let text = uri.get(at + run.lead.len()..end)?;
                    match run.holds {
                        Holds::Value(variable) => found.value(variable, text)?,
                        Holds::Pairs(separator) => found.pairs(template, separator, text)?,
                    }
                    at = end;
                }
            }
        }
    }
    Some(found.into_values())
}

#[inline]
fn steps(parts: &[Part]) -> Vec<Step<'_>> {
    let (mut steps, mut in_query) = (Vec::new(), false);
    let mut rest = parts;
    while let [part, later @ ..] = rest {
        match part {
            Part::Literal { written, encoded } => {
                in_query |= written.contains('?');
                steps.push(Step::Literal([encoded, written]));
            }
            Part::Expression(expression) => {
                let claimed = claimed(later);
                match expression.operator.is_named {
                    true => steps.push(pairs(expression, claimed)),
                    false => steps.extend(variables(expression, claimed, in_query)),
                }
            }
        }
        rest = later;
    }
    steps
}

/// The signs that belong to `later` parts, so that what stands before must stop at them.
#[inline]
fn claimed(later: &[Part]) -> String {
    let (mut signs, mut is_adjacent) = (String::new(), true);
    for part in later {
        match part {
            Part::Literal { .. } => is_adjacent = false,
            Part::Expression(Expression { operator, .. }) => {
                if matches!(operator.first, "?" | "#") || (is_adjacent && operator.is_named) {
                    signs.push_str(operator.first);
                }
            }
        }
    }
    signs
}

#[inline]
fn pairs(expression: &Expression, claimed: String) -> Step<'_> {
    let operator = expression.operator;
    let own = if operator.first == ";" { "/?#" } else { "#" };
    Step::Run(Run {
        lead: operator.first,
        stops: claimed + own,
        holds: Holds::Pairs(operator.separator),
    })
}

#[inline]
fn variables(expression: &Expression, claimed: String, in_query: bool) -> Vec<Step<'_>> {
    let operator = expression.operator;
    let (mut steps, mut lead) = (Vec::new(), operator.first);
    let mut variables = expression.variables.iter().peekable();
    while let Some(variable) = variables.next() {
        let is_exploded = variable.modifier == Modifier::Explode;
        let own = match () {
            () if operator.keeps_reserved => "",
            () if is_exploded && operator.first == "/" => "?#",
            () if in_query => "&#",
            // RFC 6570 would have escaped the slashes, but servers write `{path*}` to take them.
            () if is_exploded && operator.first.is_empty() => "?#",
            () => "/?#",
        };
        let has_next = variables.peek().is_some() && !is_exploded;
        let separator = if has_next { operator.separator } else { "" };
        steps.push(Step::Run(Run {
            lead: std::mem::replace(&mut lead, operator.separator),
            stops: [own, separator, &claimed].concat(),
            holds: Holds::Value(variable),
        }));
    }
    steps
}

#[inline]
fn stands_at(uri: &str, at: usize, text: &str) -> bool {
    let rest = uri.as_bytes().get(at..);
    rest.is_some_and(|rest| rest.starts_with(text.as_bytes()))
}

#[inline]
fn literal_end(spellings: &[&str], uri: &str, at: usize, ends: &Offsets) -> Option<usize> {
    let fits = |text: &&&str| ends.has(at + text.len()) && stands_at(uri, at, text);
    spellings.iter().find(fits).map(|text| at + text.len())
}

impl Step<'_> {
    /// The offsets from which this step can reach one of `ends`.
    #[inline]
    fn starts(&self, uri: &str, ends: &Offsets) -> Offsets {
        let mut starts = Offsets::none(uri);
        // The fewest characters with which a run that has come as far as the next offset ends well.
        let mut to_go = None;
        for at in (0..=uri.len()).rev() {
            let fits = match self {
                Self::Literal(spellings) => literal_end(spellings, uri, at, ends).is_some(),
                Self::Run(run) => {
                    let is_boundary = percent::is_boundary(uri, at);
                    let after_lead = to_go.filter(|_| stands_at(uri, at, run.lead));
                    let from_here = to_go.filter(|_| run.takes(uri, at));
                    let from_here = from_here.map(|it| it + usize::from(is_boundary));
                    to_go = (ends.has(at) && is_boundary).then_some(0).or(from_here);
                    let fits = |chars: Option<usize>| chars.is_some_and(|it| it <= run.max_chars());
                    match run.lead {
                        "" => fits(from_here),
                        _ => fits(after_lead) || ends.has(at),
                    }
                }
            };
            starts.set(at, fits);
        }
        starts
    }
}

impl Run<'_> {
    #[inline]
    fn max_chars(&self) -> usize {
        match self.holds {
            Holds::Value(variable) => variable.modifier.max_chars(),
            Holds::Pairs(_) => usize::MAX,
        }
    }

    #[inline]
    fn takes(&self, uri: &str, at: usize) -> bool {
        let byte = uri.as_bytes().get(at);
        byte.is_some_and(|byte| !self.stops.as_bytes().contains(byte))
    }

    /// Where it ends, or `None` if it is absent: as late as it can, but leaving the next run its lead.
    #[inline]
    fn end(&self, uri: &str, start: usize, ends: &Offsets, next_lead: &str) -> Option<usize> {
        let first = match self.lead {
            "" => self.takes(uri, start),
            lead => stands_at(uri, start, lead),
        };
        let (mut at, mut latest, mut before_lead) = (first.then_some(start + 1)?, None, None);
        let mut chars = usize::from(self.lead.is_empty() && percent::is_boundary(uri, start));
        loop {
            let is_boundary = percent::is_boundary(uri, at);
            if ends.has(at) && is_boundary {
                latest = Some(at);
                if stands_at(uri, at, next_lead) {
                    before_lead = latest;
                }
            }
            chars += usize::from(is_boundary);
            if !self.takes(uri, at) || chars > self.max_chars() {
                return before_lead.or(latest);
            }
            at += 1;
        }
    }
}
