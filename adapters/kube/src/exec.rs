//! Running a command in a pod.

use evenkeel_core::prelude::*;
use k8s_openapi::api::core::v1::Pod;
use kube::api::{Api, AttachParams};
use tokio::io::AsyncReadExt;

use crate::client::within_deadline;
use crate::{Client, wire};

/// A pod must not be able to fill the operator's memory.
const MOST_BYTES: u64 = 1 << 20;

fn failed(cause: impl Into<Text>) -> ApiError {
    ApiError::new(422, "ExecFailed", cause)
}

impl Client {
    /// What the command prints on standard output.
    pub(crate) async fn exec(&self, pod: &Key, container: &str, command: &[Text]) -> Result<Reply, ApiError> {
        let pods = Api::<Pod>::namespaced(self.http.clone(), &pod.namespace);
        let streams = AttachParams::default().container(container).stderr(false);
        within_deadline(async {
            let command: Vec<&str> = command.iter().map(Text::as_str).collect();
            let mut process = pods.exec(&pod.name, command, &streams).await.map_err(|error| match error {
                kube::Error::UpgradeConnection(refusal) => failed(format!("the server refused the exec: {refusal}")),
                other => wire::no_reply(other),
            })?;
            let (Some(output), Some(ending)) = (process.stdout(), process.take_status()) else {
                return Err(failed("the server opened no output stream"));
            };
            let mut printed = Vec::new();
            output.take(MOST_BYTES + 1).read_to_end(&mut printed).await.map_err(wire::no_reply)?;
            if printed.len() as u64 > MOST_BYTES {
                return Err(failed("the command printed more than 1 MiB"));
            }
            match ending.await {
                Some(status) if status.status.as_deref() == Some("Success") => {
                    Ok(Reply::Text(String::from_utf8_lossy(&printed).into()))
                }
                Some(status) => Err(failed(status.message.unwrap_or_else(|| "the command failed".into()))),
                None => Err(ApiError::no_reply("the connection closed before the command ended")),
            }
        })
        .await
    }
}
