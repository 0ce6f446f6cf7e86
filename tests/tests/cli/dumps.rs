//! Every form of dump gives the plan that a clean one does.

use std::io::Write;

use super::*;

const UPGRADE: [&str; 6] = ["--release", "4.22.0", "--content", "scenarios/content/4.22", "--output", "json"];

/// A cluster with release 4.21 installed, as `kubectl get` shows it.
fn installed() -> Vec<Json> {
    let mut objects = dump_after("samples-upgrade", 0)["items"].items().to_vec();
    objects
        .extend(["Image", "Proxy"].map(
            |kind| json!({"apiVersion": "config.openshift.io/v1", "kind": kind, "metadata": {"name": "cluster"}}),
        ));
    objects
}

fn list(objects: &[Json]) -> Json {
    json!({"apiVersion": "v1", "kind": "List", "items": objects})
}

fn plan(dump: impl AsRef<[u8]>) -> Said {
    call_on(dump, &[&["plan", "FILE"], &UPGRADE[..]].concat())
}

#[track_caller]
fn assert_same_plan(said: &Said) {
    let clean = plan(list(&installed()).to_string()).json();
    assert!(clean["verdict"] == "converges" && clean["changes"].find("name", "nodejs").is_some(), "{clean}");
    assert_eq!((&said.json()["verdict"], &said.json()["changes"]), (&clean["verdict"], &clean["changes"]));
}

fn documents(objects: &[Json]) -> String {
    objects.iter().map(|object| format!("--- # next\n{}", yaml::write(object))).collect()
}

/// Laid out as a must-gather is, with other files mixed in.
fn tree(objects: &[Json]) -> Vec<(String, String)> {
    let file = |json: &Json| {
        let Key { kind, namespace, name } = Object::new(json.clone()).unwrap().key().clone();
        let scope =
            if namespace.is_empty() { "cluster-scoped-resources".into() } else { format!("namespaces/{namespace}") };
        (format!("gather/{scope}/{}/{name}.yaml", kind.plural()), yaml::write(json))
    };
    let others = [
        ("gather/namespaces/openshift/pods/a/current.log", "kind: Config\n\t{"),
        ("gather/etcd_info/members.json", r#"{"members": [{"kind": "Template"}]}"#),
        ("gather/namespaces/openshift/pods.yaml", "apiVersion: v1\nitems: null\nkind: PodList\n"),
    ];
    objects.iter().map(file).chain(others.map(|(path, text)| (path.into(), text.into()))).collect()
}

fn tarball(files: &[(String, String)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, path, text.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn yaml_lists_documents_and_runs_of_json_are_alike() {
    let objects = installed();
    let values: String = objects.iter().map(|object| format!("{object}\n")).collect();
    [yaml::write(&list(&objects)), documents(&objects), values].iter().for_each(|dump| assert_same_plan(&plan(dump)));
}

#[test]
fn line_endings_marks_duplicates_and_logs_change_nothing() {
    let text = documents(&installed());
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let logs = "==== START logs for container a of pod b/c ====\n\t{ not: [yaml\n==== END logs for container a of pod b/c ====\n";
    assert_same_plan(&plan(windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()));
    [windows, text.repeat(2), format!("{text}{logs}{text}")].iter().for_each(|dump| assert_same_plan(&plan(dump)));
}

#[test]
fn items_of_a_typed_list_take_their_kind_from_it() {
    let (mut templates, mut rest): (Vec<Json>, Vec<Json>) =
        installed().into_iter().partition(|json| json["kind"] == "Template");
    templates.iter_mut().for_each(|json| drop((json.remove("kind"), json.remove("apiVersion"))));
    rest.push(json!({"apiVersion": "template.openshift.io/v1", "kind": "TemplateList", "items": templates}));
    assert_same_plan(&plan(documents(&rest)));
}

#[test]
fn a_tree_is_read_alike_as_a_folder_in_any_archive_and_from_a_pipe() {
    let (tar, folder) = (tarball(&tree(&installed())), tempfile::tempdir().unwrap());
    let nested = gzip(&tarball(&[("inner.tar".into(), String::from_utf8(tar.clone()).unwrap())]));
    [gzip(&tar), liblzma::encode_all(&tar[..], 1).unwrap(), nested]
        .iter()
        .for_each(|dump| assert_same_plan(&plan(dump)));
    for (path, text) in tree(&installed()) {
        std::fs::create_dir_all(folder.path().join(&path).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(path), text).unwrap();
    }
    assert_same_plan(&call(&[&["plan", folder.path().to_str().unwrap()], &UPGRADE[..]].concat()));
    std::fs::write(folder.path().join("packed"), gzip(&tar)).unwrap();
    let piped = std::fs::File::open(folder.path().join("packed")).unwrap();
    assert_same_plan(&evenkeel().args(["plan", "-"]).args(UPGRADE).stdin(piped).output().unwrap().into());
}

#[test]
fn a_velero_backup_has_each_object_twice_and_gives_the_same_plan() {
    let file = |version: &str, json: &Json| {
        let Key { kind, namespace, name } = Object::new(json.clone()).unwrap().key().clone();
        let scope = if namespace.is_empty() { "cluster".into() } else { format!("namespaces/{namespace}") };
        (format!("resources/{}/{version}{scope}/{name}.json", kind.plural()), json.to_string())
    };
    let files: Vec<_> =
        installed().iter().flat_map(|json| ["", "v1-preferredversion/"].map(|version| file(version, json))).collect();
    assert_same_plan(&plan(gzip(&tarball(&files))));
}

#[test]
fn a_kind_that_was_not_collected_is_not_taken_for_an_empty_one() {
    let mut objects = installed();
    objects.retain(|json| json["kind"] != "Template");
    let unknown = plan(documents(&objects));
    assert_eq!((unknown.status, unknown.json()["verdict"].str()), (3, "cannot-tell"));
    assert!(unknown.json()["gaps"][0]["remedy"].str().contains("/namespaces/openshift/templates"));
    let changes = &unknown.json()["changes"];
    assert!(changes.find("name", "nodejs").is_some() && changes.find("kind", "Template").is_none());

    objects.push(json!({"apiVersion": "template.openshift.io/v1", "kind": "TemplateList", "items": null}));
    let empty = plan(documents(&objects));
    assert_eq!((empty.status, empty.json()["changes"].find("kind", "Template").unwrap()["op"].str()), (0, "create"));
}

#[test]
fn a_broken_manifest_is_named_with_its_line() {
    let named = plan("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: [}\n");
    assert!(named.status == 2 && named.error.starts_with("error: FILE: line 3: "), "{}", named.error);

    let mut files = tree(&installed());
    let (_, template) = files.iter_mut().find(|(path, _)| path.contains("/templates/")).unwrap();
    *template = "kind: Template\nmetadata: {name: \"cut".into();
    let inside = plan(tarball(&files));
    assert!(inside.status == 3 && inside.out.contains("templates/ruby-hello.yaml: line 2"), "{}", inside.out);
}

#[test]
fn what_is_past_a_limit_or_cut_short_is_refused() {
    let bomb = (1..12).fold("a0: &a0 [x]\n".to_owned(), |text, at| {
        format!("{text}a{at}: &a{at} [{}]\n", format!("*a{},", at - 1).repeat(9))
    });
    let layered = (0..8).fold(b"{}".to_vec(), |bytes, _| gzip(&bytes));
    let packed = gzip(&tarball(&tree(&installed())));
    for (dump, cause) in [
        (format!("a: {}{}", "[".repeat(200), "]".repeat(200)).into_bytes(), "128"),
        (bomb.into_bytes(), "alias"),
        (layered, "layers"),
        (packed[..packed.len() / 2].to_vec(), "FILE: "),
        (b"PK\x03\x04".to_vec(), "unpack it first"),
        (vec![0xff, 0, 0xc3], "not UTF-8"),
    ] {
        let said = plan(dump);
        assert!(said.status == 2 && said.error.contains(cause), "{cause}: {}", said.error);
    }
}

#[test]
fn a_dump_about_none_of_the_controllers_cannot_tell() {
    let said = plan("apiVersion: v1\nkind: PodList\nitems: []\n");
    assert!(said.status == 3 && said.out.contains("evenkeel-operator snapshot --controllers"));
}

#[test]
fn what_was_collected_in_one_namespace_says_nothing_of_another() {
    let (folder, hub) = (tempfile::tempdir().unwrap(), dump_after("works-fleet", 0));
    let save = |name: &str, json: Json| {
        std::fs::write(folder.path().join(name), json.to_string()).unwrap();
        folder.path().join(name).display().to_string()
    };
    let (addons, rest): (Vec<Json>, Vec<Json>) =
        hub["items"].items().iter().cloned().partition(|json| json["kind"] == "ManagedClusterAddOn");
    let empty = |kind: &str, version: &str| json!({"apiVersion": version, "kind": format!("{kind}List"), "items": []});
    let rest = save("rest.json", list(&rest));
    let status = |file: String| {
        call(&["why", "ManagedCluster/edge-2", &rest, &file])
            .status
            .max(call(&["plan", &rest, &file, "--delete", "mcl/edge-2"]).status)
    };
    assert_eq!(status(save("addons.json", list(&addons[..1]))), 3);
    assert_eq!(
        status(save("addons@edge-1.json", empty("ManagedClusterAddOn", "addon.open-cluster-management.io/v1alpha1"))),
        3
    );
    assert!(status(save("addons.json", list(&addons))) < 2);
}

#[test]
fn a_secret_added_to_a_snapshot_says_nothing_of_its_neighbours() {
    let header = evenkeel_files::SnapshotHeader::default().wrap(std::iter::empty());
    let files = [header, json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a", "namespace": "pulp"}})]
        .map(|json| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, json.to_string()).unwrap();
            file
        });
    let dump = evenkeel_files::Dump::open(&files.each_ref().map(|file| file.path().to_owned()), &|_| ()).unwrap();
    let coverage = dump.select(&[(kinds::SECRET, Text::default())].into()).coverage;
    assert_eq!(["a", "b"].map(|name| coverage.would_show(&kinds::SECRET.key("pulp", name))), [true, false]);
}

#[test]
fn an_object_of_a_kind_that_was_not_collected_is_a_gap_and_no_mistake() {
    let mut objects = installed();
    objects.retain(|json| json["kind"] != "Template");
    let said = call_on(documents(&objects), &["why", "Template/x", "FILE", "-n", "openshift"]);
    assert!(said.status == 3 && said.out.contains("templates@openshift.json"), "{}", said.out);
}
