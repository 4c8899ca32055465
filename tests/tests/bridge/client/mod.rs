mod calls;
mod notifications;
mod opening;
mod questions;
mod rounds;
mod subscriptions;
