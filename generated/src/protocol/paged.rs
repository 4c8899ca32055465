//! The requests that list things a page at a time.

use std::ops::Range;
use std::time::Duration;

use crate::message::{
    Decode, DecodeError, Decoder, McpRequest, McpResponse, ResultMessage, RpcError, decode_part,
};
use crate::syntax::read::{Reader, located};

/// An error takes far more memory than the shortest item that causes one.
const MAX_BAD_ITEMS: usize = 10_000;

/// A page with its good items, and an error for each of the others.
type Sifted<P> = McpResponse<(P, Vec<DecodeError>)>;

/// A request that lists things a page at a time, for code that treats all lists alike.
///
/// It cannot be implemented outside this crate.
///
/// ```
/// use mcp_wire::{Paged, RpcError};
///
/// /// Every good item of a list. `send` gives the text of the response.
/// fn list_all<R: Paged + Clone>(
///     request: R,
///     mut send: impl FnMut(R) -> String,
/// ) -> Result<Vec<R::Item>, RpcError> {
///     let (mut items, mut cursor) = (Vec::new(), None);
///     loop {
///         let line = send(request.clone().with_cursor(cursor));
///         let (page, errors) = R::parse_items(&line)?.into_result()?;
///         errors.iter().for_each(|error| eprintln!("left out: {error}"));
///         cursor = R::next_cursor(&page).map(str::to_owned);
///         items.extend(R::into_items(page));
///         if cursor.is_none() {
///             return Ok(items);
///         }
///     }
/// }
/// ```
pub trait Paged: McpRequest<Result: Decode> + Listing + Sized {
    /// What it lists.
    type Item: Decode;

    /// Where the page that it asks for starts. `None` asks for the first.
    fn cursor(&self) -> Option<&str>;

    /// Sets [`Self::cursor`].
    #[must_use]
    fn with_cursor(self, cursor: Option<String>) -> Self;

    /// A result that answers it. The last page has no `next_cursor`.
    fn page(items: Vec<Self::Item>, next_cursor: Option<String>) -> Self::Result;

    /// A page's items.
    fn items(page: &Self::Result) -> &[Self::Item];

    /// A page's items, to change.
    fn items_mut(page: &mut Self::Result) -> &mut Vec<Self::Item>;

    /// A page's items, without the page.
    fn into_items(mut page: Self::Result) -> Vec<Self::Item> {
        std::mem::take(Self::items_mut(&mut page))
    }

    /// The cursor of the page after this one. An empty one is a cursor too.
    fn next_cursor(page: &Self::Result) -> Option<&str>;

    /// How long a page stays fresh. It is zero in a revision without cache hints.
    fn ttl(_page: &Self::Result) -> Duration {
        Duration::ZERO
    }

    /// Whether a cache may share a page among users. It may not in a revision without cache hints.
    fn is_public(_page: &Self::Result) -> bool {
        false
    }

    /// [`McpRequest::parse_response`], but a bad item costs only itself: this gives the page with
    /// the good items, and for each other an error whose path has its index in `text`.
    ///
    /// # Errors
    ///
    /// If anything but an item is wrong, or more than 10,000 items are.
    fn parse_items(text: &str) -> Result<Sifted<Self::Result>, DecodeError> {
        Self::parse_items_with(&Decoder::new(), text)
    }

    /// [`Self::parse_items`] with limits of your choice.
    ///
    /// # Errors
    ///
    /// As for [`Self::parse_items`].
    fn parse_items_with(
        decoder: &Decoder,
        text: &str,
    ) -> Result<Sifted<Self::Result>, DecodeError> {
        let (response, errors) = match Self::parse_response_with(decoder, text) {
            Ok(response) => (response, Vec::new()),
            Err(error) if error.path().starts_with("/result/") => {
                sift::<Self>(decoder, text, error)?
            }
            Err(error) => return Err(error),
        };
        Ok(match response {
            McpResponse::Result(ResultMessage { id, result, extra }) => {
                let result = (result, errors);
                McpResponse::Result(ResultMessage { id, result, extra })
            }
            McpResponse::Error(error) => McpResponse::Error(error),
        })
    }
}

/// Seals [`Paged`].
pub trait Listing {
    /// The member of the result that holds the items.
    const ITEMS: &'static str;
}

/// Reads the response with its list emptied, and then each item on its own.
fn sift<R: Paged>(
    decoder: &Decoder,
    text: &str,
    refusal: DecodeError,
) -> Result<(McpResponse<R::Result>, Vec<DecodeError>), DecodeError> {
    let (mut items, mut errors, mut heap) = (Vec::new(), Vec::new(), decoder.heap_for(text));
    let list = each_item(text, R::ITEMS, &mut |json| {
        if heap.make_room(&mut items).is_err() {
            return false;
        }
        match decode_part(json, &mut heap) {
            Ok(item) => items.push(item),
            Err(error) => {
                let place = format!("/result/{}/{}", R::ITEMS, items.len() + errors.len());
                let error = moved(&error, &place, &refusal);
                _ = (heap.make_room(&mut errors), heap.take(error.heap()));
                errors.push(error);
            }
        }
        heap.check().is_ok() && errors.len() <= MAX_BAD_ITEMS
    });
    if let Err(problem) = heap.check() {
        let error = DecodeError::too_large(&format!("/result/{}", R::ITEMS), problem);
        return Err(error.beside(&refusal));
    }
    if errors.len() > MAX_BAD_ITEMS {
        let reason = format!("more items are bad than the limit of 10,000; the first is {refusal}");
        let error = DecodeError::new(RpcError::INTERNAL_ERROR, String::new(), &reason);
        return Err(moved(&error, &format!("/result/{}", R::ITEMS), &refusal));
    }
    let around = list.and_then(|list| Some([text.get(..list.start)?, "[]", text.get(list.end..)?]));
    let emptied = around.ok_or(refusal)?.concat();
    let mut response = R::parse_response_with(decoder, &emptied)?;
    if let McpResponse::Result(message) = &mut response {
        *R::items_mut(&mut message.result) = items;
    }
    Ok((response, errors))
}

/// Gives `visit` each element of the result's list `key` while it returns true, and tells where
/// the list stands.
#[inline]
fn each_item(text: &str, key: &str, visit: &mut dyn FnMut(&str) -> bool) -> Option<Range<usize>> {
    let mut list = None;
    let mut in_result = |reader: &mut Reader<'_>, member: &str| {
        if member != key || list.is_some() {
            return reader.skip().map(drop);
        }
        let (start, mut is_first) = (reader.mark().at, true);
        reader.enter(b'[')?;
        while reader.has_item(b']', std::mem::take(&mut is_first))? {
            let item = reader.skip()?;
            if !visit(reader.since(item.start)) {
                return reader.expected("fewer bad items");
            }
        }
        list = Some(start..reader.offset());
        Ok(())
    };
    let walk = Reader::run(text, |reader| {
        reader.members(|reader, member| match &*member {
            "result" => reader.members(|reader, member| in_result(reader, &member)),
            _ => reader.skip().map(drop),
        })
    });
    walk.ok().and(list)
}

/// `error` as one at `place` in the response that `whole` refused.
#[inline]
fn moved(error: &DecodeError, place: &str, whole: &DecodeError) -> DecodeError {
    let message = error.message();
    let reason = message
        .strip_prefix(&located(error.path(), ""))
        .unwrap_or(message);
    DecodeError::new(
        RpcError::INTERNAL_ERROR,
        [place, error.path()].concat(),
        reason,
    )
    .beside(whole)
}
