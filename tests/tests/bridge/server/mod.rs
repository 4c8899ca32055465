mod batches;
mod calls;
mod opening;
mod rounds;
mod subscriptions;
