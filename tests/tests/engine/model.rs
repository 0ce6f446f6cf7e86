use evenkeel_tests::check_property;
use proptest::prelude::*;

use super::*;

fn values() -> impl Strategy<Value = Json> {
    let leaf = prop_oneof![
        any::<bool>().prop_map(Json::from),
        any::<i64>().prop_map(Json::from),
        "[a-c]{0,2}".prop_map(Json::from)
    ];
    leaf.prop_recursive(4, 32, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Json::from),
            prop::collection::vec(("[a-d]", inner), 0..4).prop_map(Json::from_iter),
        ]
    })
}

#[test]
fn the_patch_between_two_values_turns_one_into_the_other() {
    check_property("merge-patch", 2000, (values(), values()), |(mut from, to)| {
        if let Some(patch) = from.patch_to(&to) {
            from.merge(&patch);
        }
        assert_eq!(from, to);
    });
}

#[test]
fn a_value_survives_being_written_and_read() {
    check_property("json-round-trip", 500, values(), |value| {
        assert_eq!(serde_json::from_str::<Json>(&value.to_string()).unwrap(), value);
        assert_eq!(value.decode::<Json>().unwrap(), value);
    });
}

#[test]
fn conforming_twice_changes_nothing_more() {
    check_property("conform", 2000, (values(), values()), |(live, desired)| {
        let (mut live, desired) = (json!({"metadata": {}, "spec": live}), json!({"metadata": {}, "spec": desired}));
        conform(&mut live, &desired);
        let once = live.clone();
        conform(&mut live, &desired);
        assert_eq!(live, once);
    });
}

#[test]
fn a_patch_adds_and_removes_fields_anywhere_and_leaves_other_nulls() {
    let mut value = json!({"b": 1, "c": null, "d": 1, "f": {"x": 1}});
    value.merge(&json!({"a": 2, "b": null, "e": {"y": null}, "f": {"w": 2}, "g": null, "h": 2}));
    assert_eq!(value.to_string(), r#"{"a":2,"c":null,"d":1,"e":{},"f":{"w":2,"x":1},"h":2}"#);
}

#[test]
fn a_long_list_is_searched_with_the_same_results_as_a_short_one() {
    for length in [5, 50] {
        let item = |at: usize| json!({"name": format!("n{}", at / 2), "alias": format!("n{at}"), "at": at});
        let items: Vec<Json> = (0..length).map(item).chain([json!({"name": 7})]).collect();
        let lists = json!({"spec": {"items": items}, "status": {"items": items[1..]}});
        let object = Object::named(kinds::CONFIG_MAP.key("a", "b"), lists);
        for (part, field) in [("spec", "name"), ("spec", "alias"), ("status", "name")] {
            for value in ["n0", "n2", "n49", "7", ""] {
                assert_eq!(object.find_in([part, "items"], field, value), object[part]["items"].find(field, value));
            }
        }
    }
}

#[test]
fn setting_all_conditions_keeps_the_order_and_times_of_those_that_stand() {
    let style = ConditionStyle { keyed_by_message: true, ..ConditionStyle::STANDARD };
    let ready = |message: &str, holds: bool| Condition::new("Ready", holds).because("", message);
    let (mut status, [first, later]) =
        (Json::Null, [0, 60].map(|seconds| Time::default() + Duration::seconds(seconds)));
    Condition::set_all_in(&[ready("a", true), ready("b", true), ready("c", true)], &mut status, style, first);
    Condition::set_all_in(&[ready("d", true), ready("c", false), ready("a", true)], &mut status, style, later);
    let shown = status["conditions"].items().iter().map(|it| (it["message"].str(), it["lastTransitionTime"].clone()));
    assert_eq!(Vec::from_iter(shown), [("a", timestamp(first)), ("c", timestamp(later)), ("d", timestamp(later))]);
}

#[test]
fn every_patch_and_deletion_is_guarded_by_what_was_observed() {
    let observed = thing("a", 7);
    let call = |action: Option<Action>| action.unwrap().write().unwrap().call();
    let Call::Patch { patch, .. } =
        call(Action::update(&observed, "", |json| json["metadata"] = json!({"name": "a", "uid": "a"})))
    else {
        panic!()
    };
    assert_eq!(patch, json!({"metadata": {"resourceVersion": "7"}}));
    assert!(
        matches!(call(Action::delete(&observed, Propagation::Orphan, "")), Call::Delete { guard: Some((uid, 7)), .. } if uid == "a")
    );
}

#[test]
fn yaml_past_the_limits_is_refused_with_its_line() {
    let bomb: String = (1..30).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\n", at - 1)).collect();
    let tower: String = (1..200).map(|at| format!("a{at}: &a{at} [*a{}]\n", at - 1)).collect();
    for (text, cause) in [
        (bomb, "aliases expand"),
        (tower, "nested deeper"),
        (format!("b: {}{}", "[".repeat(200), "]".repeat(200)), "nested deeper"),
    ] {
        let error = yaml::documents(&format!("a0: &a0 x\n{text}")).unwrap_err();
        assert!(error.line > 1 && error.cause.contains(cause), "{error}");
    }
}

#[test]
fn an_integer_beyond_64_bits_is_a_float_in_scenarios_and_dumps_alike() {
    let (text, meaning) = ("[100000000000000000000, -100000000000000000000]", json!([1e20, -1e20]));
    assert_eq!(yaml::documents(text), Ok(vec![meaning.clone()]));
    assert_eq!(yaml::parse(text), Ok(meaning));
}

#[test]
fn any_number_of_comments_may_come_before_a_value() {
    let text = format!("items:\n{}- a\n", "# - taken out\n".repeat(2000));
    assert_eq!(yaml::documents(&text), Ok(vec![json!({"items": ["a"]})]));
    assert_eq!(yaml::parse(&text), Ok(json!({"items": ["a"]})));
}

#[test]
fn yaml_means_what_it_means_to_kubernetes() {
    for (text, meaning) in [
        ("[yes, y, on, Yes, ON, no, n, off, yEs]", json!([true, true, true, true, true, false, false, false, "yEs"])),
        ("[0644, 0o644, 0x1F, 1_000, 089, 1e3, 4.10]", json!([420, 420, 31, 1000, 89, 1000, 4.1])),
        (
            "[2021-06-10T06:34:33Z, 2021-06-10, 1:30, =, ~]",
            json!(["2021-06-10T06:34:33Z", "2021-06-10", "1:30", "=", null]),
        ),
        ("{on: 1, 80: 2, 'on': 3}", json!({"true": 1, "80": 2, "on": 3})),
        ("{a: 1, a: 2}", json!({"a": 2})),
        (
            "{a: &x {b: 1}, c: {<<: *x, d: 9007199254740993}}",
            json!({"a": {"b": 1}, "c": {"b": 1, "d": 9_007_199_254_740_993_i64}}),
        ),
        ("['yes', \"0644\", 'null', nan, infinity]", json!(["yes", "0644", "null", "nan", "infinity"])),
    ] {
        assert_eq!(yaml::documents(text), Ok(vec![meaning]), "{text}");
    }
}

#[test]
fn conforming_to_a_spec_alone_leaves_the_metadata() {
    let mut object = json!({"metadata": {"labels": {"a": "b"}}, "spec": {"size": 1}});
    conform(&mut object, &json!({"spec": {"size": 2}}));
    assert_eq!(object, json!({"metadata": {"labels": {"a": "b"}}, "spec": {"size": 2}}));
}

#[test]
fn a_whole_float_is_the_integer_that_the_server_stores() {
    assert_eq!(json!([1.0, 1.5]).to_string(), "[1,1.5]");
    assert_eq!(Json::of(&2.0), json!(2));
}
