//! A server's results.

use super::{CONVERTER, Dialect, Outcome, Translated, lines};
use crate::bridge::results::ResultKind;
use crate::convert::menders::Menders;
use crate::convert::tables::Sender;
use crate::convert::{Converter, Lines};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::families::TABLES;
use crate::v2026_07_28::*;

impl Dialect {
    /// `line` is a whole response of this `kind` to `method`. With `keeps_meta`, that stays also
    /// where the revision has none.
    #[inline]
    pub fn result_down(
        self,
        line: String,
        method: &str,
        kind: &ResultKind,
        keeps_meta: bool,
    ) -> Outcome<String> {
        let kind = match kind {
            _ if self.is_own() => return Ok(Translated::unchanged(line)),
            // Only its extension knows its members.
            ResultKind::Other(_) => return Ok(Translated::unchanged(line)),
            // In the later revision's own types already, whatever its kind.
            _ if self.brings(Sender::Client, method) => &ResultKind::Complete,
            kind => kind,
        };
        let mut converter = converter_for(method, kind);
        converter.keeps_meta = keeps_meta;
        let lines = Lines {
            converter: converter.with_decoder(Decoder::UNLIMITED),
            menders: Menders::find_modern,
        };
        transcode(lines, &line, &PROTOCOL_VERSION, self.0)
    }

    /// `line` is a whole response to `method`.
    pub fn result_up(self, line: &str, method: &str, decoder: &Decoder) -> Outcome<String> {
        if self.is_legacy() {
            return legacy_result_up(line, method, decoder);
        }
        let kind = (!self.passes(Sender::Client, method)).then(|| ResultKind::of(line));
        match kind {
            None | Some(ResultKind::Other(_)) => Ok(Translated::unchanged(line.to_owned())),
            Some(kind) => {
                let translated = transcode(
                    lines(Sender::Server, converter_for(method, &kind), decoder),
                    line,
                    self.0,
                    &PROTOCOL_VERSION,
                )?;
                match method {
                    DiscoverRequest::METHOD => with_own_version(translated, decoder),
                    _ => Ok(translated),
                }
            }
        }
    }
}

fn converter_for<'m>(method: &'m str, kind: &ResultKind) -> Converter<'m> {
    let is_custom = || TABLES.client.request(method).is_none();
    // A custom method's result is otherwise a generic one, whose questions would stay as they are.
    match *kind == ResultKind::InputRequired && is_custom() {
        true => CONVERTER,
        false => CONVERTER.answering(method),
    }
}

fn transcode(
    lines: Lines<'_>,
    line: &str,
    from: &ProtocolVersion,
    to: &ProtocolVersion,
) -> Outcome<String> {
    Ok(lines.transcode(Sender::Server, line, from, to)?.into())
}

/// Through the session, the server speaks 2026-07-28 too.
fn with_own_version(
    Translated { value, lost }: Translated<String>,
    decoder: &Decoder,
) -> Outcome<String> {
    let mut response = DiscoverRequest::parse_response_with(&decoder.of_any_size(), &value)?;
    if let McpResponse::Result(message) = &mut response {
        let versions = &mut message.result.supported_versions;
        if !versions.contains(&PROTOCOL_VERSION) {
            versions.push(PROTOCOL_VERSION);
        }
    }
    let value = response.to_string();
    Ok(Translated { value, lost })
}

fn legacy_result_up(line: &str, method: &str, decoder: &Decoder) -> Outcome<String> {
    let up = |line: &str| {
        transcode(
            lines(Sender::Server, CONVERTER.answering(method), decoder),
            line,
            super::READ_AS,
            &PROTOCOL_VERSION,
        )
    };
    let translated = up(line).or_else(|refusal| {
        let sifted = match method {
            old::ListPromptsRequest::METHOD => good_items::<old::ListPromptsRequest>(line, decoder),
            old::ListResourcesRequest::METHOD => {
                good_items::<old::ListResourcesRequest>(line, decoder)
            }
            old::ListResourceTemplatesRequest::METHOD => {
                good_items::<old::ListResourceTemplatesRequest>(line, decoder)
            }
            old::ListToolsRequest::METHOD => good_items::<old::ListToolsRequest>(line, decoder),
            _ => Err(refusal),
        }?;
        let mut translated = up(&sifted.value)?;
        translated.lost.extend(sifted.lost);
        Ok::<_, RpcError>(translated)
    });
    translated.map(without_execution)
}

/// Many servers give every tool an `execution`, which only the session has a use for.
fn without_execution(mut translated: Translated<String>) -> Translated<String> {
    let is_execution = |path: &str| {
        let within = path
            .strip_prefix("/result/tools/")
            .and_then(|it| it.split_once('/'));
        within.is_some_and(|(_, member)| member == "execution")
    };
    translated.lost.retain(|path| !is_execution(path));
    translated
}

/// A list's response without its malformed items, which would cost the whole page on the way up.
fn good_items<R: Paged>(line: &str, decoder: &Decoder) -> Outcome<String> {
    let response = R::parse_items_with(&decoder.of_any_size(), line)?;
    let id = response.request_id().cloned();
    let id = id.ok_or_else(RpcError::invalid_request)?;
    let (page, errors) = response.into_result()?;
    Ok(Translated {
        value: McpResponse::new(id, Ok(page)).to_string(),
        lost: errors
            .into_iter()
            .map(|error| error.path().to_owned())
            .collect(),
    })
}
