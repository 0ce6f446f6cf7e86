//! Defaults and immutable fields of the built-in kinds that the controllers write.

use evenkeel_core::prelude::*;

use super::lockstep::{Guard, Lockstep, Op};

/// For each kind, a new object and then patches to it. A patch that has only a status goes to that subresource.
const CASES: &str = r#"
Deployment:
  - spec:
      selector: &selector {matchLabels: {app: a}}
      template: &template
        metadata: {labels: {app: a}}
        spec:
          serviceAccountName: account
          nodeSelector: {}
          volumes: [{name: s, secret: {secretName: s}}, {name: c, configMap: {name: c, defaultMode: 493}}, {name: e, emptyDir: {}}]
          initContainers: [{name: untagged, image: "host:5000/a"}, {name: latest, image: "a:latest"}]
          containers:
            - name: main
              image: a:1
              ports: [{containerPort: 80}]
              env: [{name: A, value: ""}, {name: B, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}]
              resources: {requests: {cpu: "0.5", memory: 1024Mi}, limits: {}}
              readinessProbe: {httpGet: {port: 80}, periodSeconds: 0}
              livenessProbe: {exec: {command: [a]}, failureThreshold: 9}
  - metadata: {annotations: {a: b}}
  - metadata: {labels: {a: b}}
  - spec: {selector: {matchLabels: {b: c}}, template: {metadata: {labels: {b: c}}}}
  - spec: {template: {metadata: {labels: {app: other}}}}
  - spec: {strategy: {type: Recreate}}
  - spec: {strategy: {type: Recreate, rollingUpdate: null}}
  - spec: {strategy: null, replicas: null}
  - spec: {template: {spec: {containers: [{name: a, image: a, readinessProbe: {exec: {command: [a]}, tcpSocket: {port: 1}}}]}}}
  - status: {observedGeneration: 1, replicas: 1}
StatefulSet:
  - spec:
      selector: *selector
      template: *template
      volumeClaimTemplates: [{metadata: {name: data}, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2048Mi}}}}]
  - spec: {replicas: 2, template: {metadata: {labels: {b: c}}}}
  - spec: {serviceName: other}
  - spec: {volumeClaimTemplates: null}
  - spec: {selector: {matchLabels: {b: c}}}
Job:
  - spec: {template: &once {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
  - spec: {ttlSecondsAfterFinished: 5}
  - spec: {template: {spec: {containers: [{name: a, image: b}]}}}
  - spec: {completions: 2}
CronJob:
  - spec: {schedule: "* * * * *", jobTemplate: {spec: {template: *once}}}
Service:
  - spec: {selector: {app: a}, ports: [{name: a, port: 80}]}
  - spec: {clusterIP: 10.96.0.250}
  - spec: {type: NodePort, ports: [{name: a, port: 80, nodePort: 80}]}
  - spec: {type: NodePort, ports: [{name: a, port: 80, nodePort: 30001}]}
  - spec: {ports: [{name: a, port: 81}]}
  - spec: {type: LoadBalancer}
  - spec: {type: ClusterIP}
PersistentVolumeClaim:
  - spec: {<<: *claim, storageClassName: growing}
  - spec: {resources: {requests: {storage: 1Gi}}}
  - spec: {accessModes: [ReadWriteMany]}
  - spec: {storageClassName: other}
  - status: {phase: Bound, capacity: {storage: 2Gi}}
  - spec: {resources: {requests: {storage: 3Gi}}}
  - spec: {resources: {requests: {storage: 1Gi}}}
Secret:
  - {stringData: {a: b}, data: {c: ZA==}}
  - type: example.com/other
  - stringData: {not a key: b}
  - immutable: true
  - stringData: {a: c}
RoleBinding:
  - {roleRef: {kind: Role, name: a}, subjects: [{kind: ServiceAccount, name: a}]}
  - roleRef: {name: b}
Ingress:
  - spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}
  - spec: {ingressClassName: a}
PodDisruptionBudget:
  - spec: {selector: *selector, minAvailable: 1}
  - spec: {minAvailable: 2}
HorizontalPodAutoscaler:
  - spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
      minReplicas: 1
      maxReplicas: 2
      metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]
  - spec: {maxReplicas: 3}
"#;

/// Each server chooses its own addresses, and the UID that a Job's labels repeat.
fn mask(object: &mut Json) {
    if object["kind"] == "Service" {
        ["clusterIP", "clusterIPs"]
            .iter()
            .for_each(|field| object["spec"][*field] = object["spec"].get(field).is_some().into());
    } else if object["kind"] == "Job" {
        let uid = object["spec"]["selector"]["matchLabels"]["batch.kubernetes.io/controller-uid"].text();
        *object = serde_json::from_str(&object.to_string().replace(uid.as_str(), "<uid>")).unwrap();
    }
}

#[test]
fn both_servers_fill_in_and_refuse_the_same() {
    let Some(mut servers) = Lockstep::start(&[]) else { return };
    servers.mask = mask;
    // The simulator takes it that every class lets a claim grow.
    let class = Kind::new("storage.k8s.io", "v1", "StorageClass").cluster_key("growing");
    let class = Object::named(class, json!({"provisioner": "example.com/none", "allowVolumeExpansion": true}));
    servers.plane.call(&Call::Create(class)).unwrap();
    let (cases, known): (Json, _) = (yaml::parse(CASES).unwrap(), evenkeel_sim::api::ApiServer::default());
    for (kind, bodies) in cases.fields() {
        let namespace = kind.to_lowercase();
        let key = known.resolve(kind).unwrap().kind.key(namespace.as_str(), "a");
        let (first, patches) = bodies.items().split_first().unwrap();
        let patch = |patch: &Json| {
            let part = if patch.get("status").is_some() { Part::Status } else { Part::Main };
            Call::Patch { key: key.clone(), part, patch: patch.clone() }
        };
        let calls =
            [Call::Create(Object::named(key.clone(), first.clone()))].into_iter().chain(patches.iter().map(patch));
        servers.assert_agree(&namespace, &calls.map(|call| Op(call, Guard::None)).collect::<Vec<_>>());
    }
}
