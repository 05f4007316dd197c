//! A shared cache on S3, Google Cloud Storage or Azure.

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::gcp::{GoogleCloudStorageBuilder, GoogleConfigKey};
use object_store::path::Path;
use object_store::{Error, ObjectStore, ObjectStoreExt, ObjectStoreScheme, RetryConfig};
use tokio::runtime::Runtime;
use url::Url;

use super::backend::{Backend, Failure, OnProgress};
use super::network::{self, CLIENT_SETTINGS};
use crate::files::Digest;

pub struct Cloud {
    store: Box<dyn ObjectStore>,
    prefix: Path,
    runtime: Runtime,
}

impl Cloud {
    /// `None` for the address of a plain server. Credentials come from each cloud's usual environment variables.
    pub fn new(url: &Url) -> Result<Option<Self>, Failure> {
        let (scheme, prefix) = ObjectStoreScheme::parse(url)
            .map_err(|_| Failure::Down("its address is wrong".into()))?;
        let retry = RetryConfig {
            max_retries: 2,
            ..RetryConfig::default()
        };
        macro_rules! open {
            ($builder:ty, $key:ty) => {{
                let builder = <$builder>::from_env()
                    .with_url(url.as_str())
                    .with_retry(retry);
                let set = |builder: $builder, (key, value)| {
                    builder.with_config(<$key>::Client(key), value)
                };
                let built = CLIENT_SETTINGS.into_iter().fold(builder, set).build();
                Box::new(built.map_err(wrong_settings)?)
            }};
        }
        let store: Box<dyn ObjectStore> = match scheme {
            ObjectStoreScheme::AmazonS3 if is_s3(url) => open!(AmazonS3Builder, AmazonS3ConfigKey),
            ObjectStoreScheme::GoogleCloudStorage => {
                open!(GoogleCloudStorageBuilder, GoogleConfigKey)
            }
            ObjectStoreScheme::MicrosoftAzure => open!(MicrosoftAzureBuilder, AzureConfigKey),
            _ => return Ok(None),
        };
        Ok(Some(Self {
            store,
            prefix,
            runtime: network::runtime()?,
        }))
    }

    fn path(&self, key: Digest) -> Path {
        self.prefix.clone().join(key.to_string())
    }
}

/// The library takes any host that ends in `amazonaws.com` for S3, which is wrong for load balancers and plain servers there.
fn is_s3(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let is_amazons =
        host.ends_with(".amazonaws.com") && host.split('.').take(2).any(|label| label == "s3");
    url.scheme() != "https" || is_amazons || host.ends_with(".r2.cloudflarestorage.com")
}

fn wrong_settings(error: Error) -> Failure {
    let vague = || {
        Failure::Down(
            "its address, or its settings in the environment, are wrong or missing".into(),
        )
    };
    network::known_cause(&error).unwrap_or_else(vague)
}

impl Backend for Cloud {
    fn has(&self, key: Digest) -> Result<bool, Failure> {
        Ok(self
            .runtime
            .block_on(find(self.store.head(&self.path(key))))?
            .is_some())
    }

    fn get(&self, key: Digest, on_progress: OnProgress) -> Result<Option<Vec<u8>>, Failure> {
        self.runtime.block_on(async {
            let Some(found) = find(self.store.get(&self.path(key))).await? else {
                return Ok(None);
            };
            let mut chunks = found.into_stream();
            network::receive(|context| chunks.as_mut().poll_next(context), on_progress)
                .await
                .map(Some)
        })
    }

    fn put(&self, key: Digest, bytes: Vec<u8>, on_progress: OnProgress) -> Result<(), Failure> {
        let (path, length) = (self.path(key), bytes.len());
        let upload = async {
            self.store
                .put(&path, bytes.into())
                .await
                .map(drop)
                .map_err(|error| failure(&error, true))
        };
        self.runtime.block_on(network::send(
            upload,
            length,
            || self.store.head(&path),
            on_progress,
        ))
    }
}

/// `None` for an entry that is not there.
async fn find<T>(
    request: impl Future<Output = object_store::Result<T>>,
) -> Result<Option<T>, Failure> {
    match network::in_time(request).await? {
        Ok(value) => Ok(Some(value)),
        Err(error @ Error::NotFound { .. }) => network::known_cause(&error).map_or(Ok(None), Err),
        Err(error) => Err(failure(&error, false)),
    }
}

fn failure(error: &Error, is_upload: bool) -> Failure {
    // The library gives most statuses only in its message.
    let status = match error {
        Error::PermissionDenied { .. } | Error::Unauthenticated { .. } => Some(403),
        Error::NotFound { .. } => Some(404),
        _ => error
            .to_string()
            .split_once("status code: ")
            .and_then(|(_, rest)| rest.get(..3)?.parse().ok()),
    };
    network::known_cause(error)
        .or(status.map(|status| network::of_status(status, is_upload)))
        .unwrap_or_else(|| network::unanswered(error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hosts_of_buckets_are_s3() {
        let is_s3 = |host: &str| is_s3(&Url::parse(&format!("https://{host}/bakes")).unwrap());
        assert!(is_s3("s3.eu-west-1.amazonaws.com") && is_s3("art.s3.amazonaws.com"));
        assert!(!is_s3("cache-1.eu-west-1.elb.amazonaws.com") && !is_s3("s3.notamazonaws.com"));
    }
}
