use super::*;

fn remove(observed: &Observed<'_>, event: &Event) -> Decision {
    Ok(Vec::from_iter(
        subject(observed, event)?.and_then(|thing| Action::delete(thing, Propagation::Background, "remove")),
    ))
}

#[test]
fn neither_a_late_event_nor_an_older_list_undoes_a_write() {
    let mut rig = Rig::new(paint, vec![thing("a", 1)]);
    rig.answer(Ok(Reply::Object(painted("a", 5))));
    rig.show(thing("a", 3));
    rig.engine.handle_listing(rig.things, Listing { objects: vec![thing("a", 4)], version: 4 });
    assert!(rig.sent().is_empty());
    rig.show(thing("a", 6));
    assert_eq!(rig.sent().len(), 1);
}

#[test]
fn a_late_reply_does_not_bring_back_what_the_watch_saw_go() {
    let mut rig = Rig::new(paint, vec![thing("a", 1)]);
    let request = rig.sent().remove(0);
    rig.engine.handle_watch_event(rig.things, WatchEvent::Deleted(painted("a", 3)));
    rig.engine.handle_reply(request.id, Ok(Reply::Object(painted("a", 2))), rig.now);
    assert_eq!(rig.engine.cached(&THING.cluster_key("a")), None);
}

#[test]
fn a_deleted_object_stays_gone_but_its_successor_is_seen() {
    let mut rig = Rig::new(remove, vec![thing("a", 1)]);
    rig.answer(Ok(Reply::Gone));
    rig.show(thing("a", 2));
    rig.engine.handle_listing(rig.things, Listing { objects: vec![thing("a", 2)], version: 2 });
    assert!(rig.sent().is_empty());
    rig.show(thing("a", 4).edited(|json| json["metadata"]["uid"] = "another".into()));
    assert_eq!(rig.sent().len(), 1);
}

#[test]
fn only_the_subjects_that_read_an_object_or_missed_it_are_woken() {
    let mut rig = Rig::new(
        |observed, event| {
            observed.read(&Source::all(THING))?.get("", &format!("{}-friend", event.subject.name));
            Ok(Vec::new())
        },
        vec![thing("a", 1), thing("b", 1)],
    );
    assert_eq!(rig.decided(), ["a", "b"]);
    rig.show(thing("b-friend", 2));
    rig.show(thing("b-friend", 3));
    rig.show(thing("a", 4));
    assert_eq!(rig.decided(), ["b", "b-friend"]);
}

#[test]
fn a_failed_watch_is_not_an_empty_one_and_is_retried_with_growing_delays() {
    let mut rig = Rig::new(paint, vec![painted("a", 1)]);
    rig.outputs();
    let mut delays = Vec::new();
    for _ in 0..9 {
        rig.engine.handle_watch_failure(rig.things, ApiError::not_served(&THING), rig.now);
        assert!(
            matches!(&rig.outputs()[..], [Output::Decided(_, actions)] if matches!(actions[0].wait(), Some(Wait::Source(_))))
        );
        let due = rig.engine.poll_deadline().unwrap();
        delays.push((due - std::mem::replace(&mut rig.now, due)).num_milliseconds());
        std::assert_matches!(rig.outputs()[..], [Output::StartWatch(..)]);
    }
    assert_eq!(delays, [200, 400, 800, 1600, 3200, 6400, 12_800, 20_000, 20_000]);
}

#[test]
fn a_source_is_watched_while_a_decision_reads_it_and_a_minute_longer() {
    let mut rig = Rig::new(
        |observed, event| {
            subject(observed, event)?.map(|_| observed.read(&Source::all(kinds::POD))).transpose()?;
            Ok(Vec::new())
        },
        vec![thing("a", 1)],
    );
    let Output::StartWatch(pods, _) = rig.outputs()[0] else { panic!("reading starts the watch") };
    rig.engine.handle_watch_event(rig.things, WatchEvent::Deleted(thing("a", 2)));
    rig.outputs();
    rig.now += Duration::minutes(1);
    std::assert_matches!(rig.outputs()[..], [Output::StopWatch(stopped)] if stopped == pods);
    assert_eq!((rig.engine.rehearse(rig.now).count(), rig.engine.poll_deadline()), (0, None));
}
