//! A shared cache on S3, Google Cloud Storage, Azure or plain HTTP.

use std::error::Error;
use std::future::poll_fn;
use std::pin::pin;
use std::time::{Duration, Instant};

use base64::Engine;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::gcp::{GoogleCloudStorageBuilder, GoogleConfigKey};
use object_store::http::HttpBuilder;
use object_store::path::Path;
use object_store::{
    ClientConfigKey, ClientOptions, HeaderMap, HeaderValue, ObjectStore, ObjectStoreExt,
    ObjectStoreScheme, RetryConfig,
};
use tokio::runtime::{self, Runtime};
use tokio::time::timeout;
use url::{Position, Url};

use super::backend::{Backend, LARGEST_ENTRY, Trouble};
use super::lane::Beat;
use crate::files::Digest;

/// Frees the thread of a request that hangs. A build stops waiting for it much sooner.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// An upload cannot tell its progress, so the store is asked this often whether it is still there.
const PULSE: Duration = Duration::from_secs(1);
/// A store that answers may still be slow to take uploads, as when it has just started.
const UPLOAD_GRACE: Duration = Duration::from_secs(20);
/// After that, an upload slower than this many bytes a second is given up.
const SLOWEST_UPLOAD: f64 = 20_000.0;
/// Large transfers take as long as they need. Plain HTTP is used only where the address or the endpoint asks for it.
const CLIENT_SETTINGS: [(ClientConfigKey, &str); 2] = [
    (ClientConfigKey::Timeout, "1day"),
    (ClientConfigKey::AllowHttp, "true"),
];

pub struct Remote {
    store: Box<dyn ObjectStore>,
    prefix: Path,
    runtime: Runtime,
}

impl Remote {
    pub fn new(url: &str) -> Result<Self, Trouble> {
        let wrong = |what: &str| Trouble::Down(what.into());
        let url =
            Url::parse(url).map_err(|error| wrong(&format!("its address is wrong: {error}")))?;
        let (scheme, prefix) =
            ObjectStoreScheme::parse(&url).map_err(|_| wrong("its address is wrong"))?;
        let store = open(&scheme, &url).map_err(|_| {
            wrong("its address, or its settings in the environment, are wrong or missing")
        })?;
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .enable_all()
            .build()?;
        Ok(Self {
            store,
            prefix,
            runtime,
        })
    }

    fn path(&self, key: Digest) -> Path {
        self.prefix.clone().join(key.to_string())
    }
}

/// Credentials come from each cloud's usual environment variables.
fn open(scheme: &ObjectStoreScheme, url: &Url) -> object_store::Result<Box<dyn ObjectStore>> {
    let retry = RetryConfig {
        max_retries: 2,
        ..RetryConfig::default()
    };
    macro_rules! cloud {
        ($builder:ty, $key:ty) => {{
            let builder = <$builder>::from_env()
                .with_url(url.as_str())
                .with_retry(retry);
            let set =
                |builder: $builder, (key, value)| builder.with_config(<$key>::Client(key), value);
            Box::new(CLIENT_SETTINGS.into_iter().fold(builder, set).build()?)
        }};
    }
    Ok(match scheme {
        ObjectStoreScheme::AmazonS3 => cloud!(AmazonS3Builder, AmazonS3ConfigKey),
        ObjectStoreScheme::GoogleCloudStorage => cloud!(GoogleCloudStorageBuilder, GoogleConfigKey),
        ObjectStoreScheme::MicrosoftAzure => cloud!(MicrosoftAzureBuilder, AzureConfigKey),
        _ => {
            let options = ClientOptions::new().with_default_headers(login(url));
            let options = CLIENT_SETTINGS
                .into_iter()
                .fold(options, |options, (key, value)| {
                    options.with_config(key, value)
                });
            let origin = format!(
                "{}://{}",
                url.scheme(),
                &url[Position::BeforeHost..Position::AfterPort]
            );
            Box::new(
                HttpBuilder::new()
                    .with_url(origin)
                    .with_client_options(options)
                    .with_retry(retry)
                    .build()?,
            )
        }
    })
}

/// Basic authentication, for an address with a user name.
fn login(url: &Url) -> HeaderMap {
    let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let login: Vec<_> = percent_encoding::percent_decode_str(&login).collect();
    let value = HeaderValue::try_from(format!(
        "Basic {}",
        base64::prelude::BASE64_STANDARD.encode(&login)
    ));
    let mut headers = HeaderMap::new();
    if let Some(mut value) = value.ok().filter(|_| login != b":") {
        value.set_sensitive(true);
        headers.insert("authorization", value);
    }
    headers
}

impl Backend for Remote {
    fn has(&self, key: Digest) -> Result<bool, Trouble> {
        Ok(self
            .runtime
            .block_on(answer(self.store.head(&self.path(key))))?
            .is_some())
    }

    fn get(&self, key: Digest, beat: Beat) -> Result<Option<Vec<u8>>, Trouble> {
        self.runtime.block_on(async {
            let Some(found) = answer(self.store.get(&self.path(key))).await? else {
                return Ok(None);
            };
            let (mut chunks, mut bytes) = (found.into_stream(), Vec::new());
            while bytes.len() as u64 <= LARGEST_ENTRY {
                beat();
                let next = async {
                    poll_fn(|context| chunks.as_mut().poll_next(context))
                        .await
                        .transpose()
                };
                let Some(chunk) = answer(next).await?.flatten() else {
                    break;
                };
                bytes.extend_from_slice(&chunk);
            }
            Ok(Some(bytes))
        })
    }

    fn put(&self, key: Digest, bytes: Vec<u8>, beat: Beat) -> Result<(), Trouble> {
        let deadline = Instant::now()
            + UPLOAD_GRACE
            + Duration::from_secs_f64(bytes.len() as f64 / SLOWEST_UPLOAD);
        let path = self.path(key);
        self.runtime.block_on(async {
            let mut upload = pin!(self.store.put(&path, bytes.into()));
            while Instant::now() < deadline {
                if let Ok(outcome) = timeout(PULSE, &mut upload).await {
                    return outcome.map(drop).map_err(|error| match trouble(&error) {
                        // It may take other requests, such as downloads.
                        Trouble::Down(cause) if status(&error).is_some() => Trouble::Refused(cause),
                        trouble => trouble,
                    });
                }
                if timeout(PULSE, self.store.head(&path)).await.is_ok() {
                    beat();
                }
            }
            Err(Trouble::Down("an upload got no answer".into()))
        })
    }
}

/// `None` for an entry that is not there.
async fn answer<T>(
    request: impl Future<Output = object_store::Result<T>>,
) -> Result<Option<T>, Trouble> {
    match timeout(LONGEST_SILENCE, request).await {
        Ok(Ok(value)) => Ok(Some(value)),
        Ok(Err(object_store::Error::NotFound { .. })) => Ok(None),
        Ok(Err(error)) => Err(trouble(&error)),
        Err(_) => Err(Trouble::Down("it gives no answer".into())),
    }
}

fn trouble(error: &object_store::Error) -> Trouble {
    use object_store::Error::{NotFound, PermissionDenied, Unauthenticated};
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    match (
        error,
        status(error),
        causes.find_map(|cause| cause.downcast_ref::<std::io::Error>()),
    ) {
        (PermissionDenied { .. } | Unauthenticated { .. }, ..) => {
            Trouble::Refused("access is denied; check the credentials".into())
        }
        (NotFound { .. }, ..) => Trouble::Refused("there is no such bucket or folder".into()),
        (_, Some(status), _) => Trouble::Down(format!("the server answers with status {status}")),
        // From the socket, DNS or TLS, which never see a credential.
        (_, _, Some(cause)) => Trouble::Down(cause.to_string()),
        _ => Trouble::Down("the request failed".into()),
    }
}

/// The library gives an answer's status only in its message.
fn status(error: &object_store::Error) -> Option<u16> {
    error
        .to_string()
        .split_once("status code: ")?
        .1
        .get(..3)?
        .parse()
        .ok()
}
