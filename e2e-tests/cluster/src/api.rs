//! The API server's verbs on plain JSON, with its warnings kept.

use anyhow::{Result, ensure};
use http::header::{CONTENT_TYPE, WARNING};
use kube::Client;
use kube::core::{ApiResource, DynamicObject, GroupVersion, Resource};
use pod_placement_harness::request::text;
use pod_placement_model::meaning::items;
use serde_json::Value;

/// A connection as one user.
#[derive(Clone)]
pub struct Api(Client);

/// What the API server answered.
#[derive(Debug)]
pub struct Reply {
    /// The HTTP status.
    pub status: u16,
    /// The object, or a Status.
    pub body: Value,
    /// As `kubectl` would print them.
    pub warnings: Vec<String>,
}

impl Reply {
    /// The message of a refusal.
    pub fn refusal(&self) -> Option<&str> {
        (self.status >= 400).then(|| text(&self.body["message"]))
    }

    /// The reply, or its refusal as an error.
    pub fn accepted(self) -> Result<Self> {
        ensure!(self.refusal().is_none(), "{}: {}", self.status, self.body["message"]);
        Ok(self)
    }
}

/// The path of the collection that an object belongs to.
pub(crate) fn collection(api_version: &str, kind: &str, namespace: Option<&str>) -> Result<String> {
    let resource = ApiResource::from_gvk(&api_version.parse::<GroupVersion>()?.with_kind(kind));
    Ok(DynamicObject::url_path(&resource, namespace))
}

fn collection_of(object: &Value) -> Result<String> {
    collection(text(&object["apiVersion"]), text(&object["kind"]), object["metadata"]["namespace"].as_str())
}

fn path_of(object: &Value) -> Result<String> {
    Ok(format!("{}/{}", collection_of(object)?, text(&object["metadata"]["name"])))
}

impl Api {
    pub(crate) fn new(client: Client) -> Self {
        Self(client)
    }

    pub(crate) fn client(&self) -> Client {
        self.0.clone()
    }

    /// Any request. A PATCH is a merge patch.
    pub async fn send(&self, method: &str, path: &str, body: &Value) -> Result<Reply> {
        let content_type = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let request =
            http::Request::builder().method(method).uri(path).header(CONTENT_TYPE, content_type).body(body.into())?;
        let (head, body) = self.0.send(request).await?.into_parts();
        let unquoted =
            |header: &http::HeaderValue| serde_json::from_slice(header.as_bytes().strip_prefix(b"299 - ")?).ok();
        Ok(Reply {
            status: head.status.as_u16(),
            warnings: head.headers.get_all(WARNING).iter().filter_map(unquoted).collect(),
            body: serde_json::from_slice(&body.collect_bytes().await?)?,
        })
    }

    pub(crate) async fn text(&self, path: &str) -> Result<String> {
        Ok(self.0.request_text(http::Request::get(path).body(Vec::new())?).await?)
    }

    /// Creates the object, and fails if it is refused.
    pub async fn create(&self, object: &Value) -> Result<Reply> {
        self.send("POST", &collection_of(object)?, object).await?.accepted()
    }

    /// Creates each object in turn.
    pub async fn create_all(&self, objects: impl IntoIterator<Item = Value>) -> Result<()> {
        for object in objects {
            self.create(&object).await?;
        }
        Ok(())
    }

    /// Runs admission and validation, and stores nothing.
    pub async fn dry_run(&self, object: &Value) -> Result<Reply> {
        self.send("POST", &format!("{}?dryRun=All", collection_of(object)?), object).await
    }

    /// The stored form of this object.
    pub async fn get(&self, object: &Value) -> Result<Value> {
        Ok(self.send("GET", &path_of(object)?, &Value::Null).await?.accepted()?.body)
    }

    /// The items at a collection's path.
    pub async fn list(&self, path: &str) -> Result<Vec<Value>> {
        Ok(items(&self.send("GET", path, &Value::Null).await?.accepted()?.body["items"]).to_vec())
    }

    /// Patches the object, or a subresource such as `/scale`.
    pub async fn patch(&self, object: &Value, subresource: &str, patch: Value) -> Result<Reply> {
        self.send("PATCH", &(path_of(object)? + subresource), &patch).await
    }

    /// Deletes the object. The garbage collector deletes what it owns.
    pub async fn delete(&self, object: &Value) -> Result<()> {
        self.send("DELETE", &path_of(object)?, &Value::Null).await?.accepted().map(drop)
    }
}
