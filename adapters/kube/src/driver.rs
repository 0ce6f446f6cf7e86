//! The loop that connects an engine to a server.

use std::collections::BTreeMap;
use std::time::Instant;

use chrono::Utc;
use evenkeel_core::engine::{Engine, Outgoing, Output, Request, WatchId};
use evenkeel_core::prelude::*;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_util::task::AbortOnDropHandle;
use tracing::{debug, error, info, warn};

use crate::Client;
use crate::pace::Pace;
use crate::watch::Update;

/// Someone who keeps count of what a [`Driver`] does.
pub trait Observer {
    /// A decision was made, or panicked.
    fn decided(&mut self, _event: &Event, _panicked: bool, _took: std::time::Duration) {}

    /// A request ended.
    fn answered(&mut self, _outgoing: &Outgoing, _result: &Result<Reply, ApiError>, _took: std::time::Duration) {}

    /// A list or watch failed.
    fn watch_failed(&mut self, _source: &Source) {}
}

enum Input {
    Watch(WatchId, Update),
    WatchFailed(WatchId, Source, ApiError),
    Reply(Outgoing, Result<Reply, ApiError>, Instant),
}

/// An engine, and the watches and requests that it has under way.
pub struct Driver<O> {
    /// Is told of what happens.
    pub observer: O,
    engine: Engine,
    client: Client,
    pace: Pace,
    watches: BTreeMap<WatchId, AbortOnDropHandle<()>>,
    sender: UnboundedSender<Input>,
    inbox: UnboundedReceiver<Input>,
}

impl<O: Observer> Driver<O> {
    /// Nothing happens until the first [`turn`](Self::turn).
    pub fn new(engine: Engine, client: Client, observer: O) -> Self {
        let (sender, inbox) = unbounded_channel();
        Self { observer, engine, client, pace: Pace::new(Instant::now()), watches: BTreeMap::new(), sender, inbox }
    }

    /// The engine.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Does what the engine asks for now.
    pub fn dispatch(&mut self) {
        loop {
            let started = Instant::now();
            let Some(output) = self.engine.poll_output(Utc::now()) else { return };
            self.carry_out(output, started);
        }
    }

    /// Does what the engine asks, then waits for news or its next deadline. Safe to cancel.
    pub async fn turn(&mut self) {
        let started = Instant::now();
        self.dispatch();
        let pause = self.pace.pause_after(started, Instant::now());
        // A backlog batches by itself.
        if !pause.is_zero() && self.engine.queue_depth() == 0 {
            tokio::time::sleep(pause).await;
        }
        let sleep = self
            .engine
            .poll_deadline()
            .map_or(std::time::Duration::MAX, |deadline| (deadline - Utc::now()).to_std().unwrap_or_default());
        if let Ok(Some(input)) = tokio::time::timeout(sleep, self.inbox.recv()).await {
            self.take_in(input);
        }
        // Whatever else is ready is taken in before the next decision, so that wake-ups coalesce.
        tokio::task::yield_now().await;
        while let Ok(input) = self.inbox.try_recv() {
            self.take_in(input);
        }
    }

    /// Starts nothing more, and waits for the requests in flight.
    pub async fn wind_down(&mut self) {
        self.watches.clear();
        while self.engine.in_flight() > 0
            && let Some(input) = self.inbox.recv().await
        {
            self.take_in(input);
        }
    }

    /// Hands back the Leases that the engine holds.
    pub async fn resign(&mut self) {
        self.engine.resign(Utc::now());
        while !self.engine.has_resigned() {
            self.turn().await;
        }
    }

    fn carry_out(&mut self, output: Output, started: Instant) {
        match output {
            Output::StartWatch(id, source) => {
                let (client, sender) = (self.client.clone(), self.sender.clone());
                let watch = async move {
                    let Err(error) = client.watch(&source, |update| drop(sender.send(Input::Watch(id, update)))).await;
                    drop(sender.send(Input::WatchFailed(id, source, error)));
                };
                self.watches.insert(id, AbortOnDropHandle::new(tokio::spawn(watch)));
            }
            Output::StopWatch(id) => drop(self.watches.remove(&id)),
            Output::Send(outgoing) => {
                let (client, sender) = (self.client.clone(), self.sender.clone());
                tokio::spawn(async move {
                    let result = client.perform(&outgoing.request).await;
                    drop(sender.send(Input::Reply(outgoing, result, started)));
                });
            }
            Output::Withheld(event, action) => {
                info!(controller = event.controller, reason = %action.reason, "would {}", action.effect);
            }
            Output::Leading(lease, true) => info!("leading: this process holds {lease}"),
            Output::Leading(lease, false) => {
                info!("not leading: this process no longer holds {lease}, and has stopped writing")
            }
            Output::Decided(event, actions) => {
                self.observer.decided(&event, false, started.elapsed());
                for action in actions.iter().filter(|action| action.wait().is_some()) {
                    debug!(controller = event.controller, subject = %event.subject, reason = %action.reason, "{}", action.effect);
                }
            }
            Output::Panicked(event) => {
                self.observer.decided(&event, true, started.elapsed());
                error!(controller = event.controller, subject = %event.subject, "the decision panicked; it will be tried again");
            }
        }
    }

    fn take_in(&mut self, input: Input) {
        let now = Utc::now();
        match input {
            Input::Watch(id, Update::Listed(listing)) => self.engine.handle_listing(id, listing),
            Input::Watch(id, Update::Changed(event)) => self.engine.handle_watch_event(id, event),
            Input::WatchFailed(id, source, error) => {
                warn!(error = %error, "cannot watch {source}; whatever depends on them waits, and the watch will be retried");
                self.observer.watch_failed(&source);
                self.engine.handle_watch_failure(id, error, now);
            }
            Input::Reply(outgoing, result, sent) => {
                let result = result.map_err(|error| self.engine.redact_error(outgoing.id, error));
                self.observer.answered(&outgoing, &result, sent.elapsed());
                log_reply(&outgoing, result.as_ref().err());
                self.engine.handle_reply(outgoing.id, result, now);
            }
        }
    }
}

fn log_reply(Outgoing { request, controller, reason, .. }: &Outgoing, error: Option<&ApiError>) {
    match (request, error) {
        (Request::Write(call), None) if *call.kind() != kinds::LEASE => info!(controller, %reason, "{request}"),
        (_, None) => debug!(controller, %reason, "{request}"),
        (_, Some(error)) if request.is_routine(error) => debug!(controller, %reason, %error, "did not {request}"),
        (_, Some(error)) => warn!(controller, %reason, %error, "cannot {request}"),
    }
}
