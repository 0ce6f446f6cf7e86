//! Settings for Azure, Google Cloud Storage and S3.

use super::Script;
use crate::controllers::pulp::halt::Step;
use crate::controllers::pulp::input::Input;
use crate::controllers::pulp::literal::or;
use crate::controllers::pulp::names::SETTINGS_KEY;
use crate::controllers::pulp::site::Site;
use crate::prelude::*;

const FLAT_BACKEND: &str = "DEFAULT_FILE_STORAGE";

/// An option's name in `STORAGES`, its name as a setting of its own, and its value.
type Options = Vec<(&'static str, &'static str, Json)>;

pub(super) fn add(site: &Site<'_>, script: &mut Script<'_>) -> Step<()> {
    let spec = site.spec;
    let (backend, options) =
        if let Some(secret) = site.secret("object_storage_azure_secret", &spec.object_storage_azure_secret)? {
            ("storages.backends.azure_storage.AzureStorage", azure(secret)?)
        } else if let Some(secret) = site.secret("object_storage_gcs_secret", &spec.object_storage_gcs_secret)? {
            ("storages.backends.gcloud.GoogleCloudStorage", google(secret)?)
        } else if let Some(secret) = site.secret("object_storage_s3_secret", &spec.object_storage_s3_secret)? {
            ("storages.backends.s3boto3.S3Boto3Storage", s3(secret, site.is_beta)?)
        } else {
            return Ok(());
        };
    if is_flat(site)? {
        script.set(FLAT_BACKEND, backend);
        options.into_iter().for_each(|(_, name, value)| script.set(name, value));
        if !spec.object_storage_s3_secret.is_empty() {
            script.set("AWS_DEFAULT_ACL", "@none None");
            script.set("S3_USE_SIGV4", true);
            script.set("MEDIA_ROOT", "");
        }
    } else if !script.is_custom("STORAGES") {
        let options: Json = options.into_iter().map(|(name, _, value)| (name, value)).collect();
        let static_files = fields! {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"};
        script.set("MEDIA_ROOT", "");
        script.set(
            "STORAGES",
            fields! {"default": fields! {"BACKEND": backend, "OPTIONS": options}, "staticfiles": static_files},
        );
    }
    Ok(())
}

/// An installation from before `STORAGES` may run an image that does not know it.
fn is_flat(site: &Site<'_>) -> Step<bool> {
    let live = site.find(&site.key(kinds::SECRET, site.named("server")))?.filter(|_| site.is_beta);
    let text = live.and_then(|object| Input { field: "", object }.optional(SETTINGS_KEY).ok().flatten());
    Ok(text.is_some_and(|text| text.lines().any(|line| line.trim_start().starts_with(FLAT_BACKEND))))
}

fn azure(secret: Input<'_>) -> Step<Options> {
    let value = |key| secret.required(key).map(Json::from);
    Ok(vec![
        ("connection_string", "AZURE_CONNECTION_STRING", value("azure-connection-string")?),
        ("account_name", "AZURE_ACCOUNT_NAME", value("azure-account-name")?),
        ("account_key", "AZURE_ACCOUNT_KEY", value("azure-account-key")?),
        ("azure_container", "AZURE_CONTAINER", value("azure-container")?),
        ("location", "AZURE_LOCATION", value("azure-container-path")?),
        ("expiration_secs", "AZURE_URL_EXPIRATION_SECS", 60.into()),
        ("overwrite_files", "AZURE_OVERWRITE_FILES", true.into()),
    ])
}

fn google(secret: Input<'_>) -> Step<Options> {
    let mut options = vec![("bucket_name", "GS_BUCKET_NAME", secret.required("gcs-bucket-name")?.into())];
    for (option, name, key) in [
        ("iam_sign_blob", "GS_IAM_SIGN_BLOB", "gcs-iam-sign-blob"),
        ("querystring_auth", "GS_QUERYSTRING_AUTH", "gcs-querystring-auth"),
        ("file_overwrite", "GS_FILE_OVERWRITE", "gcs-file-overwrite"),
    ] {
        if let Some(value) = secret.optional(key)? {
            let truth = secret.truth(key, &value)?;
            options.push((option, name, truth.into()));
        }
    }
    Ok(options)
}

fn s3(secret: Input<'_>, needs_credentials: bool) -> Step<Options> {
    let style = secret.optional("s3-addressing-style")?.unwrap_or_default();
    let mut options = vec![
        ("signature_version", "AWS_S3_SIGNATURE_VERSION", "s3v4".into()),
        ("addressing_style", "AWS_S3_ADDRESSING_STYLE", or(&style, "path").into()),
        ("bucket_name", "AWS_STORAGE_BUCKET_NAME", secret.required("s3-bucket-name")?.into()),
    ];
    for (option, name, key, is_required) in [
        ("access_key", "AWS_ACCESS_KEY_ID", "s3-access-key-id", needs_credentials),
        ("secret_key", "AWS_SECRET_ACCESS_KEY", "s3-secret-access-key", needs_credentials),
        ("endpoint_url", "AWS_S3_ENDPOINT_URL", "s3-endpoint", false),
        ("region_name", "AWS_S3_REGION_NAME", "s3-region", false),
    ] {
        match secret.optional(key)?.filter(|value| !value.is_empty()) {
            Some(value) => options.push((option, name, value.into())),
            None if is_required => return Err(secret.lacks(key)),
            None => {}
        }
    }
    let has_place = options.iter().any(|(option, ..)| ["endpoint_url", "region_name"].contains(option));
    if has_place { Ok(options) } else { Err(secret.lacks("s3-endpoint or s3-region")) }
}
