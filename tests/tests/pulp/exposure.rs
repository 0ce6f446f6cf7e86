//! The ways in, and switching between them.

use super::*;

const NO_WEB: &str = "- expect: {Deployment pulp/repo-web: 0, Service pulp/repo-web-svc: 0}";

fn paths(outcome: &Outcome, ingress: &str) -> Vec<String> {
    let ingress = object(outcome, &format!("Ingress pulp/{ingress}"));
    each(&ingress["spec"]["rules"][0]["http"]["paths"], "path").into_iter().map(String::from).collect()
}

#[test]
fn route_mode_gives_the_fixed_routes_and_the_plugins_and_no_web() {
    let outcome =
        run(&[openshift(), pulp(json!({"ingress_type": "Route", "route_host": "pulp.example"}))], &[NO_WEB, DONE]);
    let line = |route: &Object| {
        let spec = &route["spec"];
        let rewrite = route.annotation("haproxy.router.openshift.io/rewrite-target").unwrap_or("-");
        let (place, service) = (format!("{}{}", spec["host"].str(), spec["path"].str()), spec["to"]["name"].str());
        format!("{} {place} {service}:{} {rewrite}\n", route.name(), spec["port"]["targetPort"].str())
    };
    insta::assert_snapshot!(outcome.world.server().list(&ROUTE, "pulp").map(line).collect::<String>());
}

#[test]
fn a_routes_key_follows_its_secret_and_is_withheld_from_output() {
    let tls = |value| filled("tls", &["certificate", "key"], value);
    let objects = [openshift(), tls("old"), pulp(json!({"ingress_type": "route", "route_tls_secret": "tls"}))];
    let outcome = run(&objects, &[&apply(tls("new")), &expect("Route pulp/*: {spec: {tls: {key: new}}}"), DONE]);
    let shown = Redactor::new(outcome.world.controllers(), []).object(&object(&outcome, "Route pulp/repo"));
    assert_eq!(shown["spec"]["tls"]["key"], "3 bytes long");
}

/// PLP-4.
#[test]
fn an_ingress_that_needs_no_web_finishes_without_it_and_keeps_every_rewrite() {
    let outcome = run(&[pulp(nginx_ingress())], &[NO_WEB, DONE]);
    assert_eq!(object(&outcome, "Pulp pulp/repo").condition("Pulp-Web-Ready"), None);
    assert_eq!(paths(&outcome, "repo"), ["/pulp/content/", "/pulp/api/v3/", "/auth/login/", "/", "/v2/"]);
    assert_eq!(
        object(&outcome, "Ingress pulp/repo").annotation("nginx.ingress.kubernetes.io/configuration-snippet"),
        Some("rewrite ^/simple* /pypi/simple/;\nrewrite ^/ui* /static/galaxy_ng/index.html;")
    );
}

#[test]
fn openshifts_ingress_class_gets_a_second_ingress_for_rewrites() {
    let spec =
        json!({"ingress_type": "ingress", "ingress_class_name": "openshift-default", "ingress_host": "pulp.example"});
    assert_eq!(paths(&run(&[openshift(), pulp(spec)], &[NO_WEB, DONE]), "repo-redirect"), ["/simple/", "/ui/"]);
}

#[test]
fn any_other_ingress_leads_to_web_and_needs_no_exec() {
    let spec = json!({"ingress_type": "ingress", "ingress_class_name": "other", "ingress_host": "pulp.example"});
    let outcome = run(&[], &["- break: exec", &apply(pulp(spec)), &expect("Deployment pulp/repo-web: 1"), DONE]);
    assert_eq!(paths(&outcome, "repo"), ["/"]);
}

#[test]
fn the_plugins_paths_stay_while_a_new_image_cannot_tell_its_own() {
    for broken in ["exec", "plugin-paths"] {
        let steps = [&format!("- break: {broken}"), UPGRADE, "- wait: 5m"];
        let outcome = run(&[pulp(nginx_ingress())], &steps);
        assert!(paths(&outcome, "repo").contains(&"/v2/".into()));
        assert!(verdict(&outcome).contains("route_paths.py"), "{}", verdict(&outcome));
        run(&[pulp(nginx_ingress())], &[&steps.join("\n"), &format!("- fix: {broken}"), "- wait: 10m", DONE]);
    }
}

#[test]
fn the_web_service_follows_each_change_of_mode() {
    let service =
        |kind, port| expect(&format!("Service pulp/repo-web-svc: {{spec: {{type: {kind}, ports: [{port}]}}}}"));
    run(
        &[pulp(json!({"ingress_type": "none"}))],
        &[
            &service("ClusterIP", "{port: 24880, targetPort: 8080}"),
            &edit(json!({"ingress_type": "NodePort", "nodeport_port": 30001, "loadbalancer_protocol": "https"})),
            &service("NodePort", "{name: web-8080, nodePort: 30001}"),
            &edit(json!({"ingress_type": "loadbalancer"})),
            &service("LoadBalancer", "{name: web-8443, port: 443, targetPort: 8080}"),
            &edit(json!({"ingress_type": null})),
            &service("ClusterIP", "{port: 24880, nodePort: null}"),
            DONE,
        ],
    );
}

#[test]
fn a_new_limit_reaches_nginx_and_restarts_only_web() {
    let outcome = run(&[pulp(json!({"web": {}}))], &[&edit(json!({"nginx_client_max_body_size": "2g"})), DONE]);
    let mut writes = last_writes(&outcome);
    writes.retain(|write| !write.contains("Pulp"));
    assert_eq!(writes, ["update ConfigMap pulp/repo-configmap", "update Deployment pulp/repo-web"]);
}
