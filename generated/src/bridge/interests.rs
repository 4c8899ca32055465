//! Which subscriptions a change is for.

use std::collections::BTreeSet;
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeBounds;

use super::CallId;
use super::indexes::{Groups, set_of};
use super::tasks::{TASK_IDS, Tasks, task_ids_in, task_of};
use crate::toolkit::covers;
use crate::v2026_07_28::*;

/// A list that a server says has changed.
#[derive(Clone, Copy)]
enum List {
    Prompts,
    Resources,
    Tools,
}

fn lists_in(filter: &SubscriptionFilter) -> impl Iterator<Item = List> {
    let lists = [
        (List::Prompts, filter.prompts_list_changed),
        (List::Resources, filter.resources_list_changed),
        (List::Tools, filter.tools_list_changed),
    ];
    (lists.into_iter()).filter_map(|(list, is_asked)| is_asked?.then_some(list))
}

pub(super) fn uris_in(filter: &SubscriptionFilter) -> impl Iterator<Item = &String> {
    filter.resource_subscriptions.iter().flatten()
}

/// The part of `filter` that is about lists.
pub(super) fn lists_of(filter: &SubscriptionFilter) -> SubscriptionFilter {
    SubscriptionFilter {
        prompts_list_changed: filter.prompts_list_changed,
        resources_list_changed: filter.resources_list_changed,
        tools_list_changed: filter.tools_list_changed,
        ..SubscriptionFilter::new()
    }
}

/// The part of `asked` that a server with these capabilities declares that it can honour.
pub(super) fn supported_filter(
    asked: &SubscriptionFilter,
    capabilities: &ServerCapabilities,
) -> SubscriptionFilter {
    let both = |asked: Option<bool>, declared: Option<bool>| (asked? && declared?).then_some(true);
    let changes = |list: &Option<ListChangedCapability>| list.as_ref()?.list_changed;
    let resources = capabilities.resources.as_ref();
    let uris = asked.resource_subscriptions.as_ref();
    SubscriptionFilter {
        tools_list_changed: both(asked.tools_list_changed, changes(&capabilities.tools)),
        prompts_list_changed: both(asked.prompts_list_changed, changes(&capabilities.prompts)),
        resources_list_changed: both(
            asked.resources_list_changed,
            resources.and_then(|resources| resources.list_changed),
        ),
        resource_subscriptions: uris.filter(|_| can_watch(capabilities)).cloned(),
        ..SubscriptionFilter::new()
    }
}

impl SubscriptionFilter {
    /// The part of this filter that a server with these `capabilities` can grant. The members of
    /// other extensions than Tasks stay, as only that server knows what they mean.
    #[must_use]
    pub fn supported_by(&self, capabilities: &ServerCapabilities) -> Self {
        let mut extra = self.extra.clone();
        extra.retain(|key, _| key != TASK_IDS || Tasks::are_in(&capabilities.extensions));
        supported_filter(self, capabilities).with_extra(extra)
    }
}

pub(super) fn acknowledgement(agreed: SubscriptionFilter) -> SubscriptionsAcknowledgedNotification {
    let params = SubscriptionsAcknowledgedNotificationParams::new(agreed);
    SubscriptionsAcknowledgedNotification::new(params)
}

pub(super) fn can_watch(capabilities: &ServerCapabilities) -> bool {
    let resources = capabilities.resources.as_ref();
    resources.is_some_and(|resources| resources.subscribe == Some(true))
}

/// [`SubscriptionFilter::allows`] for many filters at once.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Interests {
    /// One for each [`List`].
    lists: [BTreeSet<CallId>; 3],
    resources: Groups<String, CallId>,
    tasks: Groups<String, CallId>,
}

impl Interests {
    fn of_list(&mut self, list: List) -> &mut BTreeSet<CallId> {
        let [prompts, resources, tools] = &mut self.lists;
        match list {
            List::Prompts => prompts,
            List::Resources => resources,
            List::Tools => tools,
        }
    }

    pub fn insert(&mut self, call: CallId, filter: &SubscriptionFilter) {
        lists_in(filter).for_each(|list| _ = self.of_list(list).insert(call));
        uris_in(filter).for_each(|uri| self.resources.insert(uri.clone(), call));
        task_ids_in(filter).for_each(|id| self.tasks.insert(id, call));
    }

    pub fn remove(&mut self, call: CallId, filter: &SubscriptionFilter) {
        lists_in(filter).for_each(|list| _ = self.of_list(list).remove(&call));
        uris_in(filter).for_each(|uri| _ = self.resources.remove(uri, &call));
        task_ids_in(filter).for_each(|id| _ = self.tasks.remove(&id, &call));
    }

    /// The subscriptions that were granted the task that `status` is about.
    pub fn in_task(&self, status: &CustomNotification) -> Option<&BTreeSet<CallId>> {
        self.tasks.get(&task_of(status)?)
    }

    /// The subscriptions that want `change`, oldest first.
    pub fn wanting(&self, change: &NotificationFromServer) -> BTreeSet<CallId> {
        use NotificationFromServer as Notification;
        let list = match change {
            Notification::PromptListChangedNotification(_) => List::Prompts,
            Notification::ResourceListChangedNotification(_) => List::Resources,
            Notification::ToolListChangedNotification(_) => List::Tools,
            Notification::ResourceUpdatedNotification(it) => return self.watching(&it.params.uri),
            Notification::CustomNotification(it) => {
                return self.in_task(it).cloned().unwrap_or_default();
            }
            _ => return BTreeSet::new(),
        };
        self.lists.get(list as usize).cloned().unwrap_or_default()
    }

    fn watching(&self, updated: &str) -> BTreeSet<CallId> {
        let last_until = |end| {
            let mut earlier = self.resources.range::<str, _>((Unbounded, end));
            earlier.next_back().map(|(uri, _)| uri.as_str())
        };
        let groups = covering(updated, last_until).filter_map(|uri| self.resources.get(uri));
        set_of(groups.flatten().copied())
    }
}

pub(super) fn sorted(mut filter: SubscriptionFilter) -> SubscriptionFilter {
    if let Some(uris) = &mut filter.resource_subscriptions {
        uris.sort_unstable();
    }
    filter
}

/// [`SubscriptionFilter::allows`] without a walk over all URIs, which are [`sorted`].
pub(super) fn sorted_allows(filter: &SubscriptionFilter, change: &NotificationFromServer) -> bool {
    let NotificationFromServer::ResourceUpdatedNotification(update) = change else {
        return filter.allows(change);
    };
    let uris = filter.resource_subscriptions.as_deref().unwrap_or_default();
    let last_until = |end: Bound<&str>| {
        let count = uris
            .partition_point(|uri| RangeBounds::<str>::contains(&(Unbounded, end), uri.as_str()));
        uris.get(count.checked_sub(1)?).map(String::as_str)
    };
    covering(&update.params.uri, last_until).next().is_some()
}

/// The URIs of a sorted collection that cover `updated`. Only a prefix can, so this goes from one
/// to the next shorter one, and leaps over the URIs between them.
fn covering<'a>(
    updated: &'a str,
    last_until: impl Fn(Bound<&'a str>) -> Option<&'a str>,
) -> impl Iterator<Item = &'a str> {
    let candidates = std::iter::successors(last_until(Included(updated)), move |&listed| {
        let mut pairs = listed.char_indices().zip(updated.chars());
        last_until(match pairs.find(|((_, ours), theirs)| ours != theirs) {
            Some(((shared, _), _)) => Included(listed.get(..shared).unwrap_or_default()),
            None => Excluded(listed),
        })
    });
    candidates.filter(|listed| covers(listed, updated))
}
