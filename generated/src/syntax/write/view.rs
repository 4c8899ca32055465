//! The one walk over our types. Our writer follows it, and so does `Serialize`.

use crate::syntax::read::{Step, Stop};
use crate::syntax::{Extra, Key, Layout};

/// One value, as JSON sees it.
#[derive(Clone, Copy)]
pub enum View<'a> {
    /// A member that is left out.
    Absent,
    Null,
    Boolean(bool),
    Signed(i64),
    Unsigned(u64),
    Number(f64),
    String(&'a str),
    /// Compact JSON.
    Json(&'a str),
    /// A compact object, in which the last of two equal keys counts.
    JsonObject(&'a str),
    List(&'a dyn List),
    Map(&'a dyn Map),
    Object(&'a dyn Write),
    /// Why there is no JSON form.
    Unwritable(&'a str),
}

/// A type with a JSON form. Define one method: [`Self::json_members`] for a struct, and else [`Self::json_view`].
///
/// A user's bound can reach these methods, so their names are ones that no other trait has, and
/// nothing outside the crate can read a [`View`].
pub trait Write {
    #[inline]
    fn json_view(&self) -> View<'_>
    where
        Self: Sized,
    {
        View::Object(self)
    }

    fn json_members(&self, _: &mut dyn Sink) -> Step {
        Ok(())
    }
}

pub trait List {
    fn count(&self) -> usize;
    fn element(&self, index: usize) -> View<'_>;
}

/// An object that can tell the number of its members, which some formats write ahead of them.
pub trait Map {
    fn count(&self) -> usize;
    fn member(&self, index: usize) -> (&str, View<'_>);
}

/// Takes the members of one object. Once it has stopped, it holds the reason.
pub trait Sink {
    fn member(&mut self, key: &str, value: View<'_>) -> Step;

    /// Takes a value for each of `layout`'s keys.
    fn declared(&mut self, layout: &Layout, values: &[View<'_>]) -> Step {
        present(layout, values).try_for_each(|(key, value)| self.member(key.name, *value))
    }

    fn refuse(&mut self, reason: &str) -> Stop;
}

#[inline]
pub fn present<'v, 'a>(
    layout: &Layout,
    values: &'v [View<'a>],
) -> impl Iterator<Item = (&'static Key, &'v View<'a>)> + use<'v, 'a> {
    let members = layout.keys().iter().zip(values);
    members.filter(|(_, value)| !matches!(value, View::Absent))
}

/// A struct's members, then those unknown ones whose keys are still free.
#[inline(never)]
pub fn object(
    sink: &mut dyn Sink,
    layout: &Layout,
    values: &[View<'_>],
    extra: &impl Extra,
) -> Step {
    sink.declared(layout, values)?;
    extra.write(sink, &|key| {
        present(layout, values).any(|(declared, _)| declared.name == key)
    })
}

/// A member that is left out when it is `None`.
#[inline]
pub fn optional<T: Write>(member: &Option<T>) -> View<'_> {
    match member {
        Some(value) => value.json_view(),
        None => View::Absent,
    }
}

impl Write for View<'_> {
    fn json_view(&self) -> View<'_> {
        *self
    }
}

macro_rules! scalars {
    ($($scalar:ty => $view:ident),*) => {$(
        impl Write for $scalar {
            #[inline]
            fn json_view(&self) -> View<'_> {
                View::$view(*self)
            }
        }
    )*};
}

scalars!(bool => Boolean, i64 => Signed, u64 => Unsigned);

impl Write for f64 {
    /// serde_json would write a whole number with `.0`.
    fn json_view(&self) -> View<'_> {
        // From here on it uses an exponent instead.
        const EXPONENT_FORM: f64 = 1e16;
        match self.fract() == 0.0 && self.abs() < EXPONENT_FORM {
            true => View::Signed(*self as i64),
            false => View::Number(*self),
        }
    }
}

impl Write for String {
    #[inline]
    fn json_view(&self) -> View<'_> {
        View::String(self)
    }
}

impl<T: Write> Write for Option<T> {
    #[inline]
    fn json_view(&self) -> View<'_> {
        self.as_ref().map_or(View::Null, T::json_view)
    }
}

impl<T: Write> Write for Box<T> {
    #[inline]
    fn json_view(&self) -> View<'_> {
        T::json_view(self)
    }
}

impl<T: Write> Write for &T {
    #[inline]
    fn json_view(&self) -> View<'_> {
        T::json_view(self)
    }
}

impl<T: Write> Write for Vec<T> {
    #[inline]
    fn json_view(&self) -> View<'_> {
        View::List(self)
    }
}

impl<T: Write> List for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn element(&self, index: usize) -> View<'_> {
        self.get(index).map_or(View::Null, T::json_view)
    }
}
