//! Every piece of work, on every message, by every subject.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use crate::messages::{self, Message};
use crate::options::Options;
use crate::subjects::{self, Job, Jobs, Subject};
use crate::{conversions, user_structs};

/// How many random orders of its keys a shuffled message is read in, one after another.
const ORDERS: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    Decode,
    ShuffledDecode,
    RoundTrip,
    ShuffledRoundTrip,
    Encode,
    KnownType,
    ThroughSerde,
    UserStruct,
    Envelope,
    Conversion,
    Large,
}

impl Work {
    pub fn title(self) -> &'static str {
        match self {
            Self::Decode => "decode",
            Self::ShuffledDecode => "decode, keys in random order",
            Self::RoundTrip => "decode and encode",
            Self::ShuffledRoundTrip => "decode and encode, keys in random order",
            Self::Encode => "encode",
            Self::KnownType => "decode, type known",
            Self::ThroughSerde => "decode through serde, rivals told the type",
            Self::UserStruct => "decode into a user's struct",
            Self::Envelope => "envelope",
            Self::Conversion => "convert and validate",
            Self::Large => "decode large input",
        }
    }
}

pub struct Case {
    pub work: Work,
    pub subject: Subject,
    pub message: String,
    /// The message's spellings.
    pub inputs: Rc<[Message]>,
    job: Box<dyn Job>,
}

impl Case {
    pub fn id(&self) -> String {
        format!("{:?}/{}/{}", self.work, self.message, self.subject.name())
    }

    pub fn shares_row_with(&self, other: &Self) -> bool {
        (self.work, &self.message) == (other.work, &other.message)
    }

    /// Does the work once on each of the inputs.
    pub fn run(&self) {
        self.inputs
            .iter()
            .for_each(|input| self.job.run(&input.text));
    }

    pub fn check(&self) -> Result<()> {
        let checked = self
            .inputs
            .iter()
            .try_for_each(|input| self.job.check(input));
        checked.with_context(|| self.id())
    }
}

pub fn all(options: &Options) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    let mut add = |work, message: &Message, jobs: Jobs| {
        let inputs: Rc<[_]> = match work {
            Work::ShuffledDecode | Work::ShuffledRoundTrip => {
                (0..ORDERS).map(|seed| message.shuffled(seed)).collect()
            }
            _ => [message.clone()].into(),
        };
        cases.extend(jobs.into_iter().map(|(subject, job)| Case {
            work,
            subject,
            message: message.name.clone(),
            inputs: Rc::clone(&inputs),
            job,
        }));
    };
    for message in &options
        .folder
        .as_deref()
        .map_or_else(messages::usual, messages::in_folder)?
    {
        let mut with_baselines = subjects::decode(message);
        with_baselines.extend([subjects::value(), subjects::sonic(), subjects::scan()]);
        add(Work::Decode, message, with_baselines);
        add(Work::ShuffledDecode, message, subjects::decode(message));
        add(Work::RoundTrip, message, subjects::round_trip(message));
        add(
            Work::ShuffledRoundTrip,
            message,
            subjects::round_trip(message),
        );
        add(Work::Encode, message, subjects::encode(message)?);
        let sayable = conversions::sayable(message);
        add(Work::Conversion, &sayable, conversions::jobs(&sayable)?);
        add(Work::KnownType, message, subjects::known_type(message));
        add(
            Work::ThroughSerde,
            message,
            subjects::through_serde(message),
        );
        add(Work::UserStruct, message, user_structs::jobs(message));
        add(
            Work::Envelope,
            message,
            vec![subjects::envelope(), subjects::scan()],
        );
    }
    if options.folder.is_none() {
        for message in &messages::large()? {
            add(Work::Large, message, subjects::decode(message));
        }
        for message in &messages::faulty()? {
            add(Work::Large, message, vec![subjects::refusal()]);
        }
    }
    cases.retain(|case| case.id().contains(&options.only));
    ensure!(!cases.is_empty(), "no case holds {:?}", options.only);
    cases.sort_by_key(|case| case.work);
    Ok(cases)
}
