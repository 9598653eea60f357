//! The example's webhook service, with Liquid, on two worker threads. Its clients share one more thread.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use inlay::{Image, Limits};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::runtime::Builder;

use crate::client::{send, serve};
use crate::measure::process_status;
use crate::service::Service;

const BURST: usize = 1000;
/// It is long enough that the whole burst is waiting for the store at once.
const BURST_STORE_DELAY: Duration = Duration::from_secs(2);
const STEADY_STORE_DELAY: Duration = Duration::from_millis(1);
const STEADY_CLIENTS: usize = 4;
const REQUESTS_EACH: usize = 500;
const SPINNING_CLIENTS: usize = 8;

const HANDLER: &str = r#"def handle(body) = render(JSON.parse(body)["name"], Store.get("plan"))"#;

pub fn report(folders: &[&str]) {
    let most = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most }).expect("a soft limit can be raised");
    let library = crate::images::load(folders).snapshot().unwrap();

    let (seconds, threads) = with_service(&library, BURST_STORE_DELAY, burst);
    println!(
        "{BURST} requests at once, each awaiting a store for {BURST_STORE_DELAY:?}: all answered in {seconds:.2} s, \
         with {threads} threads in the process"
    );
    for spinning in [0, SPINNING_CLIENTS] {
        let [median, p99] = with_service(&library, STEADY_STORE_DELAY, |server| latencies(server, spinning));
        println!(
            "{STEADY_CLIENTS} clients, while one tenant has {spinning} requests spinning: \
             median {median:.1} ms, p99 {p99:.1} ms"
        );
    }
}

fn with_service<F: Future>(library: &Image, store_delay: Duration, clients: impl FnOnce(SocketAddr) -> F) -> F::Output {
    let limits = Limits::new().fuel(1_000_000_000).timeout(Duration::from_secs(20));
    let service = Service { library: library.clone(), limits, store_delay, tenants: Default::default() };
    let workers = Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap();
    let server = workers.block_on(async { serve(service.into_router()) }).unwrap();
    Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        assert_eq!(send(server, "PUT /acme/script", HANDLER).await.unwrap().0, 200);
        assert_eq!(send(server, "PUT /spinner/script", "def handle(_) = loop {}").await.unwrap().0, 200);
        clients(server).await
    })
}

/// The milliseconds that one request takes.
async fn visit(server: SocketAddr) -> f64 {
    let start = Instant::now();
    let reply = send(server, "POST /acme/events", r#"{"name":"ada"}"#).await.unwrap();
    assert_eq!(reply, (200, "Hello, Ada of ACME/PLAN: 2 4 6".into()));
    start.elapsed().as_secs_f64() * 1e3
}

/// The seconds that it takes, and the threads that there are by the first answer.
async fn burst(server: SocketAddr) -> (f64, f64) {
    let (start, mut threads) = (Instant::now(), None);
    for request in (0..BURST).map(|_| tokio::spawn(visit(server))).collect::<Vec<_>>() {
        request.await.unwrap();
        threads.get_or_insert_with(|| process_status("Threads"));
    }
    (start.elapsed().as_secs_f64(), threads.unwrap_or_default())
}

/// The median and the 99th percentile.
async fn latencies(server: SocketAddr, spinning: usize) -> [f64; 2] {
    for _ in 0..spinning {
        tokio::spawn(async move { while send(server, "POST /spinner/events", "").await.is_ok() {} });
    }
    let client = move || async move {
        let mut times = Vec::new();
        for _ in 0..REQUESTS_EACH {
            times.push(visit(server).await);
        }
        times
    };
    let mut times = Vec::new();
    for client in [(); STEADY_CLIENTS].map(|()| tokio::spawn(client())) {
        times.extend(client.await.unwrap());
    }
    times.sort_by(f64::total_cmp);
    [50, 99].map(|percent| times[times.len() * percent / 100])
}
