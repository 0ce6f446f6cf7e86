use super::*;

fn many(count: usize) -> Vec<Object> {
    (0..count).map(|at| thing(&format!("t{at}"), 1)).collect()
}

#[test]
fn a_write_in_flight_is_not_issued_again() {
    let mut rig = Rig::new(paint, vec![thing("a", 1)]);
    assert_eq!(rig.sent().len(), 1);
    rig.show(thing("a", 2));
    assert!(rig.sent().is_empty());
}

#[test]
fn a_conflict_is_retried_as_soon_as_the_newer_version_shows_but_another_failure_waits() {
    for (code, retries) in [(409, 1), (500, 0)] {
        let mut rig = Rig::new(paint, vec![thing("a", 1)]);
        rig.answer(Err(ApiError::new(code, "", "")));
        assert!(rig.sent().is_empty());
        rig.show(thing("a", 2));
        assert_eq!(rig.sent().len(), retries);
    }
}

#[test]
fn a_write_that_the_server_ignores_backs_off() {
    let mut rig = Rig::new(paint, vec![thing("a", 1)]);
    rig.answer(Ok(Reply::Object(thing("a", 1))));
    assert!(rig.sent().is_empty());
    assert_eq!(rig.engine.poll_deadline(), Some(rig.now + Duration::milliseconds(200)));
}

#[test]
fn too_many_requests_pauses_everyone_for_as_long_as_the_server_asks() {
    let mut rig = Rig::new(paint, vec![thing("a", 1)]);
    rig.answer(Err(ApiError { retry_after: Some(Duration::seconds(7)), ..ApiError::new(429, "", "") }));
    rig.show(thing("b", 2));
    assert!(rig.sent().is_empty());
    rig.now = rig.engine.poll_deadline().unwrap();
    assert_eq!((rig.now.timestamp(), rig.sent().len()), (7, 2));
}

#[test]
fn requests_in_flight_are_bounded_and_hanging_ones_make_room_up_to_a_limit() {
    let mut rig = Rig::new(paint, many(100));
    let mut waves = vec![rig.sent().len()];
    while let Some(deadline) = rig.engine.poll_deadline() {
        rig.now = deadline;
        waves.push(rig.sent().len());
    }
    assert_eq!(waves, [16; 4]);
}

#[test]
fn subjects_that_ask_the_same_question_share_one_request() {
    let mut rig = Rig::new(
        |observed, event| {
            let ask = Question::List(Source::all(kinds::POD)).on(event.subject.name.clone());
            Ok(Vec::from_iter(confirm(observed, ask, event.now, "check", |reply| reply.objects().is_empty())))
        },
        many(50),
    );
    rig.answer(Ok(Reply::List(Listing::default())));
    assert!(rig.sent().is_empty() && rig.engine.rehearse(rig.now).all(|(_, actions)| actions.is_empty()));
}

#[test]
fn events_follow_success_and_are_merged() {
    let mut rig = Rig::new(
        |observed, event| {
            let notice = Notice::normal(&thing("shop", 1), "Painted", "one more");
            Ok(paint(observed, event)?.into_iter().map(|action| action.noting([notice.clone()])).collect())
        },
        many(3),
    );
    for (at, request) in rig.sent().into_iter().enumerate() {
        let result = if at == 0 {
            Err(ApiError::new(404, "NotFound", ""))
        } else {
            Ok(Reply::Object(painted(&format!("t{at}"), 2)))
        };
        rig.engine.handle_reply(request.id, result, rig.now);
    }
    rig.engine.handle_watch_event(rig.things, WatchEvent::Deleted(thing("t0", 3)));
    assert!(rig.sent().is_empty());
    rig.now += Duration::seconds(1);
    let [Outgoing { request: evenkeel_core::engine::Request::Write(Call::Create(event)), .. }] = &rig.sent()[..] else {
        panic!("one Event")
    };
    assert_eq!((event["count"].as_i64(), event.namespace()), (Some(2), "default"));
}

#[test]
fn a_decision_that_panics_holds_up_no_other_and_is_tried_again() {
    let mut rig = Rig::new(
        |observed, event| {
            if event.subject.name == "t0" { std::panic::resume_unwind(Box::new("bug")) } else { paint(observed, event) }
        },
        many(3),
    );
    assert_eq!(rig.sent().len(), 2);
    rig.now = rig.engine.poll_deadline().unwrap();
    std::assert_matches!(rig.outputs()[..], [Output::Panicked(_)]);
}

#[test]
fn a_subject_that_reads_many_objects_lets_their_changes_gather() {
    let policy: Policy = |observed, event| {
        let things = observed.read(&Source::all(THING))?;
        let reads = if event.subject.name == "t0" { 1000 } else { 0 };
        (0..reads).for_each(|at| _ = things.get("", &format!("t{at}")));
        Ok(Vec::new())
    };
    let mut rig = Rig::new(policy, many(1000));
    rig.now += Duration::days(1);
    assert_eq!(rig.decided().len(), 1000);
    for at in 1..100 {
        rig.show(thing(&format!("t{at}"), 1 + at));
        assert!(rig.decided().is_empty() && rig.engine.is_busy(rig.now));
    }
    let rested = rig.engine.poll_deadline().unwrap();
    assert!(rested - rig.now < Duration::milliseconds(100));
    rig.now = rested;
    assert_eq!(rig.decided(), ["t0"]);
    assert!(!rig.engine.is_busy(rig.now));

    rig.show(thing("t1", 200));
    assert!(rig.decided().is_empty() && rig.engine.has_put_off());
    rig.now -= Duration::hours(1);
    assert_eq!(rig.decided(), ["t0"]);
}

#[test]
fn a_kind_that_is_not_served_is_an_answer_to_the_question_and_a_failure_of_a_write() {
    use evenkeel_core::engine::Request;
    let error = ApiError::not_served(&THING);
    assert!(Request::Ask(Question::Serves(THING)).is_routine(&error));
    assert!(!Request::Write(Call::Create(thing("a", 1))).is_routine(&error));
}
