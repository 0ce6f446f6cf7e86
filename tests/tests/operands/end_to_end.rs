//! The operator binary on a real control plane.

use evenkeel_tests::{ControlPlane, assert_plays_alike_for_real, shipped_scenario};

#[test]
fn install_and_release_on_a_real_control_plane() {
    assert_plays_alike_for_real(&shipped_scenario("operands-shared"));
}

/// Bindings do not wait for OLM, so nothing stands in for it here.
#[test]
fn secret_rotation_on_a_real_control_plane() {
    let Some(plane) = ControlPlane::start_for("operands") else { return };
    let story = shipped_scenario("operands-secret-rotation");
    plane.take(&story.preparation);
    let _operator = plane.run_operator(&["--controllers", "operands"], &[("WATCH_NAMESPACE", "")]);
    plane.take(&story.steps);
}
