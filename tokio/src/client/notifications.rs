//! Notifications as streams.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::stream::{self, BoxStream, Stream, StreamExt};
use mcp_wire::bridge::CallError;
use mcp_wire::v2026_07_28::*;
use tokio::sync::broadcast::error::RecvError;

use super::Client;
use super::call::{Sent, notification_in};
use super::driver::{self, Updates};
use crate::runtime::Exclusive;

type Item = Result<NotificationFromServer, NotificationError>;

/// What a stream of notifications gives in place of one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NotificationError {
    /// Some may have been missed: more than 1,024 were unread, or the subscription was made anew, as
    /// after a restart. Read again what you watch. The stream goes on.
    #[non_exhaustive]
    Missed,
    /// A [`Subscription`] has failed, as when its server is gone for good. Its stream ends with this.
    Failed(CallError),
}

impl fmt::Display for NotificationError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missed => formatter.write_str("Notifications may have been missed"),
            Self::Failed(error) => write!(formatter, "The subscription has failed: {error}"),
        }
    }
}

impl std::error::Error for NotificationError {}

fn items(updates: Updates) -> impl Stream<Item = Item> {
    stream::unfold(updates, async |mut updates| {
        let item = loop {
            match updates.recv().await.as_deref().map(notification_in) {
                Ok(Some(notification)) => break Ok(notification.clone()),
                Ok(None) => {}
                Err(RecvError::Lagged(_)) => break Err(NotificationError::Missed),
                Err(RecvError::Closed) => return None,
            }
        };
        Some((item, updates))
    })
}

/// The [`Stream`] that [`Client::notifications`] gives. It ends without an error when the client is
/// closed, or its pair of streams has ended.
#[must_use]
pub struct Notifications(Exclusive<BoxStream<'static, Item>>);

impl Notifications {
    pub(super) fn new(updates: Updates) -> Self {
        Self::of(items(updates))
    }

    fn of(items: impl Stream<Item = Item> + Send + 'static) -> Self {
        Self(Exclusive::new(items.fuse().boxed()))
    }

    /// The next one. None is lost if this future is dropped.
    pub async fn next(&mut self) -> Option<Result<NotificationFromServer, NotificationError>> {
        self.0.get().next().await
    }
}

impl Stream for Notifications {
    type Item = Result<NotificationFromServer, NotificationError>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Item>> {
        self.0.get().poll_next_unpin(context)
    }
}

impl fmt::Debug for Notifications {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Notifications")
            .finish_non_exhaustive()
    }
}

/// The [`Stream`] of changes that [`Client::subscribe`] gives. To drop it unsubscribes.
///
/// It outlasts an HTTP outage and a child's restart. It fails if a pair of streams ends, or if a child
/// keeps dying. It ends without an error when you close the client, or when a modern server ends it,
/// as in a shutdown. You may subscribe anew then.
#[derive(Debug)]
#[must_use]
pub struct Subscription {
    granted: SubscriptionFilter,
    changes: Notifications,
}

impl Subscription {
    pub(super) async fn open(
        client: &Client,
        request: SubscriptionsListenRequest,
    ) -> Result<Self, CallError> {
        use NotificationFromServer::SubscriptionsAcknowledgedNotification as Acknowledged;
        let (sender, updates) = driver::updates();
        let mut granted = request.params.notifications.clone();
        let turn = client.turn(None).await?;
        let mut sent = Sent::begin(client, Some(sender), |session, now| {
            session.request(request, now)
        })?;
        let mut changes = items(updates).boxed().peekable();
        // In a flood, the acknowledgement may be among those that were missed.
        match Pin::new(&mut changes)
            .next_if(|it| matches!(it, Ok(Acknowledged(_))))
            .await
        {
            Some(Ok(Acknowledged(agreed))) => granted = agreed.params.notifications,
            _ if Pin::new(&mut changes).peek().await.is_some() => {}
            _ => return Err(sent.outcome().await.err().unwrap_or(CallError::Closed)),
        }
        drop(turn);
        let changes = changes.map(|item| match item {
            Ok(Acknowledged(_)) => Err(NotificationError::Missed),
            other => other,
        });
        let end = stream::once(sent.failure());
        let end = end.filter_map(async |error| error.map(NotificationError::Failed).map(Err));
        let changes = Notifications::of(changes.chain(end));
        Ok(Self { granted, changes })
    }

    /// The part of your filter that the server first agreed to, which may be nothing.
    pub fn granted(&self) -> &SubscriptionFilter {
        &self.granted
    }

    /// The next change. None is lost if this future is dropped.
    pub async fn next(&mut self) -> Option<Result<NotificationFromServer, NotificationError>> {
        self.changes.next().await
    }
}

impl Stream for Subscription {
    type Item = Result<NotificationFromServer, NotificationError>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Item>> {
        self.changes.poll_next_unpin(context)
    }
}
