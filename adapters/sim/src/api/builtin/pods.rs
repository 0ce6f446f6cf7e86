//! What the server fills in on a pod's spec.

use evenkeel_core::prelude::*;

use super::{edit_each, fill, respell_amounts};

pub(super) fn default_template(template: &mut Json) -> Result<(), ApiError> {
    ["labels", "annotations"].iter().for_each(|map| drop_if_empty(&mut template["metadata"], map));
    fill(template, "metadata", Json::object());
    let pod = &mut template["spec"];
    fill(pod, "restartPolicy", "Always");
    fill(pod, "dnsPolicy", "ClusterFirst");
    fill(pod, "schedulerName", "default-scheduler");
    fill(pod, "securityContext", Json::object());
    fill(pod, "terminationGracePeriodSeconds", 30);
    pod.set_or_omit("serviceAccount", pod["serviceAccountName"].clone());
    ["nodeSelector", "tolerations", "topologySpreadConstraints"].iter().for_each(|field| drop_if_empty(pod, field));
    edit_each(pod, "volumes", |volume| {
        for source in ["secret", "configMap", "projected", "downwardAPI"] {
            if volume.get(source).is_some() {
                fill(&mut volume[source], "defaultMode", 0o644);
            }
        }
        Ok(())
    })?;
    ["containers", "initContainers"].iter().try_for_each(|list| edit_each(pod, list, default_container))
}

fn drop_if_empty(parent: &mut Json, field: &str) {
    if parent.get(field).is_some_and(Json::is_empty) {
        parent.remove(field);
    }
}

fn default_container(container: &mut Json) -> Result<(), ApiError> {
    let name = (*container)["image"].str().rsplit('/').next().unwrap_or_default();
    let floats = name.split('@').next().is_some_and(|tagged| tagged.ends_with(":latest")) || !name.contains(':');
    fill(container, "imagePullPolicy", if floats { "Always" } else { "IfNotPresent" });
    fill(container, "terminationMessagePath", "/dev/termination-log");
    fill(container, "terminationMessagePolicy", "File");
    fill(container, "resources", Json::object());
    respell_amounts(&mut container["resources"])?;
    for probe in ["livenessProbe", "readinessProbe", "startupProbe"] {
        if container.get(probe).is_some() {
            default_probe(&mut container[probe])?;
        }
    }
    edit_each(container, "ports", |port| {
        fill(port, "protocol", "TCP");
        Ok(())
    })?;
    edit_each(container, "env", |variable| {
        drop_if_empty(variable, "value");
        if (*variable)["valueFrom"]["fieldRef"].is_object() {
            fill(&mut variable["valueFrom"]["fieldRef"], "apiVersion", "v1");
        }
        Ok(())
    })
}

fn default_probe(probe: &mut Json) -> Result<(), ApiError> {
    if ["exec", "httpGet", "tcpSocket", "grpc"].iter().filter(|handler| probe.get(handler).is_some()).count() != 1 {
        return Err(ApiError::invalid("a probe must have exactly one handler"));
    }
    *probe = probe.fields().iter().filter(|(_, value)| value.as_i64() != Some(0)).cloned().collect();
    let timings = [("timeoutSeconds", 1), ("periodSeconds", 10), ("successThreshold", 1), ("failureThreshold", 3)];
    timings.into_iter().for_each(|(field, value)| fill(probe, field, value));
    if probe.get("httpGet").is_some() {
        fill(&mut probe["httpGet"], "path", "/");
        fill(&mut probe["httpGet"], "scheme", "HTTP");
    }
    Ok(())
}
