//! What every store on a network shares: time limits, and failures put in our own words.

use std::error::Error;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use object_store::ClientConfigKey;
use tokio::runtime::{self, Runtime};
use tokio::time::timeout;

use super::backend::{Failure, LARGEST_ENTRY, OnProgress, SLOWEST_RATE};

/// The timeout that frees the thread of a hung request. A build stops waiting for the request much sooner.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// An upload cannot tell its progress, so the store is asked this often whether it is still there.
const PING_INTERVAL: Duration = Duration::from_secs(1);
/// The time allowed for a transfer on top of what its size needs. A store that has just started may be slow to begin.
const GRACE: Duration = Duration::from_secs(20);

/// The client's timeout is in effect off, so that large transfers can finish. Plain HTTP is allowed, but is used only where
/// the address or the endpoint asks for it.
pub const CLIENT_SETTINGS: [(ClientConfigKey, &str); 2] = [
    (ClientConfigKey::Timeout, "1day"),
    (ClientConfigKey::AllowHttp, "true"),
];

const NO_CERTIFICATES: &str =
    "this machine has no CA certificates; install `ca-certificates`, or set SSL_CERT_FILE";
const WRONG_REGION: &str = "the bucket is in another region; set AWS_REGION to it";

/// Words in a library's or a server's message, and what they mean.
const KNOWN_CAUSES: [(&str, &str); 9] = [
    ("No CA certificates", NO_CERTIFICATES),
    (
        "UnknownIssuer",
        "its certificate is signed by no authority that this machine trusts; install `ca-certificates`, or set SSL_CERT_FILE",
    ),
    ("NoSuchBucket", "there is no such bucket"),
    ("ContainerNotFound", "there is no such container"),
    ("PermanentRedirect", WRONG_REGION),
    ("AuthorizationHeaderMalformed", WRONG_REGION),
    ("IllegalLocationConstraint", WRONG_REGION),
    ("incorrectly configured region", WRONG_REGION),
    (
        "external_account",
        "Google's `external_account` credentials are not supported; use a service account's key",
    ),
];

pub fn runtime() -> Result<Runtime, Failure> {
    Ok(runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()?)
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&cause| cause.source())
}

pub fn known_cause(error: &(dyn Error + 'static)) -> Option<Failure> {
    let text: String = causes(error).map(ToString::to_string).collect();
    let (_, cause) = KNOWN_CAUSES
        .iter()
        .find(|(words, _)| text.contains(words))?;
    Some(Failure::Down((*cause).into()))
}

/// The failure of a request that got no answer.
pub fn unanswered(error: &(dyn Error + 'static)) -> Failure {
    known_cause(error).unwrap_or_else(|| {
        // An I/O error is safe to show: it comes from the socket, DNS or TLS, which never see a credential.
        let cause = causes(error).find_map(|cause| cause.downcast_ref::<std::io::Error>());
        Failure::Down(cause.map_or("the request failed".into(), ToString::to_string))
    })
}

/// The failure for an HTTP error status. A failed upload never marks the store as down, since downloads may still work.
pub fn of_status(status: u16, is_upload: bool) -> Failure {
    match status {
        401 | 403 => Failure::Refused("access is denied; check the credentials".into()),
        404 => Failure::Refused("there is no such bucket or folder".into()),
        _ if is_upload => Failure::Refused(format!("the server answers with status {status}")),
        _ => Failure::Down(format!("the server answers with status {status}")),
    }
}

pub async fn in_time<T>(request: impl Future<Output = T>) -> Result<T, Failure> {
    timeout(LONGEST_SILENCE, request)
        .await
        .map_err(|_| Failure::Down("it gives no answer".into()))
}

fn is_too_slow(started: Instant, bytes: usize) -> bool {
    started.elapsed() > GRACE + Duration::from_secs(bytes as u64 / SLOWEST_RATE)
}

/// Reads a body to its end, given the `poll_next` of its stream of chunks.
pub async fn receive<Chunk: AsRef<[u8]>, E: Error + 'static>(
    mut poll_next: impl FnMut(&mut Context) -> Poll<Option<Result<Chunk, E>>>,
    on_progress: OnProgress<'_>,
) -> Result<Vec<u8>, Failure> {
    let (started, mut bytes) = (Instant::now(), Vec::new());
    while let Some(chunk) = in_time(std::future::poll_fn(&mut poll_next)).await? {
        let chunk = chunk.map_err(|error| unanswered(&error))?;
        bytes.extend_from_slice(chunk.as_ref());
        on_progress(chunk.as_ref().len() as u64);
        if is_too_slow(started, bytes.len()) || bytes.len() as u64 > LARGEST_ENTRY {
            return Err(Failure::Down("a download never ends".into()));
        }
    }
    Ok(bytes)
}

/// Waits for an upload of `length` bytes. While the store answers `ping`, that counts as progress.
pub async fn send<Ping: Future>(
    upload: impl Future<Output = Result<(), Failure>>,
    length: usize,
    ping: impl Fn() -> Ping,
    on_progress: OnProgress<'_>,
) -> Result<(), Failure> {
    let started = Instant::now();
    let mut upload: Pin<&mut _> = pin!(upload);
    while !is_too_slow(started, length) {
        if let Ok(outcome) = timeout(PING_INTERVAL, &mut upload).await {
            return outcome;
        }
        if timeout(PING_INTERVAL, ping()).await.is_ok() {
            on_progress(4 * PING_INTERVAL.as_secs() * SLOWEST_RATE);
        }
    }
    Err(Failure::Down("an upload got no answer".into()))
}
