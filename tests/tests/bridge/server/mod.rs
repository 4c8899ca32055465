mod batches;
mod calls;
mod opening;
mod results;
mod rounds;
mod subscriptions;
