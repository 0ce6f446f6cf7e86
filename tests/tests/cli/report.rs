//! The page, in a real browser.

use super::*;

/// Writes a scenario's report, opens it, and returns what `script` says of the page.
fn in_browser(scenario: &str, script: &str) -> Option<Json> {
    let (browser, folder) = (evenkeel_tests::program("chromium")?, tempfile::tempdir().unwrap());
    let page = folder.path().join("report.html");
    let said = call_on(scenario, &["run", "FILE", "--report", page.to_str().unwrap()]);
    let probe = format!(
        "<script>const all = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
         (async () => {{ {script} }})().then((answer) => document.body.textContent = 'ANSWER' + encodeURIComponent(JSON.stringify(answer)) + 'ANSWER')</script>"
    );
    std::fs::write(&page, std::fs::read_to_string(&page).expect(&said.error) + &probe).unwrap();
    let mut command = std::process::Command::new(browser);
    command.args("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --virtual-time-budget=5000 --dump-dom".split(' '));
    command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    let shown =
        Said::from(command.arg(format!("--user-data-dir={}", folder.path().display())).arg(page).output().unwrap());
    let answer =
        percent_encoding::percent_decode_str(shown.out.split("ANSWER").nth(1).expect(&shown.error)).decode_utf8_lossy();
    Some(serde_json::from_str(&answer).expect(&shown.out))
}

#[test]
fn the_page_has_the_verdict_lanes_faults_and_changes_that_can_be_filtered_and_opened() {
    let scenario = shipped_scenario("works-detach").source.replace("\nsteps:\n", "\nsteps:\n  - fault: {crash: {}}\n");
    let script = "const search = document.querySelector('input');
        search.value = 'addon search';
        search.dispatchEvent(new Event('input'));
        document.querySelector('details').open = true;
        await new Promise((resume) => setTimeout(resume, 100));
        return {verdict: all('.verdict'), lanes: all('.lane'), items: all('li'), rows: all('summary b'), diff: all('pre .removed')};";
    let Some(page) = in_browser(&scenario, script) else { return };
    assert_eq!((&page["verdict"], &page["rows"]), (&json!(["converges"]), &json!(["delete"])));
    assert!(
        ["works", "work-agent", "fault"].iter().all(|lane| page["lanes"].items().contains(&(*lane).into())),
        "{page}"
    );
    assert!(page["items"][0].str().contains("the operator crashes"));
    assert!(page["diff"].items().contains(&"-kind: ManagedClusterAddOn".into()));
}

#[test]
fn ten_thousand_changes_are_drawn_a_page_at_a_time_and_markup_stays_text() {
    let title = "</script><img src=x onerror=alert(1)><!-- {{script}}";
    let scenario = format!(
        "title: '{title}'\ncontrollers: [works]\nsteps:\n- apply: {{copies: 10000, of: {{apiVersion: v1, kind: ConfigMap, metadata: {{name: c$n, namespace: default}}, data: {{a: '{title}'}}}}}}"
    );
    let script = "const first = all('details').length;
        document.querySelector('details').open = true;
        document.querySelector('button').click();
        await new Promise((resume) => setTimeout(resume, 100));
        return {title: all('h1'), rows: [first, all('details').length], images: all('img').length, diff: all('pre'), headings: all('h2')};";
    let Some(page) = in_browser(&scenario, script) else { return };
    assert_eq!((&page["title"], &page["rows"], &page["images"]), (&json!([title]), &json!([200, 400]), &json!(0)));
    assert!(
        page["diff"][0].str().contains(title) && page["headings"].items().contains(&"Changes (10000 of 10000)".into())
    );
}

#[test]
fn the_page_says_why_a_write_is_refused() {
    let scenario = format!(
        "controllers: [samples]
operator: {{content: {}/scenarios/content/4.21}}
objects: [{{apiVersion: v1, kind: Namespace, metadata: {{name: openshift}}}}]
stopped: [namespace-controller]
steps:
- delete: [Namespace openshift, ImageStream openshift/ruby]
ends: stuck",
        checkout().display()
    );
    let Some(items) = in_browser(&scenario, "return all('li');") else { return };
    assert!(items.to_string().contains("Refused: namespace openshift is being terminated"), "{items}");
}
