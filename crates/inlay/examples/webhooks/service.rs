//! The service: each tenant has an image, and each request a fresh VM from it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, RwLock};
use std::time::Duration;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post, put};
use inlay::{Error, ErrorKind, Image, Limits, Script, Vm};

const MEMORY_LIMIT: usize = 32 << 20;

type Reply = Result<String, (StatusCode, String)>;

pub struct Service {
    /// A VM with the libraries that all tenants can use.
    pub library: Image,
    /// What one request, or the loading of one script, may take.
    pub limits: Limits,
    /// How long the store takes to answer.
    pub store_delay: Duration,
    pub tenants: RwLock<HashMap<String, Tenant>>,
}

#[derive(Clone)]
pub struct Tenant {
    image: Image,
    billed_fuel: Arc<AtomicU64>,
}

impl Service {
    pub fn into_router(self) -> Router {
        Router::new()
            .route("/{tenant}/script", put(replace_script))
            .route("/{tenant}/events", post(handle_event))
            .route("/{tenant}/bill", get(show_bill))
            .with_state(Arc::new(self))
    }

    fn tenant(&self, name: &str) -> Result<Tenant, (StatusCode, String)> {
        let tenant = self.tenants.read().expect("no writer panics").get(name).cloned();
        tenant.ok_or((StatusCode::NOT_FOUND, "no such tenant".into()))
    }

    fn start(&self, image: &Image) -> Result<Vm, Error> {
        let mut vm = image.builder().memory_limit(MEMORY_LIMIT).stdout(std::io::sink()).build()?;
        vm.set_limits(self.limits);
        Ok(vm)
    }
}

/// Requests that have begun keep the VMs that they have.
async fn replace_script(State(service): State<Arc<Service>>, Path(name): Path<String>, source: String) -> Reply {
    let script = Script::compile("hook.rb", &source).map_err(explain)?;
    let mut vm = service.start(&service.library).map_err(explain)?;
    vm.run_async(&script).await.map_err(explain)?;
    let image = vm.snapshot().map_err(explain)?;

    let mut tenants = service.tenants.write().expect("no writer panics");
    let billed_fuel = tenants.get(&name).map(|old| Arc::clone(&old.billed_fuel)).unwrap_or_default();
    tenants.insert(name, Tenant { image, billed_fuel });
    Ok("loaded".into())
}

async fn handle_event(State(service): State<Arc<Service>>, Path(name): Path<String>, event: String) -> Reply {
    let (tenant, delay) = (service.tenant(&name)?, service.store_delay);
    let mut vm = service.start(&tenant.image).map_err(explain)?;
    vm.define_async_function("Store.get", move |key: &str| slow_get(format!("{name}/{key}"), delay))
        .map_err(explain)?;

    let reply = vm.call_async("handle", (event,)).await;
    tenant.billed_fuel.fetch_add(vm.usage().fuel, Ordering::Relaxed);
    reply.map_err(explain)
}

async fn show_bill(State(service): State<Arc<Service>>, Path(name): Path<String>) -> Reply {
    Ok(service.tenant(&name)?.billed_fuel.load(Ordering::Relaxed).to_string())
}

/// Stands for a database.
async fn slow_get(key: String, delay: Duration) -> String {
    tokio::time::sleep(delay).await;
    key.to_uppercase()
}

/// Tells a script's author what went wrong, and where.
fn explain(error: Error) -> (StatusCode, String) {
    let status = match error.kind() {
        ErrorKind::Fuel | ErrorKind::Timeout | ErrorKind::Memory => StatusCode::TOO_MANY_REQUESTS,
        _ => StatusCode::UNPROCESSABLE_ENTITY,
    };
    let mut text = error.to_string();
    if error.kind() != ErrorKind::Syntax
        && let Some((line, column)) = error.source_line().zip(error.column())
    {
        text += &format!("\n{line}\n{:>1$}", "^", column as usize);
    }
    if let Some(name) = error.suggestions().first() {
        text += &format!("\nDid you mean {name}?");
    }
    (status, text)
}
