//! Finding etcd and Kubernetes, or installing them once.

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

const PACKAGES: [&str; 3] = ["kubernetes-server", "kubernetes-client", "etcd"];

/// The folder that holds the programs, or why there is none.
pub(super) static PROGRAMS: LazyLock<Result<PathBuf, String>> =
    LazyLock::new(|| std::env::var_os("KUBEBUILDER_ASSETS").map_or_else(install, |folder| Ok(folder.into())));

fn install() -> Result<PathBuf, String> {
    let target = crate::checkout().join("target");
    let (prefix, done) = (target.join("control-plane"), target.join("control-plane/installed"));
    // Test binaries may run side by side.
    let lock = std::fs::create_dir_all(&target).and_then(|()| File::create(target.join("control-plane.lock")));
    let _lock = lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(|error| error.to_string())?;
    if !done.exists() {
        let installer = ["micromamba", "mamba", "conda"].into_iter().find_map(|name| which::which(name).ok()).ok_or(
            "it needs a real control plane: set KUBEBUILDER_ASSETS to a folder with etcd, kube-apiserver, \
             kube-controller-manager and kubectl, or install micromamba, mamba or conda to have them fetched",
        )?;
        let mut create = Command::new(&installer);
        create
            .args(["create", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"])
            .arg(&prefix)
            .args(PACKAGES);
        let output = create.output().map_err(|error| error.to_string())?;
        if !output.status.success() {
            return Err(format!(
                "{} could not install a control plane: {}",
                installer.display(),
                String::from_utf8_lossy(&output.stderr)
            ));
        }
        File::create(done).map_err(|error| error.to_string())?;
    }
    Ok(prefix.join("bin"))
}
