//! What the tutorial promises.

use std::process::Command;

fn output(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{text}{}", String::from_utf8_lossy(&output.stderr));
    text
}

#[test]
fn the_finished_controller_survives_the_search() {
    let folder = env!("CARGO_TARGET_TMPDIR");
    let said = output(env!("CARGO_BIN_EXE_banners-sim"), &["explore", "story.yaml", "--save", folder]);
    assert!(said.contains("No promise was broken"));
}

#[test]
fn its_operator_prints_its_rights_and_its_crd() {
    let manifests = |more: &[&str]| {
        output(env!("CARGO_BIN_EXE_banners-operator"), &[&["manifests", "--controllers", "banners"], more].concat())
    };
    assert!(manifests(&[]).contains("- configmaps") && !manifests(&[]).contains("- secrets"));
    assert!(manifests(&["--crds"]).contains("name: banners.example.com"));
}

#[test]
fn the_code_in_the_tutorial_is_this_code() {
    let sources = [
        include_str!("../src/lib.rs"),
        include_str!("../src/bin/banners-operator.rs"),
        include_str!("../src/bin/banners-sim.rs"),
        include_str!("../story.yaml"),
    ];
    let blocks = include_str!("../../docs/library.md").split("```").skip(1).step_by(2);
    let quoted: Vec<&str> =
        blocks.filter_map(|block| block.strip_prefix("rust\n").or(block.strip_prefix("yaml\n"))).collect();
    assert!(quoted.len() >= 4);
    quoted.iter().for_each(|code| assert!(sources.iter().any(|source| source.contains(code)), "{code}"));
}
