//! What someone without a checkout relies on.

use std::process::Stdio;

use super::*;

#[test]
fn the_examples_are_listed_played_and_saved_from_anywhere() {
    let folder = tempfile::tempdir().unwrap();
    let there = |arguments: &[&str]| Said::from(evenkeel().current_dir(&folder).args(arguments).output().unwrap());
    assert!(
        there(&["examples"]).out.lines().any(|line| line.starts_with("samples-upgrade ") && line.ends_with("4.22"))
    );
    let expected = call(&["run", "scenarios/samples-upgrade.yaml"]).out;
    assert_eq!(there(&["run", "samples-upgrade"]).out, expected);
    assert_eq!(there(&["examples", "--save", "mine"]).status, 0);
    assert_eq!(there(&["run", "mine/samples-upgrade.yaml"]).out, expected);

    let edited = folder.path().join("mine/works-detach.yaml");
    std::fs::write(&edited, "my work").unwrap();
    assert_eq!(there(&["examples", "--save", "mine"]).status, 2);
    assert_eq!(std::fs::read_to_string(edited).unwrap(), "my work");
}

#[test]
fn the_checked_in_schema_is_current() {
    let saved = std::fs::read_to_string(checkout().join("scenarios/scenario.schema.json")).unwrap();
    assert!(saved == call(&["schema"]).out, "run: evenkeel schema > scenarios/scenario.schema.json");
}

#[test]
fn both_programs_have_a_version_and_completions() {
    for (command, word) in [(evenkeel as fn() -> _, "explore"), (evenkeel_tests::evenkeel_operator, "manifests")] {
        assert!(Said::from(command().arg("--version").output().unwrap()).out.contains(env!("CARGO_PKG_VERSION")));
        assert!(Said::from(command().args(["completions", "zsh"]).output().unwrap()).out.contains(word));
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_no_color_is_respected() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed =
        Said::from(evenkeel().args(["run", "pulp-install"]).stdout(writer).stderr(Stdio::piped()).output().unwrap());
    assert_eq!((closed.status, closed.error.as_str()), (0, ""));
    let plain =
        evenkeel().args(["run", "pulp-install"]).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1").output().unwrap();
    assert!(plain.status.success() && !plain.stdout.contains(&0x1b));
}
