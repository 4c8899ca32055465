//! The rows of a diff, and their Markdown.

use std::collections::BTreeMap;

use super::outcome::Outcome;
use crate::emit::code;

const LEGEND: &str = "
- A rename that schema/conversions.toml does not list shows as one row that is removed and one that is added.
- Where something is refused within a tool, a resource, a prompt or a content block, the bridge sends that item's stand-in, or else leaves the item out of its list.
- A type shares the fate of the members that hold it. One that is \"not converted\" is only a base or an envelope.
";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Methods,
    Members,
    Variants,
    Types,
    ErrorCodes,
}

#[derive(PartialEq)]
pub struct Row {
    subject: String,
    change: String,
    outcomes: [Outcome; 2],
    breaks_api: bool,
}

impl Row {
    pub fn new(subject: String, change: impl Into<String>, outcomes: [Outcome; 2]) -> Self {
        let (change, breaks_api) = (change.into(), true);
        Self {
            subject,
            change,
            outcomes,
            breaks_api,
        }
    }

    pub fn breaking(self, breaks_api: bool) -> Self {
        Self { breaks_api, ..self }
    }

    pub fn harmless(self) -> Self {
        self.breaking(false)
    }
}

#[derive(Default)]
pub struct Report {
    /// Each row with the types that it holds for.
    sections: BTreeMap<Section, Vec<(Row, Vec<String>)>>,
    pub lost_helpers: Vec<String>,
}

impl Section {
    /// Its title, and the heads of the columns that say what a row is about.
    fn heads(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Methods => ("Methods", &["method"]),
            Self::Members => ("Members", &["member", "of"]),
            Self::Variants => ("Variants and values", &["variant or value", "of"]),
            Self::Types => ("Types", &["type"]),
            Self::ErrorCodes => ("Error codes", &["code"]),
        }
    }
}

fn line(cells: impl IntoIterator<Item = String>) -> String {
    let cells = cells.into_iter().map(|cell| cell.replace('|', "\\|"));
    format!("| {} |\n", Vec::from_iter(cells).join(" | "))
}

impl Report {
    pub fn add(&mut self, section: Section, row: Row) {
        self.sections
            .entry(section)
            .or_default()
            .push((row, Vec::new()));
    }

    /// What many types inherit stands once.
    pub fn add_to(&mut self, section: Section, owner: String, row: Row) {
        let rows = self.sections.entry(section).or_default();
        match rows.iter_mut().find(|(other, _)| *other == row) {
            Some((_, owners)) => owners.push(owner),
            None => rows.push((row, vec![owner])),
        }
    }

    pub fn markdown(mut self, titles: [&str; 2], marks_breaks: bool) -> String {
        let [a, b] = titles.map(code);
        let mut page = format!("# From {a} to {b}\n\n");
        page += match marks_breaks {
            true => "Both are compared after those errata of the revision that fit them.",
            false => "Both are compared after their errata.",
        };
        if self.sections.is_empty() {
            return page + " They differ in no method, type or member.\n";
        }
        page += &format!(
            " \"Onward\" is an exact conversion from {a} to {b}, and \"back\" one the other way.\n{LEGEND}"
        );
        if marks_breaks {
            let rows = self.sections.values().flatten();
            let breaks = rows.filter(|(row, _)| row.breaks_api).count() + self.lost_helpers.len();
            page += &format!(
                "\nChanges that break the API, if {b} takes the place of a released {a}: {breaks}.\n"
            );
        }
        for (section, rows) in &mut self.sections {
            let (title, about) = section.heads();
            let heads = [
                about,
                &["change", "onward", "back"],
                &["API"][..marks_breaks.into()],
            ]
            .concat();
            page += &format!("\n## {title}\n\n");
            page += &line(heads.iter().map(|head| (*head).to_owned()));
            page += &format!("|{}\n", "---|".repeat(heads.len()));
            rows.sort_by_key(|(row, owners)| (owners.clone(), row.subject.replace('`', "")));
            for (row, owners) in rows {
                let mut cells = vec![row.subject.clone()];
                cells.extend((!owners.is_empty()).then(|| owners.join(", ")));
                cells.push(row.change.clone());
                cells.extend(row.outcomes.iter().map(Outcome::to_string));
                cells.extend(
                    marks_breaks.then(|| if row.breaks_api { "**breaks**" } else { "" }.to_owned()),
                );
                page += &line(cells);
            }
        }
        if !self.lost_helpers.is_empty() {
            let mark = if marks_breaks {
                " Each **breaks** the API."
            } else {
                ""
            };
            page += &format!(
                "\n## Helpers\n\n{b} goes without these hand-written files, as it lacks what schema/helpers.toml lists for them.{mark}\n\n"
            );
            page.extend(self.lost_helpers.iter().map(|it| format!("- {it}\n")));
        }
        page
    }
}
