//! Writes Markdown again with only paragraphs, lists, emphasis, inline code, checked links and
//! `text` blocks. Everything else stays as escaped text.

use pulldown_cmark::{
    BrokenLink, CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream,
};

use super::printable;

/// Marks a link's target as a Rust item.
pub const RUST_SCHEME: &str = "rust:";

const SPECIFICATION_SITE: &str = "https://modelcontextprotocol.io";

pub fn rewrite(text: &str, exists: &dyn Fn(&str) -> bool) -> String {
    let mut writer = Writer::default();
    for event in TextMergeStream::new(Parser::new(text)) {
        writer.event(event, exists);
    }
    // Pieces that are safe alone can join into markup, as two code spans do when they touch.
    if !is_inert(&writer.output, exists) {
        writer = Writer::default();
        writer.code_block(text);
    }
    writer.output.trim_end().to_owned()
}

fn is_inert(markdown: &str, exists: &dyn Fn(&str) -> bool) -> bool {
    // rustdoc takes any other text in brackets for the name of an item.
    let as_item = |link: BrokenLink<'_>| Some((link.reference.replace('`', "").into(), "".into()));
    let mut events =
        Parser::new_with_broken_link_callback(markdown, Options::empty(), Some(as_item));
    events.all(|event| match event {
        Event::Start(Tag::CodeBlock(kind)) => kind == CodeBlockKind::Fenced("text".into()),
        Event::Start(Tag::Link { dest_url, .. }) => is_plain_url(&dest_url) || exists(&dest_url),
        Event::Start(Tag::Image { .. }) | Event::Html(_) | Event::InlineHtml(_) => false,
        _ => true,
    })
}

pub fn code_span(code: &str) -> String {
    // Three backticks that start a line would open a block.
    let code = code.replace("``", "` `").replace("``", "` `");
    match code.contains('`') {
        true => format!("`` {code} ``"),
        false if code.trim().is_empty() => "` `".to_owned(),
        false => format!("`{code}`"),
    }
}

#[derive(Default)]
struct Writer {
    output: String,
    /// The next number of each open list, if it is numbered.
    lists: Vec<Option<u64>>,
    /// The width of each open item's marker.
    indents: Vec<usize>,
    /// Where the open link's label starts, and its target if that is safe.
    link: Option<(usize, Option<String>)>,
    in_code_block: bool,
    line_has_text: bool,
}

impl Writer {
    fn event(&mut self, event: Event<'_>, exists: &dyn Fn(&str) -> bool) {
        match event {
            Event::Text(code) if self.in_code_block => self.code_block(&code),
            // An entity such as `&#13;` has become its character by now.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.text(&printable(&text))
            }
            Event::Code(code) => self.push(&code_span(&code.replace('\n', " "))),
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => self.push("*"),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => self.push("**"),
            Event::Start(Tag::CodeBlock(_)) => self.in_code_block = true,
            Event::End(TagEnd::CodeBlock) => self.in_code_block = false,
            Event::Start(Tag::List(first)) => {
                self.end_line();
                if self.lists.is_empty() {
                    self.end_block();
                }
                self.lists.push(first);
            }
            Event::End(TagEnd::List(_)) => {
                self.lists.pop();
                self.end_block();
            }
            Event::Start(Tag::Item) => self.start_item(),
            Event::End(TagEnd::Item) => {
                self.end_line();
                self.indents.pop();
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                self.push("");
                self.link = Some((self.output.len(), safe_target(&dest_url, exists)));
            }
            Event::End(TagEnd::Link) => self.end_link(),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::HtmlBlock) => {
                self.end_block()
            }
            _ => {}
        }
    }

    fn push(&mut self, markdown: &str) {
        if self.output.ends_with('\n') {
            self.output += &" ".repeat(self.indents.iter().sum());
        }
        self.output += markdown;
        self.line_has_text = true;
    }

    fn end_line(&mut self) {
        if !self.output.is_empty() && !self.output.ends_with('\n') {
            self.output.truncate(
                self.output
                    .trim_end_matches(' ')
                    .len()
                    .max(self.link.as_ref().map_or(0, |link| link.0)),
            );
            self.output.push('\n');
        }
        self.line_has_text = false;
    }

    fn end_block(&mut self) {
        self.end_line();
        if !self.output.is_empty() && !self.output.ends_with("\n\n") {
            self.output.push('\n');
        }
    }

    fn start_item(&mut self) {
        let marker = match self.lists.last_mut() {
            Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
            _ => "- ".to_owned(),
        };
        self.push(&marker);
        self.indents.push(marker.len());
        self.line_has_text = false;
    }

    /// The block leaves any list, so that its lines cannot be read with another indent.
    fn code_block(&mut self, code: &str) {
        self.end_block();
        let longest = code.split(|character| character != '`').map(str::len).max();
        let fence = "`".repeat(longest.unwrap_or_default().max(2) + 1);
        self.output += &format!("{fence}text\n{}\n{fence}\n\n", code.trim_end());
        self.indents.fill(0);
    }

    fn end_link(&mut self) {
        if let Some((start, Some(target))) = self.link.take() {
            let label = self.output.split_off(start);
            self.output += &match label == code_span(&target) || label == target {
                true if target.starts_with("http") => format!("<{target}>"),
                true => format!("[{label}]"),
                false => format!("[{label}]({target})"),
            };
        }
    }

    fn text(&mut self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.end_line();
            }
            let line = if self.line_has_text {
                line
            } else {
                line.trim_start()
            };
            for word in line.split_inclusive(' ') {
                let word = self.word(word);
                self.push(&word);
            }
        }
    }

    fn word(&self, word: &str) -> String {
        let in_link = matches!(self.link, Some((_, Some(_))));
        let url_start = word
            .find("https://")
            .or_else(|| word.find("http://"))
            .filter(|_| !in_link);
        let Some(start) = url_start else {
            return escape(word, !self.line_has_text);
        };
        // rustdoc warns of a bare URL.
        let (before, rest) = word.split_at(start);
        let url = rest.trim_end_matches([' ', '.', ',', ';', ':', ')', '"', '\'']);
        let shown = if is_plain_url(url) {
            format!("<{url}>")
        } else {
            code_span(url)
        };
        escape(before, !self.line_has_text) + &shown + &escape(&rest[url.len()..], false)
    }
}

fn escape(word: &str, starts_line: bool) -> String {
    let mut escaped = String::new();
    let mut opens_block = starts_line;
    let mut previous = ' ';
    for character in word.chars() {
        let inline =
            "\\`*[]<>~&|".contains(character) || (character == '_' && !previous.is_alphanumeric());
        if inline || (opens_block && "#+-=.)".contains(character)) {
            escaped.push('\\');
        }
        escaped.push(character);
        opens_block &= character.is_ascii_digit();
        previous = character;
    }
    escaped
}

fn is_plain_url(url: &str) -> bool {
    let plain = |character: char| {
        character.is_ascii_alphanumeric() || "-._~:/?#@!&+,;=%".contains(character)
    };
    url.split_once("://")
        .is_some_and(|(scheme, rest)| ["http", "https"].contains(&scheme) && !rest.is_empty())
        && url.chars().all(plain)
}

fn safe_target(target: &str, exists: &dyn Fn(&str) -> bool) -> Option<String> {
    match target.strip_prefix(RUST_SCHEME) {
        Some(item) => exists(item).then(|| item.to_owned()),
        None if target.starts_with('/') => {
            Some(format!("{SPECIFICATION_SITE}{target}")).filter(|url| is_plain_url(url))
        }
        None => is_plain_url(target).then(|| target.to_owned()),
    }
}
