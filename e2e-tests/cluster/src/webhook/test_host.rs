//! Serves `policy.wasm` over TLS from this process.

use std::any::Any;
use std::sync::Arc;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::control_plane::{Access, POLICY_SERVER};
use crate::{Api, LiveHost};

pub async fn start(access: &Access, settings: &Value) -> Result<(u16, Box<dyn Any + Send>)> {
    let (certificate, key) =
        (CertificateDer::from_pem_file(access.file("tls.crt"))?, PrivateKeyDer::from_pem_file(access.file("tls.key"))?);
    #[expect(deprecated, reason = "kube already builds ring, and loopback needs no post-quantum key exchange")]
    let config = ServerConfig::builder_with_provider(Arc::new(ring::default_provider()))
        .with_safe_default_protocol_versions()?;
    let tls = TlsAcceptor::from(Arc::new(config.with_no_client_auth().with_single_cert(vec![certificate], key)?));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let port = listener.local_addr()?.port();
    let (api, settings) = (access.connect(POLICY_SERVER, access.api_port).await?, settings.clone());

    let mut server = JoinSet::new();
    server.spawn(async move {
        let mut connections = JoinSet::new();
        while let Ok((stream, _)) = listener.accept().await {
            let (tls, api, settings) = (tls.clone(), api.clone(), settings.clone());
            connections.spawn(async move {
                stream.set_nodelay(true)?;
                let service = service_fn(|request| review(request, api.clone(), settings.clone()));
                anyhow::Ok(
                    http1::Builder::new().serve_connection(TokioIo::new(tls.accept(stream).await?), service).await?,
                )
            });
        }
    });
    Ok((port, Box::new(server)))
}

async fn review(request: http::Request<Incoming>, api: Api, settings: Value) -> Result<http::Response<String>> {
    ensure!(request.uri().path() == super::PATH, "no such policy");
    let mut review: Value = serde_json::from_slice(&request.into_body().collect().await?.to_bytes())?;
    let request = review["request"].take();
    let uid = request["uid"].clone();
    let answer = LiveHost::admit(&api, request, settings).await?;
    review["response"] = json!({
        "uid": uid, "allowed": answer.refusal.is_none(), "status": {"message": answer.refusal},
        "warnings": answer.warnings, "auditAnnotations": answer.audit_annotations,
    });
    if !answer.patch.is_empty() {
        review["response"]["patchType"] = "JSONPatch".into();
        review["response"]["patch"] = BASE64_STANDARD.encode(serde_json::to_vec(&answer.patch)?).into();
    }
    Ok(http::Response::builder().header(http::header::CONTENT_TYPE, "application/json").body(review.to_string())?)
}
