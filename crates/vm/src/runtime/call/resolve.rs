//! From a site and a receiver to a plan: which method the call reaches, and how it is made.

use inlay_compiler::CallStyle;

use super::invoke::Missing;
use crate::class::{Body, Class, Intrinsic, MOST_LEAF_ARGUMENTS, Method, Result, Visibility};
use crate::code::{Arrangement, Plan, Site};
use crate::object::{Func, Gc, Header, KeywordList, Obj};
use crate::runtime::vm::Vm;
use crate::value::{ClassId, Raw, Sym};

impl Plan {
    /// Whether a plan for the class of `receiver` is also one for that very object.
    #[inline(always)]
    pub(crate) fn suits(&self, receiver: Raw) -> bool {
        let header = || receiver.object().map(Obj::header);
        match *self {
            Plan::Read { key, .. } => header().is_some_and(|header| header.load_key() == key),
            Plan::Write { key, .. } => header().is_some_and(|header| header.store_key() == key),
            Plan::Construct { class, .. } => class.value() == receiver,
            _ => true,
        }
    }
}

impl Vm {
    /// The method that a site of `func` means on instances of `class`, whatever its visibility.
    #[inline(always)]
    pub(crate) fn find_method_at(&self, func: Gc<Func>, site: &Site, class: ClassId) -> Option<Gc<Method>> {
        let (name, style) = (site.name.get(), site.style);
        let found = self.find_method_from(func, class, name);
        if matches!(style, CallStyle::Core | CallStyle::Internal) && !found.is_some_and(|method| method.is_original()) {
            return self.method_for_core(style, class, name).or(found);
        }
        found
    }

    /// The method that a site of the running `func` may call on `receiver`.
    #[inline(always)]
    pub(crate) fn resolve(
        &self,
        func: Gc<Func>,
        site: &Site,
        receiver: Raw,
    ) -> std::result::Result<Gc<Method>, Missing> {
        let absent = if site.style == CallStyle::Variable { Missing::Variable } else { Missing::Method };
        let method = self.find_method_at(func, site, receiver.class_id()).ok_or(absent)?;
        match (method.visibility, site.style) {
            (Visibility::Public, _) | (Visibility::Internal, CallStyle::Internal) => Ok(method),
            (Visibility::Internal, _) => Err(absent),
            (Visibility::Private, CallStyle::Public) => Err(Missing::Private),
            (Visibility::Protected, CallStyle::Public)
                if !self.is_a(self.stack.frame().this(), self.class(method.owner)) =>
            {
                Err(Missing::Protected)
            }
            _ => Ok(method),
        }
    }

    /// The quickest way for `site` to call `method` on `receiver` and on objects like it.
    #[inline(always)]
    pub(crate) fn plan_call(&self, site: &Site, receiver: Raw, method: Gc<Method>) -> Result<Plan> {
        let (count, keywords) = (usize::from(site.count), site.keywords);
        let plan = match method.body.get() {
            _ if !site.is_fixed => None,
            Body::Ruby(func) => {
                self.link(func)?;
                let name = func.variable_read().filter(|_| count == 0);
                name.and_then(|name| self.plan_read(receiver, name, method, 1)).or_else(|| {
                    let arrangement = Arrangement::of(&self.keyword_lists, func, count, keywords)?;
                    Some(Plan::Enter { arrangement, method, func })
                })
            }
            Body::Intrinsic(Intrinsic::New) => match receiver.cast::<Class>() {
                Some(class) => {
                    let constructor = self.constructor_for(class, count, keywords)?;
                    constructor.map(|constructor| Plan::Construct { class, constructor })
                }
                None => None,
            },
            _ if keywords != KeywordList::NONE => None,
            Body::Native(_) | Body::Leaf(_) if let Some(function) = self.native_wrapper.get() => {
                Some(Plan::Native { method, function })
            }
            Body::Leaf(leaf) if count <= MOST_LEAF_ARGUMENTS => Some(Plan::Leaf { method, leaf }),
            Body::Native(function) => Some(Plan::Native { method, function }),
            Body::Reader(name, _) if count == 0 => self.plan_read(receiver, name, method, 0),
            Body::Writer(name, _) if count == 1 => self.field_of(receiver, name).and_then(|(header, index)| {
                (!header.is_frozen()).then_some(Plan::Write { index, key: header.store_key(), method })
            }),
            _ => None,
        };
        Ok(plan.unwrap_or(Plan::Invoke { method }))
    }

    /// The header of `receiver` and the index of its variable, if that is a field.
    #[inline]
    fn field_of(&self, receiver: Raw, name: Sym) -> Option<(Header, u16)> {
        let object = receiver.object()?;
        Some((object.header(), self.shapes.borrow().index_of(object.shape()?, name)? as u16))
    }

    #[inline]
    fn plan_read(&self, receiver: Raw, name: Sym, method: Gc<Method>, calls: u8) -> Option<Plan> {
        let (header, index) = self.field_of(receiver, name)?;
        Some(Plan::Read { calls, index, key: header.load_key(), method })
    }

    /// The method that the nearest script would call, for `send`, `method` and their like.
    #[inline]
    pub(crate) fn find_method_from_script(&self, class: ClassId, name: Sym) -> Option<Gc<Method>> {
        match self.may_be_refined(name).then(|| self.stack.script_frame()).flatten() {
            Some(frame) => self.find_method_from(frame.func(), class, name),
            None => self.find_method_by_id(class, name),
        }
    }
}
