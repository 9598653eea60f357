//! A webhook service on axum, whose tenants write their handlers in Ruby. This starts it on the loopback and tries it.

mod client;
mod service;

use std::error::Error;
use std::net::SocketAddr;
use std::time::Duration;

use inlay::{Limits, Vm};

use client::send;
use service::Service;

const FUEL: u64 = 1_000_000;

/// A real service would load Liquid here.
const LIBRARY: &str = r#"
require "json"

class Template
  def initialize(text) = @parts = text.split(/\{\{ (\w+) \}\}/)
  def render(values) = @parts.each_slice(2).map { |text, name| text + (name ? values.fetch(name).to_s : "") }.join
end
"#;

const GREETER: &str = r#"
PAGE = Template.new("Hello, {{ name }}, of {{ plan }}. Visit {{ visits }}.")
$visits = 0

def handle(body)
  event = JSON.parse(body)
  PAGE.render(event.merge("plan" => Store.get("plan"), "visits" => $visits += 1))
end
"#;

fn main() -> Result<(), Box<dyn Error>> {
    let mut loaded = Vm::builder().build()?;
    loaded.eval::<()>(LIBRARY)?;
    let service = Service {
        library: loaded.snapshot()?,
        limits: Limits::new().fuel(FUEL).timeout(Duration::from_secs(30)),
        store_delay: Duration::from_millis(20),
        tenants: Default::default(),
    };
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    runtime.block_on(async { try_out(client::serve(service.into_router())?).await })
}

async fn try_out(server: SocketAddr) -> Result<(), Box<dyn Error>> {
    send(server, "PUT /acme/script", GREETER).await?;
    send(server, "PUT /spinner/script", "def handle(_) = loop {}").await?;

    // Every request is the first that its VM has seen, and the tenant that spins holds up no other.
    let spinning = tokio::spawn(send(server, "POST /spinner/events", ""));
    let visits: Vec<_> =
        (0..100).map(|_| tokio::spawn(send(server, "POST /acme/events", r#"{"name":"Ada"}"#))).collect();
    for visit in visits {
        assert_eq!(visit.await??, (200, "Hello, Ada, of ACME/PLAN. Visit 1.".into()));
    }
    assert_eq!(spinning.await??.0, 429);
    assert_eq!(send(server, "GET /spinner/bill", "").await?.1, FUEL.to_string());
    let bill: u64 = send(server, "GET /acme/bill", "").await?.1.parse()?;
    assert!(bill > 0 && bill.is_multiple_of(100), "each request costs the same");
    println!("100 requests were answered, for {} fuel each.", bill / 100);

    // A script that does not load leaves the last one in place.
    assert_eq!(send(server, "PUT /acme/script", "def handle(body").await?.0, 422);
    assert_eq!(send(server, "POST /acme/events", r#"{"name":"Ada"}"#).await?.0, 200);

    send(server, "PUT /acme/script", "def handle(body) = body.upcsae").await?;
    let (status, advice) = send(server, "POST /acme/events", "hi").await?;
    assert_eq!(status, 422);
    assert!(advice.ends_with("body.upcsae\n                        ^\nDid you mean upcase?"), "{advice}");
    println!("A slip in a script is answered with:\n{advice}");
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
