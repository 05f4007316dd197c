//! A shared cache on any server with GET, HEAD and PUT. The HTTP store of `object_store` is not used, because it refuses replies with no `Content-Length`.

use base64::Engine;
use object_store::client::{
    HttpClient, HttpConnector, HttpRequest, HttpRequestBody, HttpResponse, ReqwestConnector,
};
use object_store::{ClientOptions, HeaderMap, HeaderValue};
use tokio::runtime::Runtime;
use url::Url;

use super::backend::{Backend, Failure, OnProgress};
use super::network::{self, CLIENT_SETTINGS, in_time};
use crate::files::Digest;

/// How often a request is made again after a broken connection or a server's error.
const RETRIES: usize = 2;

pub struct Http {
    /// The cache's address, with its query but without its login.
    folder: Url,
    client: HttpClient,
    runtime: Runtime,
}

impl Http {
    pub fn new(mut folder: Url) -> Result<Self, Failure> {
        let options = ClientOptions::new().with_default_headers(login(&folder));
        let options = CLIENT_SETTINGS
            .into_iter()
            .fold(options, |options, (key, value)| {
                options.with_config(key, value)
            });
        let client = ReqwestConnector::default()
            .connect(&options)
            .map_err(|error| network::unanswered(&error))?;
        let _ = (folder.set_username(""), folder.set_password(None));
        folder.set_fragment(None);
        Ok(Self {
            folder,
            client,
            runtime: network::runtime()?,
        })
    }

    fn path(&self, key: Digest) -> String {
        format!("{}/{key}", self.folder.path().trim_end_matches('/'))
    }

    async fn request(
        &self,
        method: &str,
        path: &str,
        body: HttpRequestBody,
    ) -> Result<HttpResponse, Failure> {
        let mut url = self.folder.clone();
        url.set_path(path);
        let wrong = || Failure::Down("its address is wrong".into());
        let mut request = HttpRequest::new(body);
        *request.method_mut() = method.parse().map_err(|_| wrong())?;
        *request.uri_mut() = url.as_str().parse().map_err(|_| wrong())?;
        if method == "PUT" {
            let length = request.body().content_length();
            request
                .headers_mut()
                .insert("content-length", length.into());
        }
        for _ in 0..RETRIES {
            match self.client.execute(request.clone()).await {
                Ok(response) if !response.status().is_server_error() => return Ok(response),
                _ => tokio::time::sleep(std::time::Duration::from_millis(100)).await,
            }
        }
        self.client
            .execute(request)
            .await
            .map_err(|error| network::unanswered(&error))
    }

    /// `None` for an entry that is not there.
    async fn find(&self, method: &str, key: Digest) -> Result<Option<HttpResponse>, Failure> {
        let response =
            in_time(self.request(method, &self.path(key), HttpRequestBody::empty())).await??;
        match response.status().as_u16() {
            200..300 => Ok(Some(response)),
            404 => Ok(None),
            status => Err(network::of_status(status, false)),
        }
    }

    async fn upload(&self, key: Digest, body: HttpRequestBody) -> Result<(), Failure> {
        let path = self.path(key);
        let mut status = self.request("PUT", &path, body.clone()).await?.status();
        // WebDAV wants the folders made first.
        if matches!(status.as_u16(), 404 | 409) {
            for (end, _) in path.match_indices('/').skip(1) {
                self.request("MKCOL", &path[..=end], HttpRequestBody::empty())
                    .await?;
            }
            status = self.request("PUT", &path, body).await?.status();
        }
        status
            .is_success()
            .then_some(())
            .ok_or_else(|| network::of_status(status.as_u16(), true))
    }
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

impl Backend for Http {
    fn has(&self, key: Digest) -> Result<bool, Failure> {
        Ok(self.runtime.block_on(self.find("HEAD", key))?.is_some())
    }

    fn get(&self, key: Digest, on_progress: OnProgress) -> Result<Option<Vec<u8>>, Failure> {
        self.runtime.block_on(async {
            let Some(response) = self.find("GET", key).await? else {
                return Ok(None);
            };
            let mut chunks = response.into_body().bytes_stream();
            network::receive(|context| chunks.as_mut().poll_next(context), on_progress)
                .await
                .map(Some)
        })
    }

    fn put(&self, key: Digest, bytes: Vec<u8>, on_progress: OnProgress) -> Result<(), Failure> {
        let (length, ping) = (bytes.len(), || self.find("HEAD", key));
        self.runtime.block_on(network::send(
            self.upload(key, bytes.into()),
            length,
            ping,
            on_progress,
        ))
    }
}
