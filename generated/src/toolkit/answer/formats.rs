//! The four formats that a form can ask of a string.

/// Gives what was expected instead. A format that no revision defines takes any text.
pub fn check(format: &str, text: &str) -> Result<(), &'static str> {
    match format {
        "date" if date(text).is_none() => Err("a date such as 2026-07-28"),
        "date-time" if date_time(text).is_none() => Err("a time such as 2026-07-28T09:30:00Z"),
        "email" if !is_email(text) => Err("an email address"),
        "uri" if !is_uri(text) => Err("a URI with its scheme"),
        _ => Ok(()),
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Exactly `width` digits, with a value of at most `most`.
fn number(text: &str, width: usize, most: u32) -> Option<u32> {
    let value = text.parse().ok()?;
    (text.len() == width && is_digits(text) && value <= most).then_some(value)
}

/// RFC 3339's `full-date`.
fn date(text: &str) -> Option<()> {
    let (year, rest) = text.split_once('-')?;
    let (month, day) = rest.split_once('-')?;
    let year = number(year, 4, 9999)?;
    let days = match number(month, 2, 12)? {
        0 => return None,
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    (number(day, 2, days)? > 0).then_some(())
}

fn hour_and_minute(text: &str) -> Option<()> {
    let (hour, minute) = text.split_once(':')?;
    number(hour, 2, 23).and(number(minute, 2, 59)).map(drop)
}

/// RFC 3339's `date-time`.
fn date_time(text: &str) -> Option<()> {
    let (day, rest) = text.split_once(['T', 't', ' '])?;
    let time = match rest.strip_suffix(['Z', 'z']) {
        Some(time) => time,
        None => {
            let (time, offset) = rest.split_once(['+', '-'])?;
            hour_and_minute(offset).map(|()| time)?
        }
    };
    let (whole, fraction) = time.split_once('.').unwrap_or((time, "0"));
    let (clock, second) = whole.rsplit_once(':')?;
    date(day)
        .and(hour_and_minute(clock))
        .and(number(second, 2, 60))?;
    is_digits(fraction).then_some(())
}

fn has_gap(text: &str) -> bool {
    text.contains(|next: char| next.is_whitespace() || next.is_control())
}

/// Only the outline: the one sure test of an address is to write to it.
fn is_email(text: &str) -> bool {
    text.split_once('@').is_some_and(|(local, domain)| {
        let mut labels = domain.split('.');
        !local.is_empty()
            && !has_gap(text)
            && labels.all(|label| !label.is_empty() && !label.contains('@'))
    })
}

fn is_uri(text: &str) -> bool {
    text.split_once(':').is_some_and(|(scheme, _)| {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.bytes().all(is_allowed)
            && !has_gap(text)
    })
}
