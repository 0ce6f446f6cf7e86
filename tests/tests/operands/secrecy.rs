//! What templates copy out of Secrets stays out of all output.

use super::*;

const FROM_SECRET: &str = "{templatingValueFrom: {secretKeyRef: {name: in, key: k}, default: {defaultValue: public}}}";

/// Everything in the cluster as it would be shown, once `open-sesame` has been copied and these steps taken.
fn shown(steps: &[String]) -> String {
    let resource = format!(
        "{{apiVersion: v1, kind: ConfigMap, name: c, data: {{metadata: {{annotations: {{a: {FROM_SECRET}}}}}, data: {{k: {FROM_SECRET}}}}}}}"
    );
    let widget =
        format!("{{users: [{{password: {FROM_SECRET}}}], other: {}}}", FROM_SECRET.replace("key: k", "key: x"));
    let objects = [
        manifest("Secret", "home/in", "data: {k: b3Blbi1zZXNhbWU=}"),
        etcd(""),
        config(&format!("{{name: etcd, spec: {{widget: {widget}}}, resources: [{resource}]}}")),
        app(),
    ];
    let outcome = run(&objects, steps);
    let (world, all) = (&outcome.world, || outcome.world.server().objects());
    assert_eq!(all().map(|it| it.to_string().matches("open-sesame").count()).sum::<usize>(), 3);
    let redactor = Redactor::new(world.controllers(), all());
    all().map(|object| redactor.object(object).to_string()).collect()
}

#[test]
fn copies_in_operands_resources_and_annotations_are_withheld_and_a_default_is_not() {
    let shown = shown(&[]);
    assert!(!shown.contains("open-sesame"));
    assert!(shown.contains(r#""other":"public""#) && shown.contains(r#""password":"11 bytes long""#));
}

#[test]
fn a_copy_is_withheld_after_its_secret_has_gone() {
    assert!(!shown(&[delete("OperandRegistry home/common"), delete("Secret home/in")]).contains("open-sesame"));
}
