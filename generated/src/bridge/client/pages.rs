//! Follows a list's pages, and makes one result of them.

use std::collections::BTreeSet;
use std::time::Duration;

use super::waiter::{Plan, Waiter};
use super::{CallError, ClientSession, Reply};
use crate::bridge::indexes::set_of;
use crate::bridge::limits::internal;
use crate::bridge::requests::set_cursor;
use crate::bridge::results::{CACHE_SCOPE, TTL_MS, write};
use crate::bridge::{CallId, Instant, Limits};
use crate::json::ObjectText;
use crate::syntax::read::excerpt;
use crate::v2026_07_28::*;

#[derive(Debug)]
pub(super) struct Pages {
    request: RequestFromClient,
    /// The member of a page that holds its items.
    key: &'static str,
    read: fn(&Reply) -> Result<Page, RpcError>,
    /// Those of each page so far, without the brackets.
    items: Vec<String>,
    cursors: BTreeSet<String>,
    bytes: usize,
    /// When the first page came, and how long from then all are fresh.
    freshness: Option<(Instant, Duration)>,
    is_public: bool,
}

#[derive(Debug)]
struct Page {
    result: ObjectText,
    next_cursor: Option<String>,
    ttl: Duration,
    is_public: bool,
    left_out: Vec<String>,
}

fn read<R: Paged>(reply: &Reply) -> Result<Page, RpcError> {
    let (page, errors) = R::parse_items_with(reply.decoder(), reply.as_json())?.into_result()?;
    Ok(Page {
        result: ObjectText::at(write(&page)?, 0),
        next_cursor: R::next_cursor(&page).map(str::to_owned),
        ttl: R::ttl(&page),
        is_public: R::is_public(&page),
        left_out: errors.iter().map(|it| it.path().to_owned()).collect(),
    })
}

impl Pages {
    pub fn of<R: Paged + Into<RequestFromClient>>(request: R) -> Box<Self> {
        Box::new(Self {
            cursors: set_of(request.cursor().map(str::to_owned)),
            request: request.into(),
            key: R::ITEMS,
            read: read::<R>,
            items: Vec::new(),
            bytes: 0,
            freshness: None,
            is_public: true,
        })
    }

    /// Keeps the items of `page`, and gives the request for the next one if there is one.
    fn add(
        &mut self,
        page: &Page,
        is_legacy: bool,
        limits: &Limits,
        now: Instant,
    ) -> Result<Option<RequestFromClient>, RpcError> {
        let list = page.result.get(self.key).unwrap_or_default();
        let items = list
            .get(1..list.len().saturating_sub(1))
            .unwrap_or_default();
        // Some legacy servers end a list with an empty cursor, and start anew when they get it.
        let has_wrapped =
            self.cursors.contains("") && self.items.first().is_some_and(|it| it == items);
        if is_legacy && has_wrapped {
            return Ok(None);
        }
        self.bytes += items.len() + page.next_cursor.as_ref().map_or(0, String::len);
        limits.decoder.admit(self.bytes).map_err(|cause| {
            internal(format!(
                "The pages of the list are too long together: {cause}"
            ))
        })?;
        self.items.push(items.to_owned());
        let (start, ttl) = self.freshness.unwrap_or((now, Duration::MAX));
        let own = page
            .ttl
            .saturating_add(now.saturating_duration_since(start));
        self.freshness = Some((start, ttl.min(own)));
        self.is_public &= page.is_public;
        let Some(cursor) = &page.next_cursor else {
            return Ok(None);
        };
        if !self.cursors.insert(cursor.clone()) {
            let cursor = excerpt(cursor, 40);
            return Err(internal(format!(
                "The list has no end: the cursor {cursor:?} came twice"
            )));
        }
        limits.admit_page(self.items.len())?;
        let mut request = self.request.clone();
        set_cursor(&mut request, cursor.clone());
        Ok(Some(request))
    }

    /// The `last` page with the items of all, and the cache hints that hold for all.
    fn join(&mut self, mut last: ObjectText, now: Instant) -> JsonValue {
        self.items.retain(|items| !items.is_empty());
        last.set(self.key, &format!("[{}]", self.items.join(",")));
        last.remove("nextCursor");
        if let Some((start, ttl)) = self.freshness.filter(|_| last.get(TTL_MS).is_some()) {
            let left = ttl.saturating_sub(now.saturating_duration_since(start));
            last.set(TTL_MS, &left.as_millis().to_string());
            if !self.is_public {
                last.set(CACHE_SCOPE, r#""private""#);
            }
        }
        JsonValue::from_compact(last.into_text())
    }
}

impl ClientSession {
    /// Asks for a whole list, such as with a `ListToolsRequest`. The call's result has the items of
    /// every page, and no `nextCursor`.
    ///
    /// An item that cannot be read is left out, and a [`ClientEvent::Lost`](super::ClientEvent::Lost)
    /// names it. The call fails if a cursor comes twice, or past [`Limits::max_pages`].
    pub fn list<R>(&mut self, request: R, now: Instant) -> CallId
    where
        R: Paged + Into<RequestFromClient>,
    {
        let pages = Pages::of(request);
        let request = pages.request.clone();
        self.begin_call(
            request,
            Some(Plan::Pages(pages)),
            self.usual_clock(now),
            now,
        )
    }

    /// Reads a page for a call that has left the table.
    pub(super) fn read_page(&mut self, mut waiter: Waiter, reply: &Reply, now: Instant) {
        let call = waiter.call;
        let (Plan::Pages(pages) | Plan::ToolSurvey(pages)) = &mut waiter.plan else {
            return;
        };
        let mut page = match (pages.read)(reply) {
            Ok(page) => page,
            Err(error) => return self.finish(waiter, Err(CallError::Unreadable(error)), now),
        };
        self.note_losses(reply.method(), std::mem::take(&mut page.left_out));
        let whole = match pages.add(&page, self.state.legacy().is_some(), &self.limits, now) {
            Ok(Some(request)) => return self.send_next(waiter, request, now),
            Ok(None) => Reply::of(reply.method(), call, &pages.join(page.result, now)),
            Err(error) => Err(error),
        };
        let whole = whole.map(|it| it.within(reply.decoder()));
        self.finish(waiter, whole.map_err(CallError::Refused), now);
    }
}
