//! From names to addresses and back. The C library's resolver blocks, so it runs on a thread of its own.

use std::ffi::{CStr, CString};
use std::sync::mpsc;
use std::{io, mem, ptr, slice, thread};

use super::address_from;
use crate::{Bytes, Descriptor, Grants, System};

/// How many threads one VM may have in the resolver, counting those that nobody waits for any more.
const MOST_AT_ONCE: usize = 32;

/// One of the system's `EAI_` numbers.
#[derive(Clone, Copy)]
pub struct LookupError(pub i32);

impl LookupError {
    pub fn describe(self) -> String {
        // SAFETY: for any number, it gives a constant text that ends in a zero.
        unsafe { CStr::from_ptr(libc::gai_strerror(self.0)) }.to_string_lossy().into_owned()
    }
}

/// What is asked of the system's resolver.
pub trait Question: Clone + Send + 'static {
    type Answer: Send + 'static;

    /// The answer, if it takes no name server.
    fn answer_at_once(&self) -> Option<Result<Self::Answer, LookupError>>;

    /// It may block, and checks no grant: use [`System::begin_lookup`].
    fn ask(&self, _: Permit) -> Result<Self::Answer, LookupError>;
}

/// Shows that the grants have been checked.
pub struct Permit(());

/// Which addresses are wanted, in the system's numbers. Zero is any.
#[derive(Clone, Copy)]
pub struct Hints {
    pub family: i32,
    pub kind: i32,
    pub protocol: i32,
    pub flags: i32,
}

/// Asks for the addresses of a host and a service.
#[derive(Clone)]
pub struct Resolution {
    pub host: Option<CString>,
    pub service: Option<CString>,
    pub hints: Hints,
}

pub struct Found {
    pub address: Bytes,
    pub family: i32,
    pub kind: i32,
    pub protocol: i32,
    pub canonical_name: Option<Bytes>,
}

impl Resolution {
    fn resolve(&self, flags: i32) -> Result<Vec<Found>, LookupError> {
        // SAFETY: it has only numbers and pointers, for which zero is valid.
        let mut hints: libc::addrinfo = unsafe { mem::zeroed() };
        (hints.ai_family, hints.ai_socktype) = (self.hints.family, self.hints.kind);
        (hints.ai_protocol, hints.ai_flags) = (self.hints.protocol, flags);
        let [host, service] = [&self.host, &self.service].map(|text| text.as_deref().map_or(ptr::null(), CStr::as_ptr));
        let (mut first, mut all) = (ptr::null_mut(), Vec::new());
        // SAFETY: the texts end in a zero. On success the system gives a list, in which each address has the length
        // that is given and each name is null or ends in a zero. All is copied before the list is freed, once.
        unsafe {
            match libc::getaddrinfo(host, service, &hints, &mut first) {
                0 => {}
                code => return Err(LookupError(code)),
            }
            let mut next = first;
            while let Some(entry) = next.as_ref() {
                all.push(Found {
                    address: slice::from_raw_parts(entry.ai_addr.cast::<u8>(), entry.ai_addrlen as usize).to_vec(),
                    family: entry.ai_family,
                    kind: entry.ai_socktype,
                    protocol: entry.ai_protocol,
                    canonical_name: (!entry.ai_canonname.is_null())
                        .then(|| CStr::from_ptr(entry.ai_canonname).to_bytes().to_vec()),
                });
                next = entry.ai_next;
            }
            libc::freeaddrinfo(first);
        }
        Ok(all)
    }
}

impl Question for Resolution {
    type Answer = Vec<Found>;

    fn answer_at_once(&self) -> Option<Result<Vec<Found>, LookupError>> {
        let may_be_name = self.host.is_some() && self.hints.flags & libc::AI_NUMERICHOST == 0;
        match self.resolve(self.hints.flags | libc::AI_NUMERICHOST) {
            Err(LookupError(libc::EAI_NONAME)) if may_be_name => None,
            answer => Some(answer),
        }
    }

    fn ask(&self, _: Permit) -> Result<Vec<Found>, LookupError> {
        self.resolve(self.hints.flags)
    }
}

/// Asks for the names of an address's host and service.
#[derive(Clone)]
pub struct Names {
    pub address: Bytes,
    pub flags: i32,
}

impl Names {
    fn find(&self) -> Result<[Bytes; 2], LookupError> {
        const ROOM: libc::socklen_t = libc::NI_MAXHOST;
        let address = address_from(&self.address).map_err(|_| LookupError(libc::EAI_FAMILY))?;
        let mut names = [[0_u8; ROOM as usize]; 2];
        let [host, service] = names.each_mut().map(|name| name.as_mut_ptr().cast());
        // SAFETY: the address and both buffers have the lengths that are given.
        match unsafe {
            libc::getnameinfo(address.as_ptr().cast(), address.len(), host, ROOM, service, ROOM, self.flags)
        } {
            0 => Ok(names.map(|name| name.into_iter().take_while(|&byte| byte != 0).collect())),
            code => Err(LookupError(code)),
        }
    }
}

impl Question for Names {
    type Answer = [Bytes; 2];

    fn answer_at_once(&self) -> Option<Result<[Bytes; 2], LookupError>> {
        (self.flags & libc::NI_NUMERICHOST != 0).then(|| self.find())
    }

    fn ask(&self, _: Permit) -> Result<[Bytes; 2], LookupError> {
        self.find()
    }
}

/// A question that has been put. If this is dropped, the answer is dropped when it comes.
pub struct Lookup<T> {
    /// It can be read once the answer is there.
    pub signal: Descriptor,
    answer: mpsc::Receiver<Result<T, LookupError>>,
}

impl<T> Lookup<T> {
    pub fn answer(&self) -> Option<Result<T, LookupError>> {
        self.answer.try_recv().ok()
    }
}

impl System {
    /// `None` while too many others are under way.
    pub fn begin_lookup<Q: Question>(&self, question: &Q) -> io::Result<Option<Lookup<Q::Answer>>> {
        self.check(Grants::has_network)?;
        self.check_room()?;
        if self.count_lookups() >= MOST_AT_ONCE {
            return Ok(None);
        }
        let ((signal, done), (sender, answer)) = (io::pipe()?, mpsc::channel());
        let question = question.clone();
        let asker = thread::Builder::new().name("inlay-lookup".into()).spawn(move || {
            // The script may have stopped waiting.
            let _ = sender.send(question.ask(Permit(())));
            drop(done);
        })?;
        self.lookups.borrow_mut().push(asker);
        Ok(Some(Lookup { signal: self.adopt(signal.into(), false), answer }))
    }

    /// Whether any thread is still in the resolver.
    pub fn is_looking_up(&self) -> bool {
        self.count_lookups() > 0
    }

    /// Joins the threads that have their answers, and counts the rest.
    fn count_lookups(&self) -> usize {
        let askers = &mut *self.lookups.borrow_mut();
        for finished in askers.extract_if(.., |asker| asker.is_finished()) {
            // A panic there has been reported already.
            let _ = finished.join();
        }
        askers.len()
    }

    pub fn host_name(&self) -> io::Result<Bytes> {
        self.check(Grants::has_network)?;
        Ok(rustix::system::uname().nodename().to_bytes().to_vec())
    }
}
