//! Defaults, allocations and immutable fields of Services.

use std::collections::BTreeSet;

use evenkeel_core::prelude::*;

use super::{Admission, edit_each, fill, freeze};

const NODE_PORTS: std::ops::RangeInclusive<i64> = 30_000..=32_767;

pub(super) fn admit_service(admission: &Admission<'_>, service: &mut Json) -> Result<(), ApiError> {
    fill(&mut service["status"], "loadBalancer", Json::object());
    let (old, uid) = (admission.old.map_or_default(|old| old["spec"].clone()), service["metadata"]["uid"].text());
    let address = old.get("clusterIP").cloned().unwrap_or_else(|| address_for(&service["metadata"]));
    let spec = &mut service["spec"];
    fill(spec, "type", "ClusterIP");
    fill(spec, "sessionAffinity", "None");
    if spec["type"] == "ExternalName" {
        return Ok(());
    }
    fill(spec, "internalTrafficPolicy", "Cluster");
    fill(spec, "ipFamilies", vec!["IPv4"]);
    fill(spec, "ipFamilyPolicy", "SingleStack");
    fill(spec, "clusterIP", address);
    spec["clusterIPs"] = vec![spec["clusterIP"].clone()].into();
    let is_on_nodes = spec["type"] != "ClusterIP";
    for (field, applies, value) in [
        ("externalTrafficPolicy", is_on_nodes, Json::from("Cluster")),
        ("allocateLoadBalancerNodePorts", spec["type"] == "LoadBalancer", true.into()),
    ] {
        if applies { fill(spec, field, value) } else { drop(spec.remove(field)) }
    }
    let others =
        admission.server.list(&kinds::SERVICE, "").take_while(|_| is_on_nodes).filter(|other| other.uid() != uid);
    let mut taken: BTreeSet<i64> =
        others.flat_map(|other| other["spec"]["ports"].items()).filter_map(|port| port["nodePort"].as_i64()).collect();
    edit_each(spec, "ports", |port| {
        fill(port, "protocol", "TCP");
        fill(port, "targetPort", (*port)["port"].clone());
        if !is_on_nodes {
            port.remove("nodePort");
            return Ok(());
        }
        let earlier = old["ports"].items().iter().find(|earlier| earlier["name"] == (*port)["name"]);
        let asked = (*port)["nodePort"].as_i64().or_else(|| earlier?["nodePort"].as_i64());
        let number = asked.or_else(|| NODE_PORTS.rev().find(|number| !taken.contains(number)));
        let number = number.filter(|number| NODE_PORTS.contains(number) && !taken.contains(number));
        let number =
            number.ok_or_else(|| ApiError::invalid("spec.ports.nodePort: out of range or already allocated"))?;
        taken.insert(number);
        port["nodePort"] = number.into();
        Ok(())
    })?;
    if old.get("clusterIP").is_some() { freeze(admission, service, "spec", &["clusterIP"]) } else { Ok(()) }
}

/// No traffic flows here, so an address need not be unique, and no other Service is looked at.
fn address_for(metadata: &Json) -> Json {
    let name = format!("{}/{}", metadata["namespace"].str(), metadata["name"].str());
    let [high, middle, low, ..] = stable_hash(&name).to_le_bytes();
    format!("10.{}.{middle}.{low}", 96 + high % 16).into()
}
